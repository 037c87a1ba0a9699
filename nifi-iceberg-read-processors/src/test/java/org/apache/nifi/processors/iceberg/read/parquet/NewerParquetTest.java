package org.apache.nifi.processors.iceberg.read.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.testing.ForeignFiles;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Float16Type;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files with what parquet-java cannot write, put together byte by byte. */
class NewerParquetTest {
    private ForeignFiles files;

    @BeforeEach
    void createFolder(@TempDir Path folder) {
        files = new ForeignFiles(folder);
    }

    private static ByteBuffer buffer() {
        return ByteBuffer.allocate(256).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static SchemaElement column(Type type) {
        return new SchemaElement("c1").setType(type).setRepetition_type(FieldRepetitionType.REQUIRED);
    }

    private List<Object> read(
            org.apache.iceberg.types.Type wanted, SchemaElement column, int rows, ByteBuffer values, boolean alp)
            throws IOException {
        ByteArrayOutputStream header = new ByteArrayOutputStream();
        Util.writePageHeader(
                new PageHeader(PageType.DATA_PAGE, values.position(), values.position())
                        .setData_page_header(new DataPageHeader(
                                rows, alp ? Encoding.BYTE_STREAM_SPLIT : Encoding.PLAIN, Encoding.RLE, Encoding.RLE)),
                header);
        // The encoding's number, 9, is the zigzag byte 0x12, and ALP's is 0x14.
        String patched = header.toString(StandardCharsets.ISO_8859_1)
                .replace("\u0015\u0012\u0015\u0006\u0015\u0006", "\u0015\u0014\u0015\u0006\u0015\u0006");
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.writeBytes(("PAR1" + patched).getBytes(StandardCharsets.ISO_8859_1));
        file.write(values.array(), 0, values.position());
        int end = file.size();
        ColumnChunk chunk = new ColumnChunk(0)
                .setMeta_data(new ColumnMetaData(
                        column.getType(),
                        List.of(Encoding.PLAIN),
                        List.of("c1"),
                        CompressionCodec.UNCOMPRESSED,
                        rows,
                        end - 4,
                        end - 4,
                        4));
        Util.writeFileMetaData(
                new FileMetaData(
                        1,
                        List.of(new SchemaElement("file").setNum_children(1), column),
                        rows,
                        List.of(new RowGroup(List.of(chunk), end, rows))),
                file);
        file.write(
                buffer().putInt(file.size() - end)
                        .put("PAR1".getBytes(StandardCharsets.UTF_8))
                        .array(),
                0,
                8);
        Path path = Files.write(files.newPath(FileFormat.PARQUET), file.toByteArray());
        return ForeignFiles.rows(files.table(wanted), ForeignFiles.slices(path, rows)).stream()
                .map(List::getFirst)
                .toList();
    }

    @Test
    void alpDoublesInTwoVectorsWithAnException() throws IOException {
        ByteBuffer page = buffer().put(new byte[] {0, 0, 3}).putInt(9).putInt(8).putInt(35);
        page.put(new byte[] {2, 1})
                .putShort((short) 1)
                .putLong(-10)
                .put((byte) 4)
                .putInt(0xF5_05_A0_A5)
                .putShort((short) 2)
                .putDouble(Double.NaN);
        page.put(new byte[] {0, 0}).putShort((short) 0).putLong(42).put((byte) 0);

        assertThat(read(Types.DoubleType.get(), column(Type.DOUBLE), 9, page, true))
                .containsExactly(-0.5, 0.0, Double.NaN, 0.0, -0.5, -1.0, -0.5, 0.5, 42.0);
    }

    @Test
    void alpFloatsWhoseDifferencesWrapAround() throws IOException {
        ByteBuffer page = buffer().put(new byte[] {0, 0, 10}).putInt(2).putInt(4);
        page.put(new byte[] {0, 0})
                .putShort((short) 0)
                .putInt(Integer.MIN_VALUE)
                .put((byte) 32)
                .putInt(0)
                .putInt(Integer.MIN_VALUE + 7);

        assertThat(read(Types.FloatType.get(), column(Type.FLOAT), 2, page, true))
                .containsExactly(-0x1p31f, 7f);
    }

    @Test
    void halfFloats() throws IOException {
        SchemaElement half = column(Type.FIXED_LEN_BYTE_ARRAY)
                .setType_length(2)
                .setLogicalType(LogicalType.FLOAT16(new Float16Type()));

        assertThat(read(
                        Types.FloatType.get(),
                        half,
                        2,
                        buffer().putShort((short) 0x3E00).putShort((short) 0xC000),
                        false))
                .containsExactly(1.5f, -2f);
    }

    @Test
    void aTimeForWhichSparksJulianDayWrappedAround() throws IOException {
        long micros = Long.MAX_VALUE - 1;
        long julian = micros + 2_440_588 * 86_400_000_000L;
        ByteBuffer page = buffer().putLong(julian % 86_400_000_000L * 1000).putInt((int) (julian / 86_400_000_000L));

        assertThat(read(Types.TimestampType.withZone(), column(Type.INT96), 1, page, false))
                .containsExactly(micros);
    }

    @Test
    void aMapWithoutValues() throws IOException {
        List<FileSlice> slices = files.oneRow(
                "optional group c1 (MAP) { repeated group key_value { required int32 key; } }",
                row -> row.addGroup("c1").addGroup("key_value").add("key", 7));

        assertThat(ForeignFiles.rows(files.table(Types.ListType.ofOptional(1, Types.IntegerType.get())), slices))
                .hasToString("[[[7]]]");
        assertThat(ForeignFiles.rows(
                        files.table(Types.MapType.ofOptional(1, 2, Types.IntegerType.get(), Types.StringType.get())),
                        slices))
                .hasToString("[[{7=null}]]");
    }
}
