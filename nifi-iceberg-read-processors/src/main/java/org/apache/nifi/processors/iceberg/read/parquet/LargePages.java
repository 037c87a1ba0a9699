package org.apache.nifi.processors.iceberg.read.parquet;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.apache.commons.io.EndianUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.nifi.processors.iceberg.read.parquet.encoding.HybridDecoder;
import org.apache.nifi.processors.iceberg.read.parquet.encoding.PageBytes;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.spill.SpillFile;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the oversized pages of one chunk of strings or binary values into small, plain ones. Writers look at a page's size only
 * every hundred or thousand values, so a page or a dictionary of large values can be larger than the heap. It is decompressed
 * into a spill file, and its values are taken from there.
 */
final class LargePages implements AutoCloseable {
    private static final int CUT_BYTES = ReadLimits.MEGABYTE;
    private static final int COPY_BYTES = 256 << 10;

    private final ParquetNode column;
    private final CompressionCodecName codec;
    private final Resources resources;
    private final LongConsumer beforeAllocating;
    private final MemoryAccount memory;
    private @Nullable Values dictionary;
    private @Nullable Values values;

    /** The dictionary's entry for each value of the page, if it has codes. */
    private int @Nullable [] codes;

    private byte @Nullable [] repetitions;
    private byte @Nullable [] definitions;
    private int entries;
    private int entry;
    private int value;

    /** @param offsets where each value's length stands, and where the last value ends */
    private record Values(SpillFile file, int[] offsets) {}

    LargePages(ParquetNode column, CompressionCodecName codec, Resources resources, LongConsumer beforeAllocating) {
        this.column = column;
        this.codec = codec;
        this.resources = resources;
        this.beforeAllocating = beforeAllocating;
        this.memory = resources.memory().essential("a large Parquet page");
    }

    static boolean canCut(ChunkPages.Page page, ParquetNode column, CompressionCodecName codec) {
        boolean plain =
                switch (Objects.requireNonNullElse(page.header().getType(), PageType.INDEX_PAGE)) {
                    case DICTIONARY_PAGE -> true;
                    case DATA_PAGE ->
                        page.encoding() == Encoding.PLAIN
                                && (column.definition() == 0
                                        || page.version1().getDefinition_level_encoding() == Encoding.RLE)
                                && (column.repetition() == 0
                                        || page.version1().getRepetition_level_encoding() == Encoding.RLE);
                    case DATA_PAGE_V2 -> page.encoding() == Encoding.PLAIN;
                    case INDEX_PAGE -> false;
                };
        return plain
                && column.type().asPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.BINARY
                && column.definition() < Byte.MAX_VALUE
                && PageDecompressor.canStream(codec);
    }

    boolean hasDictionary() {
        return dictionary != null;
    }

    void keepDictionary(ChunkPages.Page page, InputStream input) throws IOException {
        dictionary = spill(page, input);
    }

    /** Takes the page out of the input, and returns its first part. */
    ChunkPages.Page cutPlain(ChunkPages.Page page, InputStream input) throws IOException {
        values = spill(page, input);
        return Objects.requireNonNull(next());
    }

    ChunkPages.Page cutCoded(ChunkPages.Page page, byte[] contents) {
        PageBytes input = new PageBytes(contents, 0, page.size());
        codes = new int[readLevels(page, input)];
        if (codes.length > 0) {
            new HybridDecoder(input, contents[input.claim(1)] & 0xFF).read(codes, codes.length);
        }
        values = dictionary;
        return Objects.requireNonNull(next());
    }

    /** Returns how many values the page has. */
    private int readLevels(ChunkPages.Page page, PageBytes input) {
        closeValues();
        PageLevels levels = new PageLevels(page, input, column.repetition(), column.definition());
        repetitions = levels.repetitions;
        definitions = levels.definitions;
        entries = page.entries();
        entry = 0;
        value = 0;
        codes = null;
        return (int) IntStream.range(0, entries).filter(this::hasValue).count();
    }

    private boolean hasValue(int index) {
        return definitions == null || definitions[index] == column.definition();
    }

    private Values spill(ChunkPages.Page page, InputStream input) throws IOException {
        CheckedInputStream checked = new CheckedInputStream(
                BoundedInputStream.builder()
                        .setInputStream(input)
                        .setMaxCount(page.header().getCompressed_page_size())
                        .setPropagateClose(false)
                        .get(),
                new CRC32());
        InputStream stored = new BufferedInputStream(checked);
        boolean second = page.header().getType() == PageType.DATA_PAGE_V2;
        byte[] levels = second
                ? stored.readNBytes(page.version2().getRepetition_levels_byte_length()
                        + page.version2().getDefinition_levels_byte_length())
                : new byte[0];
        Values spilled;
        try (InputStream contents = new BufferedInputStream(PageDecompressor.stream(
                second && !page.version2().isIs_compressed() ? CompressionCodecName.UNCOMPRESSED : codec, stored))) {
            if (page.isVersion1()) {
                levels = ArrayUtils.addAll(sized(contents, column.repetition()), sized(contents, column.definition()));
            }
            int count = page.header().getType() == PageType.DICTIONARY_PAGE
                    ? page.dictionary().getNum_values()
                    : readLevels(
                            page,
                            new PageBytes(Arrays.copyOf(levels, levels.length + ChunkPages.PADDING), 0, levels.length));
            spilled = copy(contents, count, page.size());
            IOUtils.consume(stored);
        }
        if (page.header().isSetCrc()
                && (int) checked.getChecksum().getValue() != page.header().getCrc()) {
            spilled.file().close();
            throw corrupt("a page does not match its checksum");
        }
        return spilled;
    }

