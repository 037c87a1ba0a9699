package org.apache.nifi.processors.iceberg.read.parquet;

import static org.apache.nifi.processors.iceberg.testing.Batches.row;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.iceberg.variants.PhysicalType;
import org.apache.iceberg.variants.ShreddedObject;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.Variants;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.VariantValues;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.ForeignFiles;
import org.apache.nifi.processors.iceberg.testing.Reads;
import org.apache.nifi.processors.iceberg.testing.TestFilter;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ForeignParquetTest {
    private static final Type INT = Types.IntegerType.get();
    private static final Type LONG = Types.LongType.get();
    private static final Type STRING = Types.StringType.get();

    private ForeignFiles files;

    @BeforeEach
    void createFolder(@TempDir Path folder) {
        files = new ForeignFiles(folder);
    }

    private Object read(String field, Object stored, Type type) throws IOException {
        return ForeignFiles.rows(files.table(type), holding(field, stored))
                .getFirst()
                .getFirst();
    }

    private List<FileSlice> holding(String field, Object stored) throws IOException {
        return files.oneRow("optional " + field + ";", group -> {
            switch (stored) {
                case Integer value -> group.add(0, value);
                case Long value -> group.add(0, value);
                case Double value -> group.add(0, value);
                case NanoTime value -> group.add(0, value);
                case String value -> group.add(0, value);
                default -> group.add(0, Binary.fromConstantByteArray((byte[]) stored));
            }
        });
    }

    static Stream<Arguments> exactValues() {
        UUID uuid = UUID.fromString("f79c3e09-677c-4bbd-a479-3f349cb785e7");
        byte[] bytes = {1, 2, 3};
        return Stream.of(
                Arguments.of("int32 c1 (INTEGER(8,true))", -128, INT, -128),
                Arguments.of("int32 c1 (INTEGER(16,false))", 65535, INT, 65535),
                Arguments.of("int32 c1 (INTEGER(32,false))", -1, LONG, 4294967295L),
                Arguments.of(
                        "int64 c1 (INTEGER(64,false))",
                        -1L,
                        Types.DecimalType.of(20, 0),
                        new BigDecimal("18446744073709551615")),
                Arguments.of("int64 c1", 7L, INT, 7),
                Arguments.of("double c1", 0.5, Types.FloatType.get(), 0.5f),
                Arguments.of("int32 c1 (TIME(MILLIS,true))", 86_399_999, Types.TimeType.get(), 86_399_999_000L),
                Arguments.of("int64 c1 (TIME(NANOS,false))", 5_000L, Types.TimeType.get(), 5L),
                Arguments.of("int64 c1 (TIMESTAMP(MILLIS,true))", -1L, Types.TimestampType.withZone(), -1000L),
                Arguments.of("int64 c1 (TIMESTAMP(NANOS,false))", -1001L, Types.TimestampType.withoutZone(), -2L),
                Arguments.of("int64 c1 (TIMESTAMP(MICROS,false))", 3L, Types.TimestampNanoType.withoutZone(), 3000L),
                Arguments.of(
                        "int64 c1 (TIMESTAMP(NANOS,true))",
                        Long.MIN_VALUE,
                        Types.TimestampNanoType.withZone(),
                        Long.MIN_VALUE),
                Arguments.of("int32 c1 (DATE)", -1, Types.TimestampType.withoutZone(), -86_400_000_000L),
                Arguments.of("int32 c1 (DATE)", 1, Types.TimestampNanoType.withoutZone(), 86_400_000_000_000L),
                Arguments.of(
                        "int96 c1",
                        new NanoTime(2_440_587, 86_399_999_999_999L),
                        Types.TimestampNanoType.withZone(),
                        -1L),
                Arguments.of(
                        "int96 c1",
                        new NanoTime(5_373_484, 1_000),
                        Types.TimestampType.withoutZone(),
                        253_402_214_400_000_001L),
                Arguments.of(
                        "binary c1 (DECIMAL(9,2))",
                        new byte[] {-1, 1},
                        Types.DecimalType.of(9, 2),
                        new BigDecimal("-2.55")),
                Arguments.of(
                        "int32 c1 (DECIMAL(4,1))",
                        15,
                        Types.DecimalType.of(38, 30),
                        new BigDecimal("1.5").setScale(30)),
                Arguments.of(
                        "fixed_len_byte_array(9) c1 (DECIMAL(20,0))",
                        BigInteger.TWO.pow(63).toByteArray(),
                        Types.DecimalType.of(20, 0),
                        new BigDecimal("9223372036854775808")),
                Arguments.of("fixed_len_byte_array(16) c1", UUIDUtil.convert(uuid), Types.UUIDType.get(), uuid),
                Arguments.of("binary c1 (STRING)", uuid.toString(), Types.UUIDType.get(), uuid),
                Arguments.of("binary c1 (ENUM)", "RED", STRING, "RED"),
                Arguments.of("binary c1 (JSON)", "{}", STRING, "{}"),
                Arguments.of("binary c1", "東京", STRING, "東京"),
                Arguments.of("binary c1", bytes, Types.GeometryType.crs84(), ByteBuffer.wrap(bytes)),
                Arguments.of("binary c1", bytes, Types.GeographyType.crs84(), ByteBuffer.wrap(bytes)),
                Arguments.of("int32 c1", 1, Types.UnknownType.get(), null));
    }

    @ParameterizedTest
    @MethodSource("exactValues")
    void readsOtherWritersTypes(String field, Object stored, Type type, Object expected) throws IOException {
        assertThat(read(field, stored, type)).isEqualTo(expected);
    }

    static Stream<Arguments> refusedValues() {
        return Stream.of(
                Arguments.of("int32 c1 (INTEGER(32,false))", -1, INT, ErrorKind.DATA, "4294967295 is too large"),
                Arguments.of(
                        "int64 c1 (INTEGER(64,false))", -1L, LONG, ErrorKind.DATA, "18446744073709551615 is too large"),
                Arguments.of("int64 c1", 1L << 31, INT, ErrorKind.DATA, "does not fit int"),
                Arguments.of("double c1", 0.1, Types.FloatType.get(), ErrorKind.DATA, "rounded"),
                Arguments.of(
                        "int64 c1 (TIMESTAMP(MILLIS,true))",
                        Long.MAX_VALUE,
                        Types.TimestampType.withZone(),
                        ErrorKind.DATA,
                        "does not fit"),
                Arguments.of(
                        "int32 c1 (DATE)",
                        200_000,
                        Types.TimestampNanoType.withoutZone(),
                        ErrorKind.DATA,
                        "does not fit"),
                Arguments.of(
                        "int32 c1 (DECIMAL(4,2))", 101, Types.DecimalType.of(4, 1), ErrorKind.DATA, "does not fit"),
                Arguments.of("int32 c1 (DECIMAL(4,0))", 1000, Types.DecimalType.of(3, 0), ErrorKind.DATA, "too large"),
                Arguments.of("binary c1", new byte[3], Types.UUIDType.get(), ErrorKind.DATA, "3 bytes"),
                Arguments.of("binary c1 (STRING)", "1-1-1-1-1", Types.UUIDType.get(), ErrorKind.DATA, "UUID"),
                Arguments.of("int64 c1", 1L, Types.TimestampType.withZone(), ErrorKind.UNSUPPORTED, "INT64"),
                Arguments.of("int32 c1 (DATE)", 1, Types.TimestampType.withZone(), ErrorKind.UNSUPPORTED, "DATE"),
                Arguments.of("int32 c1", 1, STRING, ErrorKind.UNSUPPORTED, "cannot be read as string"),
                Arguments.of(
                        "int32 c1",
                        1,
                        Types.ListType.ofOptional(1, INT),
                        ErrorKind.UNSUPPORTED,
                        "cannot be read as list"));
    }

    @ParameterizedTest
    @MethodSource("refusedValues")
    void refusesWhatItCannotReadExactly(String field, Object stored, Type type, ErrorKind kind, String reason)
            throws IOException {
        List<FileSlice> slices = holding(field, stored);
        Reads.assertRefused(
                files.table(type), slices, kind, slices.getFirst().file().location(), "column c1", reason);
    }

    @Test
    void readsTheListsAndMapsOfOlderWriters() throws IOException {
        Table table = files.table(
                Types.ListType.ofOptional(1, INT),
                Types.ListType.ofOptional(2, INT),
                Types.ListType.ofOptional(3, Types.StructType.of(Types.NestedField.optional(4, "x", INT))),
                Types.ListType.ofOptional(5, INT),
                Types.ListType.ofOptional(6, Types.ListType.ofOptional(7, INT)),
                Types.MapType.ofOptional(8, 9, STRING, INT));
        Path path = files.parquet("""
                repeated int32 c1;
                optional group c2 (LIST) { repeated int32 array; }
                optional group c3 (LIST) { repeated group c3_tuple { optional int32 x; } }
                optional group c4 (LIST) { repeated group bag { optional int32 array_element; } }
                optional group c5 (LIST) { repeated group array (LIST) { repeated int32 array; } }
                optional group c6 (MAP_KEY_VALUE) { repeated group map { required binary k (UTF8); optional int32 v; } }
                """, 2, UnaryOperator.identity(), (group, row) -> {
            if (row == 0) {
                group.append("c1", 1).append("c1", 2);
                group.addGroup("c2").append("array", 3);
                group.addGroup("c3").addGroup(0).append("x", 4);
                group.addGroup("c4").addGroup(0);
                Group lists = group.addGroup("c5");
                lists.addGroup(0).append("array", 5).append("array", 6);
                lists.addGroup(0);
                group.addGroup("c6").addGroup(0).append("k", "a").append("v", 7);
            }
        });
        assertThat(ForeignFiles.rows(table, ForeignFiles.slices(path, 2)))
                .containsExactly(
                        row(row(1, 2), row(3), row(row(4)), row((Object) null), row(row(5, 6), row()), Map.of("a", 7)),
                        row(row(), null, null, null, null, null));
    }

    @Test
    void mapsNamesAtEveryDepthAndInAnyOrder() throws IOException {
        Table table = files.table(
                INT,
                Types.MapType.ofOptional(
                        1,
                        2,
                        STRING,
                        Types.StructType.of(
                                Types.NestedField.optional(3, "a.b", INT), Types.NestedField.optional(4, "z", INT))));
        table.updateSchema().renameColumn("c1", "renamed").commit();
        List<FileSlice> slices = files.oneRow(
                """
                optional int32 extra;
                optional group c2 (MAP) { repeated group key_value { required binary key; optional group value { optional int32 z; optional int32 a.b; } } }
                optional int32 c1;
                """,
                group -> group.append("extra", 9)
                        .append("c1", 1)
                        .addGroup("c2")
                        .addGroup(0)
                        .append("key", "k")
                        .addGroup("value")
                        .append("z", 3)
                        .append("a.b", 2));
        assertThat(ForeignFiles.rows(table, slices)).containsExactly(row(1, Map.of("k", row(2, 3))));

        table.updateProperties().remove(TableProperties.DEFAULT_NAME_MAPPING).commit();
        Reads.assertRefused(
                table,
                slices,
                ErrorKind.UNSUPPORTED,
                "its columns have no field ids",
                TableProperties.DEFAULT_NAME_MAPPING);
    }

    @Test
    void refusesAStructWhoseFieldsHaveNoIds() throws IOException {
        Table table = files.table(Types.StructType.of(Types.NestedField.optional(1, "x", INT)));
        table.updateProperties().remove(TableProperties.DEFAULT_NAME_MAPPING).commit();
        Reads.assertRefused(
                table,
                files.oneRow(
                        "optional group c1 = 1 { optional int32 x; }",
                        group -> group.addGroup(0).add(0, 1)),
                ErrorKind.UNSUPPORTED,
                "fields of column c1 have no field ids");
    }

    @Test
    void refusesARequiredColumnThatIsNullOrAbsent() throws IOException {
        Table table = files.table(new Schema(Types.NestedField.required(1, "id", INT)));
        Reads.assertRefused(
                table,
                files.oneRow("optional int32 id;", group -> {}),
                ErrorKind.DATA,
                "required column id holds a NULL");
        Reads.assertRefused(
                table,
                files.oneRow("optional int32 other;", group -> {}),
                ErrorKind.DATA,
                "lacks the required column id");
    }

    @Test
    void leavesShreddedVariantsToThePlainReader() throws IOException {
        Table table = files.table(INT, Types.VariantType.get());
        VariantMetadata metadata = Variants.metadata("a");
        ByteBuffer encoded = ByteBuffer.allocate(metadata.sizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
        metadata.writeTo(encoded, 0);
        List<FileSlice> slices = files.oneRow(
                """
                optional int32 c1;
                optional group c2 { required binary metadata; optional binary value;
                  optional group typed_value { required group a { optional binary value; optional int64 typed_value; } } }
                """,
                group -> group.addGroup("c2")
                        .append("metadata", Binary.fromConstantByteArray(encoded.array()))
                        .addGroup("typed_value")
                        .addGroup("a")
                        .add("typed_value", 5L));
        ShreddedObject object = Variants.object(metadata);
        object.put("a", Variants.of(5L));
        try (Reads reads = new Reads(table, true)) {
            assertThat(reads.rows(slices, table.schema().select("c1").asStruct(), null))
                    .hasSize(1);
            assertThat(reads.counters.fallbacks.sum()).isZero();
            assertThat(reads.rows(slices, table.schema().asStruct(), null))
                    .containsExactly(row(null, ByteBuffer.wrap(VariantValues.toBytes(Variant.of(metadata, object)))));
            assertThat(reads.counters.fallbacks.sum()).isOne();
        }
    }

    @Test
    void decodesFewRowsAtOnceWhenVariantsShareHugeMetadata() throws IOException {
        VariantMetadata metadata = Variants.metadata("k".repeat(100_000));
        ByteBuffer encoded = ByteBuffer.allocate(metadata.sizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
        metadata.writeTo(encoded, 0);
        Path path = files.parquet(
                "optional group c1 { required binary metadata; optional binary value; }",
                300,
                UnaryOperator.identity(),
                (group, row) -> group.addGroup(0).add(0, Binary.fromConstantByteArray(encoded.array())));
        Table table = files.table(Types.VariantType.get());
        try (Reads reads = new Reads(table, true);
                Source<Batch> source = reads.reader.open(
                        ForeignFiles.slices(path, 300).getFirst(),
                        table.schema().asStruct(),
                        null)) {
            BytesVector variants = (BytesVector) source.next().column(0);
            assertThat(variants.data().length).isLessThan(2 * ReadLimits.BATCH_BYTES);
            assertThat(VariantValues.read(variants, 0).value().type()).isEqualTo(PhysicalType.NULL);
        }
    }

    @ParameterizedTest
    @CsvSource({"brotli,v1", "lz4_raw,v2", "zstd,v2"})
    void readsWhatDuckDbWrites(String codec, String version) throws IOException, SQLException {
        Path path = files.newPath(FileFormat.PARQUET);
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = connection.createStatement()) {
            statement.execute(
                    "COPY (SELECT i * i * i AS c1, CASE WHEN i % 7 > 0 THEN 'v' || i END AS c2, i / 4 AS c3, [i, NULL] AS c4, (i / 8)::FLOAT AS c5 FROM range(9000) t(i)) TO '"
                            + path + "' (COMPRESSION " + codec + ", PARQUET_VERSION " + version + ")");
        }
        Table table = files.table(
                LONG, STRING, Types.DoubleType.get(), Types.ListType.ofOptional(1, LONG), Types.FloatType.get());
        List<List<Object>> expected = LongStream.range(0, 9000)
                .mapToObj(i -> row(i * i * i, i % 7 > 0 ? "v" + i : null, i / 4.0, row(i, null), i / 8f))
                .toList();
        assertThat(ForeignFiles.rows(table, ForeignFiles.slices(path, 9000))).isEqualTo(expected);
        TestFilter late = new TestFilter(
                table.schema().select("c3").asStruct(),
                Expressions.alwaysTrue(),
                row -> (Double) row.getFirst() >= 2000);
        assertThat(Reads.rows(
                        table, ForeignFiles.slices(path, 9000), table.schema().asStruct(), late))
                .isEqualTo(expected.subList(8000, 9000));
    }

    @ParameterizedTest
    @CsvSource({"true,PARQUET_1_0", "false,PARQUET_1_0", "false,PARQUET_2_0"})
    void givesFewerRowsWhenValuesAreHuge(boolean dictionary, ParquetProperties.WriterVersion version)
            throws IOException {
        String huge = "x".repeat(100_000);
        Path path = files.parquet(
                "required binary c1;",
                300,
                writer -> writer.withDictionaryEncoding(dictionary).withWriterVersion(version),
                (group, row) -> group.add(0, huge));
        Table table = files.table(STRING);
        for (boolean vectorised : new boolean[] {false, true}) {
            try (Reads reads = new Reads(table, vectorised)) {
                List<Batch> batches = Batches.drain(reads.reader.open(
                        ForeignFiles.slices(path, 300).getFirst(),
                        table.schema().asStruct(),
                        null));
                assertThat(batches.stream().mapToInt(Batch::size).sum()).isEqualTo(300);
                assertThat(batches.stream().mapToLong(Batch::bytes).max().orElseThrow())
                        .isLessThanOrEqualTo(2L * ReadLimits.BATCH_BYTES);
                assertThat(huge.equals(batches.getLast().column(0).get(0))).isTrue();
            }
        }
    }
}
