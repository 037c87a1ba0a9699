package org.apache.nifi.processors.iceberg.read.parquet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.nifi.processors.iceberg.read.file.RowSelection;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.apache.nifi.processors.iceberg.read.parquet.encoding.PageBytes;
import org.apache.nifi.processors.iceberg.read.parquet.encoding.PageValues;
import org.apache.nifi.processors.iceberg.work.OutOfLine;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/**
 * Steps through one column chunk by rows. It reads no more than {@link #available()} rows at once, so that a vector lies
 * on one page. Outside lists, a page whose rows are all skipped is never decompressed.
 */
final class ChunkDecoder {
    private final ChunkPages pages;
    private final StoredField<ParquetNode> field;
    private final boolean repeated;
    private final boolean holdsBytes;
    private final Supplier<Vector> loadDictionary;
    private ChunkPages.@Nullable Page dictionaryPage;
    private @Nullable Vector dictionary;
    private ChunkPages.@Nullable Page page;
    private @Nullable DataPageDecoder decoder;
    private byte @Nullable [] reusable;
    private int longestEntry;
    private int entries;
    private int entry;
    private int rowsLeft;

    ChunkDecoder(ChunkPages pages, StoredField<ParquetNode> field) throws IOException {
        this(pages, field, null);
        this.dictionaryPage = pages.dictionary();
    }

    /** @param dictionary null if it comes with the pages */
    ChunkDecoder(ChunkPages pages, StoredField<ParquetNode> field, @Nullable Supplier<Vector> dictionary) {
        this.loadDictionary = dictionary == null ? this::decodeDictionary : dictionary;
        this.pages = pages;
        this.field = field;
        this.repeated = field.source().repetition() > 0;
        this.holdsBytes = field.source().type().asPrimitiveType().getPrimitiveTypeName().javaType == Binary.class;
    }

    /** Moves to the page that its pages have been sent to, and returns how many rows that has. */
    int beginPage() throws IOException {
        return nextPage() && !(repeated && decoder().repetitions()[0] != 0) ? rowsLeft : 0;
    }

    /** The rows that begin on the current page. */
    int available() throws IOException {
        if (entry == entries && (!nextPage() || (repeated && decoder().repetitions()[0] != 0))) {
            throw pages.corrupt("it does not have the rows that the footer says");
        }
        ChunkPages.Page current = Objects.requireNonNull(page);
        if (current.encoding() == Encoding.DELTA_BYTE_ARRAY) {
            return Math.min(rowsLeft, decoder().mostValues(entries));
        }
        // The parts of a variant are copied out of their dictionaries before a batch can be cut to size.
        if (holdsBytes && field.source().path().size() > 1 && DataPageDecoder.usesDictionary(current)) {
            dictionary();
            return Math.clamp(ReadLimits.BATCH_BYTES / Math.max(1, longestEntry), 1, rowsLeft);
        }
        return rowsLeft;
    }

    /** For a column outside any list. */
    Vector read(int rows, RowSelection wanted) throws IOException {
        int from = entry;
        pass(rows);
        return decoder().read(from, entry, wanted);
    }

    LeafRun readWithLevels(int rows) throws IOException {
        List<LeafRun> parts = new ArrayList<>();
        int from = entry;
        pass(rows);
        parts.add(decoder().readWithLevels(from, entry));
        while (lastRowGoesOn()) {
            parts.add(decoder().readWithLevels(0, entry));
        }
        return LeafRun.join(parts);
    }

    void skip(int rows) throws IOException {
        pass(rows);
        boolean more = true;
        while (more) {
            more = lastRowGoesOn();
        }
    }

    void checkEnded() {
        if (entry < entries) {
            throw pages.corrupt("it has more rows than the footer says");
        }
    }

    /** Moves past the rest of the current row and {@code rows} more, within the page. */
    private void pass(int rows) throws IOException {
        rowsLeft -= rows;
        if (!repeated) {
            entry += rows;
            return;
        }
        byte[] repetitions = decoder().repetitions();
        int started = 0;
        while (entry < entries && (repetitions[entry] != 0 || started++ < rows)) {
            entry++;
        }
    }

    /** At the end of a page, moves to the next, and past what that still has of the same row. */
    private boolean lastRowGoesOn() throws IOException {
        if (!repeated || entry < entries || !nextPage()) {
            return false;
        }
        pass(0);
        return entry > 0;
    }

    private boolean nextPage() throws IOException {
        // The page may be large, and so may the next.
        page = null;
        decoder = null;
        ChunkPages.Page next = OutOfLine.call(pages::next);
        if (next == null) {
            return false;
        }
        page = next;
        entries = next.entries();
        entry = 0;
        rowsLeft = entries;
        if (repeated) {
            for (byte repetition : decoder().repetitions()) {
                rowsLeft -= repetition == 0 ? 0 : 1;
            }
        }
        return true;
    }

    private DataPageDecoder decoder() throws IOException {
        if (decoder == null) {
            decoder = OutOfLine.call(this::openPage);
        }
        return decoder;
    }

    private DataPageDecoder openPage() throws IOException {
        ChunkPages.Page current = Objects.requireNonNull(page);
        // A fresh array for each page costs more to collect than copying the strings out does, unless they are huge.
        boolean vectorsLieOnPage =
                holdsBytes && !DataPageDecoder.usesDictionary(current) && current.size() > ReadLimits.BATCH_BYTES;
        vectorsLieOnPage |= current.decoded();
        byte[] contents = pages.contents(current, vectorsLieOnPage ? null : reusable);
        reusable = vectorsLieOnPage ? null : contents;
        return new DataPageDecoder(current, contents, !vectorsLieOnPage, field, () -> OutOfLine.call(this::dictionary));
    }

    private Vector decodeDictionary() {
        ChunkPages.Page stored = dictionaryPage;
        dictionaryPage = null;
        if (stored == null) {
            throw pages.corrupt("its dictionary is missing");
        }
        try {
            return decode(stored);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    Vector dictionary() {
        if (dictionary == null) {
            dictionary = loadDictionary.get();
            if (dictionary instanceof BytesVector values) {
                longestEntry = IntStream.range(0, values.size())
                        .map(values::length)
                        .max()
                        .orElse(0);
            }
        }
        return dictionary;
    }

    private Vector decode(ChunkPages.Page stored) throws IOException {
        int count = stored.dictionary().getNum_values();
        Encoding encoding = stored.dictionary().getEncoding();
        if (count < 0
                || count > stored.size()
                || (encoding != Encoding.PLAIN && encoding != Encoding.PLAIN_DICTIONARY)) {
            throw pages.corrupt("its dictionary is invalid");
        }
        PageBytes input = new PageBytes(pages.contents(stored, null), 0, stored.size());
        return PageValues.of(Encoding.PLAIN, input, count, field.source().type().asPrimitiveType(), field.vectorType())
                .read(count, new RowSelection(null, count), null);
    }
}
