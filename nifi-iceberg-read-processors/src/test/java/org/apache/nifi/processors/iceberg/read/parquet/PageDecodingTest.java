package org.apache.nifi.processors.iceberg.read.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.lz4.Lz4HadoopStreams;
import io.airlift.compress.lzo.LzoHadoopStreams;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.read.file.RowSelection;
import org.apache.nifi.processors.iceberg.read.parquet.encoding.DictionaryValues;
import org.apache.nifi.processors.iceberg.read.parquet.encoding.HybridDecoder;
import org.apache.nifi.processors.iceberg.read.parquet.encoding.PageBytes;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.testing.ForeignFiles;
import org.apache.nifi.processors.iceberg.testing.Reads;
import org.apache.nifi.processors.iceberg.testing.TestFilter;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PageDecodingTest {
    private ForeignFiles files;

    @BeforeEach
    void createFolder(@TempDir Path folder) {
        files = new ForeignFiles(folder);
    }

    @Test
    void unpacksEveryWidthFromEveryOffset() throws IOException {
        Random random = new Random(1);
        for (int width = 0; width <= Integer.SIZE; width++) {
            int[] values = randomRuns(random, width);
            byte[] encoded = encode(values, width);
            HybridDecoder decoder = new HybridDecoder(
                    new PageBytes(Arrays.copyOf(encoded, encoded.length + ChunkPages.PADDING), 0, encoded.length),
                    width);
            for (int at = 0; at < values.length; ) {
                int[] read = new int[Math.min(values.length - at, random.nextInt(60))];
                if (random.nextInt(4) == 0) {
                    decoder.skip(read.length);
                } else {
                    decoder.read(read, read.length);
                    assertThat(read)
                            .as("width %d at %d", width, at)
                            .isEqualTo(Arrays.copyOfRange(values, at, at + read.length));
                }
                at += read.length;
            }
        }
    }

    @Test
    void picksAnyShareOfTheCodesAroundNulls() throws IOException {
        Random random = new Random(2);
        for (int width = 0; width <= 17; width++) {
            int[] codes = randomRuns(random, width);
            byte[] encoded = encode(codes, width);
            byte[] page = new byte[1 + encoded.length + ChunkPages.PADDING];
            page[0] = (byte) width;
            System.arraycopy(encoded, 0, page, 1, encoded.length);
            long[] entries = LongStream.range(0, 1 << width).map(code -> -code).toArray();
            DictionaryValues values = new DictionaryValues(
                    new PageBytes(page, 0, 1 + encoded.length),
                    new LongVector(Types.LongType.get(), entries.length, null, entries));
            for (int at = 0; at < codes.length; ) {
                int count = Math.min(codes.length - at, 1 + random.nextInt(800));
                double share = Math.pow(random.nextDouble(), 3);
                int[] picks = IntStream.range(0, count)
                        .filter(value -> random.nextDouble() < share)
                        .toArray();
                boolean[] nulls = new boolean[picks.length];
                Long[] expected = new Long[picks.length];
                for (int row = 0; row < picks.length; row++) {
                    nulls[row] = random.nextInt(5) == 0;
                    expected[row] = nulls[row] ? null : (Long) entries[codes[at + picks[row]]];
                    picks[row] = nulls[row] ? 0 : picks[row];
                }
                Vector read = values.read(count, new RowSelection(picks, picks.length), nulls);
                assertThat(IntStream.range(0, read.size()).mapToObj(read::get).toArray())
                        .as("width %d at %d", width, at)
                        .isEqualTo(expected);
                at += count;
            }
        }
    }

    private static int[] randomRuns(Random random, int width) {
        int[] values = new int[2000];
        for (int index = 0; index < values.length; index++) {
            values[index] = index % 700 > 650 ? values[index - 1] : (int) (random.nextLong() & ((1L << width) - 1));
        }
        return values;
    }

    private static byte[] encode(int[] values, int width) throws IOException {
        try (RunLengthBitPackingHybridEncoder encoder =
                new RunLengthBitPackingHybridEncoder(width, 64, 1 << 20, new HeapByteBufferAllocator())) {
            for (int value : values) {
                encoder.writeInt(value);
            }
            return encoder.toBytes().toByteArray();
        }
    }

    @Test
    void readsHadoopsFramesAndBareLz4() throws IOException {
        byte[] original = IntStream.range(0, 3000)
                .mapToObj(Integer::toString)
                .collect(Collectors.joining(","))
                .getBytes(StandardCharsets.UTF_8);
        ByteArrayOutputStream lz4 = new ByteArrayOutputStream();
        ByteArrayOutputStream lzo = new ByteArrayOutputStream();
        try (OutputStream first = new Lz4HadoopStreams(4096).createOutputStream(lz4);
                OutputStream second = new LzoHadoopStreams(4096).createOutputStream(lzo)) {
            first.write(original);
            second.write(original);
        }
        byte[] bare = new byte[2 * original.length];
        int bareLength = new Lz4Compressor().compress(original, 0, original.length, bare, 0, bare.length);
        assertDecompresses(CompressionCodecName.LZ4, lz4.toByteArray(), original);
        assertDecompresses(CompressionCodecName.LZO, lzo.toByteArray(), original);
        assertDecompresses(CompressionCodecName.LZ4, Arrays.copyOf(bare, bareLength), original);
    }

    private static void assertDecompresses(CompressionCodecName codec, byte[] compressed, byte[] original)
            throws IOException {
        try (PageDecompressor decompressor = new PageDecompressor()) {
            byte[] output = new byte[original.length];
            assertThat(decompressor.decompress(codec, ByteBuffer.wrap(compressed), output, 0, output.length))
                    .isEqualTo(original.length);
            assertThat(output).isEqualTo(original);
        }
    }

    /** No current writer lets a row go on over the end of a page, or packs levels in this way, but early ones did both. */
    @Test
    void readsRowsThatSpanPagesWithBitPackedLevels() throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.write("PAR1".getBytes(StandardCharsets.US_ASCII));
        writePage(file, 0b0100_0000, 1, 2, 3);
        writePage(file, 0b1100_0000, 4, 5);
        writePage(file, 0b1001_0000, 6, 7, 8, 9);
        long size = file.size() - 4;
        ColumnChunk chunk = new ColumnChunk(4)
                .setMeta_data(new ColumnMetaData(
                        Type.INT32,
                        List.of(Encoding.PLAIN),
                        List.of("c1"),
                        CompressionCodec.UNCOMPRESSED,
                        9,
                        size,
                        size,
                        4));
        List<SchemaElement> schema = List.of(
                new SchemaElement("file").setNum_children(1),
                new SchemaElement("c1").setType(Type.INT32).setRepetition_type(FieldRepetitionType.REPEATED));
        Util.writeFileMetaData(new FileMetaData(1, schema, 4, List.of(new RowGroup(List.of(chunk), size, 4))), file);
        file.write(littleEndian(file.size() - 4 - (int) size));
        file.write("PAR1".getBytes(StandardCharsets.US_ASCII));
        List<FileSlice> slices =
                ForeignFiles.slices(Files.write(files.newPath(FileFormat.PARQUET), file.toByteArray()), 4);

        Table table = files.table(Types.ListType.ofRequired(1, Types.IntegerType.get()));
        assertThat(ForeignFiles.rows(table, slices).stream().map(List::getFirst))
                .containsExactly(List.of(1, 2), List.of(3, 4, 5, 6), List.of(7), List.of(8, 9));
        TestFilter last = new TestFilter(
                Types.StructType.of(MetadataColumns.ROW_POSITION),
                Expressions.alwaysTrue(),
                row -> row.getFirst().equals(3L));
        assertThat(Reads.rows(table, slices, table.schema().asStruct(), last)).containsExactly(List.of(List.of(8, 9)));
    }

    private static void writePage(ByteArrayOutputStream file, int repetitions, int... values) throws IOException {
        int size = 2 + Integer.BYTES * values.length;
        Util.writePageHeader(
                new PageHeader(PageType.DATA_PAGE, size, size)
                        .setData_page_header(new DataPageHeader(
                                values.length, Encoding.PLAIN, Encoding.BIT_PACKED, Encoding.BIT_PACKED)),
                file);
        file.write(repetitions);
        file.write(0xFF);
        for (int value : values) {
            file.write(littleEndian(value));
        }
    }

    private static byte[] littleEndian(int value) {
        return ByteBuffer.allocate(Integer.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(value)
                .array();
    }

    /** Without checksums damage may pass for data, but every vector must be whole. {@code read.fuzz} sets the rounds. */
    @ParameterizedTest
    @CsvSource({
        "PARQUET_1_0,true,UNCOMPRESSED",
        "PARQUET_1_0,false,UNCOMPRESSED",
        "PARQUET_2_0,false,UNCOMPRESSED",
        "PARQUET_2_0,true,SNAPPY"
    })
    void damagedPagesFailCleanlyOrGiveWholeRows(
            ParquetProperties.WriterVersion version, boolean dictionary, CompressionCodecName codec)
            throws IOException {
        int rows = 60;
        Table table = files.table(
                Types.LongType.get(),
                Types.StringType.get(),
                Types.BooleanType.get(),
                Types.DecimalType.of(9, 2),
                Types.ListType.ofOptional(
                        1,
                        Types.StructType.of(
                                Types.NestedField.optional(2, "x", Types.DoubleType.get()),
                                Types.NestedField.optional(3, "y", Types.StringType.get()))));
        Path path = files.parquet(
                """
                optional int64 c1; optional binary c2; required boolean c3; optional fixed_len_byte_array(4) c4 (DECIMAL(9,2));
                optional group c5 (LIST) { repeated group list { optional group element { optional double x; optional binary y; } } }
                """,
                rows,
                writer -> writer.withWriterVersion(version)
                        .withDictionaryEncoding(dictionary)
                        .withCompressionCodec(codec)
                        .withPageWriteChecksumEnabled(false)
                        .withByteStreamSplitEncoding(version == ParquetProperties.WriterVersion.PARQUET_2_0)
                        .withPageRowCountLimit(25)
                        .withMinRowCountForPageSizeCheck(1),
                PageDecodingTest::fill);
        List<FileSlice> slices = ForeignFiles.slices(path, rows);
        assertThat(ForeignFiles.rows(table, slices)).hasSize(rows);
        byte[] original = Files.readAllBytes(path);
        Random random = new Random(version.ordinal() + (dictionary ? 2 : 0));
        int refused = 0;
        try (Reads reads = new Reads(table, true)) {
            for (int round = 0; round < Integer.getInteger("read.fuzz", 250); round++) {
                byte[] damaged = original.clone();
                random.ints(random.nextInt(1, 4), 4, damaged.length - 8)
                        .boxed()
                        .toList()
                        .forEach(at -> damaged[at] = (byte) random.nextInt());
                Files.write(path, damaged);
                try {
                    assertThat(reads.rows(slices, table.schema().asStruct(), null))
                            .as("round %d", round)
                            .hasSize(rows);
                } catch (IcebergReadException failure) {
                    assertThat(failure).hasMessageContaining(path.toString());
                    refused++;
                }
            }
        }
        assertThat(refused).isPositive();
    }

    private static void fill(Group group, int row) {
        group.append("c3", row % 3 == 0);
        if (row % 5 > 0) {
            group.append("c1", row % 7 * 1_000_003L)
                    .append("c2", "value" + row % 6)
                    .append("c4", Binary.fromConstantByteArray(new byte[] {0, 0, 1, (byte) (row % 3)}));
            Group list = group.addGroup("c5");
            for (int element = 0; element < row % 3; element++) {
                list.addGroup(0).addGroup(0).append("x", element / 2.0).append("y", "y" + element);
            }
        }
    }
}
