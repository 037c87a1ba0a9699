package org.apache.nifi.processors.iceberg.read.parquet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.commons.lang3.Range;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.read.file.FileBytes;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/** A column chunk of which only the pages that are asked for are fetched. */
final class IndexedChunk implements AutoCloseable {
    private final FileBytes bytes;
    private final ColumnChunkMetaData chunk;
    private final StoredField<ParquetNode> field;
    private final PageIndex index;
    private final PageDecompressor decompressor;
    private final ChunkPages pages;
    private final ChunkDecoder decoder;
    private final MemoryAccount memory;
    private final NavigableMap<Integer, FileBytes.Range> fetched = new TreeMap<>();
    private FileBytes.@Nullable Range dictionaryRange;
    private int page = -1;
    private long row;

    IndexedChunk(
            FileBytes bytes,
            ColumnChunkMetaData chunk,
            StoredField<ParquetNode> field,
            PageIndex index,
            PageDecompressor decompressor) {
        this.bytes = bytes;
        this.chunk = chunk;
        this.field = field;
        this.index = index;
        this.decompressor = decompressor;
        this.memory = bytes.memory().child();
        this.pages = new ChunkPages(chunk, field.source(), new ChunkInput(0, 0), decompressor, bytes);
        this.decoder = new ChunkDecoder(pages, field, this::dictionary);
    }

    /** @param range of the dictionary's page, asked for unless the dictionary is cached */
    static Vector dictionaryOf(
            FileBytes bytes,
            ColumnChunkMetaData chunk,
            StoredField<ParquetNode> field,
            Supplier<FileBytes.Range> range,
            PageDecompressor decompressor) {
        Vector known = bytes.cached(dictionaryKey(chunk, field), Vector.class);
        if (known != null) {
            return known;
        }
        ChunkPages page = new ChunkPages(chunk, field.source(), new ChunkInput(0, 0), decompressor, bytes);
        try {
            page.seek(range.get());
            Vector dictionary = new ChunkDecoder(page, field).dictionary();
            bytes.cache(dictionaryKey(chunk, field), dictionary, dictionary.bytes());
            return dictionary;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        } finally {
            page.close();
        }
    }

    private static Object dictionaryKey(ColumnChunkMetaData chunk, StoredField<ParquetNode> field) {
        return List.of(chunk.getStartingPos(), field.vectorType());
    }

    private Vector dictionary() {
        Vector dictionary = dictionaryOf(bytes, chunk, field, this::dictionaryRange, decompressor);
        memory.reserve(dictionary.bytes());
        return dictionary;
    }

    private FileBytes.Range dictionaryRange() {
        if (dictionaryRange == null) {
            dictionaryRange = bytes.new Range(chunk.getStartingPos(), index.offsets()[0] - chunk.getStartingPos());
        }
        return dictionaryRange;
    }

    private FileBytes.Range range(int number) {
        return fetched.computeIfAbsent(
                number,
                unused -> bytes
                .new Range(index.offsets()[number], index.offsets()[number + 1] - index.offsets()[number]));
    }

    ChunkDecoder decoder() {
        return decoder;
    }

    /** The row after the last of the page that has this one. */
    long pageEnd(long wanted) {
        return index.firstRows()[index.pageOf(wanted) + 1];
    }

    /** Starts to fetch what the row needs. */
    void prefetch(long wanted) {
        if (page < 0
                && index.offsets()[0] > chunk.getStartingPos()
                && bytes.cached(dictionaryKey(chunk, field), Vector.class) == null) {
            dictionaryRange().prefetch();
        }
        range(index.pageOf(wanted)).prefetch();
    }

    /** Makes the decoder ready for some rows of one page, which the caller then reads. */
    void moveTo(long first, int rows) throws IOException {
        if (index.pageOf(first) != page) {
            page = index.pageOf(first);
            row = index.firstRows()[page];
            fetched.headMap(page).clear();
            pages.seek(range(page));
            if (decoder.beginPage() != index.rowsOf(page)) {
                throw pages.corrupt("a page does not have the rows that its index says");
            }
        }
        decoder.skip((int) (first - row));
        row = first + rows;
    }

    @Override
    public void close() {
        pages.close();
        memory.close();
    }
}