    /** The levels of a page of the first version, with the length before them. */
    private static byte[] sized(InputStream contents, int highest) throws IOException {
        if (highest == 0) {
            return new byte[0];
        }
        int length = EndianUtils.readSwappedInteger(contents);
        return ByteBuffer.allocate(ReadLimits.allocatable(Integer.BYTES + (long) length, "a page"))
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(length)
                .put(IOUtils.toByteArray(contents, length))
                .array();
    }

    private Values copy(InputStream contents, int count, int pageBytes) throws IOException {
        if (count < 0 || count > pageBytes / Integer.BYTES) {
            throw corrupt("a page ends before its last value");
        }
        int[] offsets = memory.ints(count + 1L);
        SpillFile file = resources.spills().create("a large Parquet page");
        try {
            ByteBuffer buffer = ByteBuffer.allocate(COPY_BYTES).order(ByteOrder.LITTLE_ENDIAN);
            for (int index = 0; index < count; index++) {
                int length = EndianUtils.readSwappedInteger(contents);
                if (length < 0 || length > pageBytes - offsets[index] - Integer.BYTES) {
                    throw corrupt("a page ends before its last value");
                }
                offsets[index + 1] = offsets[index] + Integer.BYTES + length;
                buffer.putInt(length);
                do {
                    int step = Math.min(length, buffer.remaining());
                    IOUtils.readFully(contents, buffer.array(), buffer.position(), step);
                    buffer.position(buffer.position() + step);
                    length -= step;
                    if (buffer.remaining() < Integer.BYTES) {
                        resources.check();
                        file.write(buffer.array(), buffer.position());
                        buffer.clear();
                    }
                } while (length > 0);
            }
            file.write(buffer.array(), buffer.position());
            return new Values(file, offsets);
        } catch (IOException | RuntimeException failure) {
            file.close();
            throw failure;
        }
    }

    /** The next part of the page that is being cut, or null after its last. */
    ChunkPages.@Nullable Page next() {
        if (values == null || entry == entries) {
            return null;
        }
        int[] offsets = values.offsets();
        int firstEntry = entry;
        int firstValue = value;
        long bytes = 0;
        while (entry < entries && bytes < CUT_BYTES) {
            if (hasValue(entry++)) {
                int index = indexOf(value++, offsets);
                bytes += offsets[index + 1] - offsets[index];
            }
        }
        byte[] repeats = runs(repetitions, column.repetition(), firstEntry);
        byte[] defined = runs(definitions, column.definition(), firstEntry);
        beforeAllocating.accept(bytes + repeats.length + defined.length);
        ByteBuffer contents = ByteBuffer.allocate((int) bytes + repeats.length + defined.length + ChunkPages.PADDING)
                .put(repeats)
                .put(defined);
        int at = contents.position();
        for (int from = firstValue; from < value; ) {
            int index = indexOf(from, offsets);
            int count = codes == null ? value - from : 1;
            values.file().read(offsets[index], contents.array(), at, offsets[index + count] - offsets[index]);
            at += offsets[index + count] - offsets[index];
            from += count;
        }
        int size = entry - firstEntry;
        PageHeader header = new PageHeader(PageType.DATA_PAGE_V2, at, at)
                .setData_page_header_v2(new DataPageHeaderV2(
                        size, size - (value - firstValue), size, Encoding.PLAIN, defined.length, repeats.length));
        return new ChunkPages.Page(header, contents, true);
    }

    private int indexOf(int position, int[] offsets) {
        if (codes != null && (codes[position] < 0 || codes[position] >= offsets.length - 1)) {
            throw corrupt("a value is not in its dictionary");
        }
        return codes == null ? position : codes[position];
    }

    /** The levels of the entries since one, each as a run of its own. */
    private byte[] runs(byte @Nullable [] levels, int highest, int from) {
        byte[] runs = new byte[highest == 0 ? 0 : 2 * (entry - from)];
        for (int index = 0; index < runs.length / 2; index++) {
            runs[2 * index] = 1 << 1;
            runs[2 * index + 1] = levels == null ? (byte) highest : levels[from + index];
        }
        return runs;
    }

    private IcebergReadException corrupt(String reason) {
        return IcebergReadException.data("column " + String.join(".", column.path()) + " is corrupt: " + reason);
    }

    private void closeValues() {
        if (values != null && !values.equals(dictionary)) {
            values.file().close();
            memory.releaseArray(values.offsets().length, Integer.BYTES);
        }
        values = null;
    }

    @Override
    public void close() {
        closeValues();
        if (dictionary != null) {
            dictionary.file().close();
        }
        memory.close();
    }
}
