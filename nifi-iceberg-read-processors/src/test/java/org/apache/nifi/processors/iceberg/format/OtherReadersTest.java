package org.apache.nifi.processors.iceberg.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Date;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.Variants;
import org.apache.nifi.avro.AvroReader;
import org.apache.nifi.csv.CSVReader;
import org.apache.nifi.json.JsonTreeReader;
import org.apache.nifi.processors.iceberg.format.encode.RowWriter;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.RandomData;
import org.apache.nifi.processors.iceberg.testing.Sample;
import org.apache.nifi.processors.iceberg.testing.Services;
import org.apache.nifi.processors.iceberg.testing.TestResources;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.util.MockComponentLog;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** DuckDB and NiFi's own readers take what the built-in formats write. */
class OtherReadersTest {
    @AutoClose
    private static final Resources RESOURCES = TestResources.of(2);

    private static final Types.StructType TYPE = Types.StructType.of(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "two words", Types.StringType.get()),
            Types.NestedField.optional(3, "amount", Types.DecimalType.of(38, 2)),
            Types.NestedField.optional(4, "ratio", Types.DoubleType.get()),
            Types.NestedField.optional(5, "seen", Types.TimestampType.withoutZone()),
            Types.NestedField.optional(6, "day", Types.DateType.get()),
            Types.NestedField.optional(7, "tags", Types.ListType.ofOptional(8, Types.IntegerType.get())));
    private static final String LARGE = "-123456789000000000000000000000000000.00";
    private static final Sample SAMPLE = new Sample(
            "three",
            TYPE,
            List.of(
                    Batches.row(1L, "a,\"b\"\r\n東", new BigDecimal(LARGE), Double.NaN, 1L, 1, Batches.row(1, null)),
                    Batches.row(2L, "", new BigDecimal("0.10"), 0.1, -1L, -1, List.of()),
                    Batches.row(3L, null, null, null, null, null, null)));
    private static final String COLUMNS = """
            {id: 'BIGINT', "two words": 'VARCHAR', amount: 'DECIMAL(38,2)', ratio: 'DOUBLE', seen: 'TIMESTAMP', day: 'DATE', tags: 'INT[]'}""";

    @TempDir
    Path folder;

    @Test
    void duckDbReadsJsonCsvAndParquet() throws Exception {
        Path json = file(SAMPLE, Formats.jsonLines(TYPE, RESOURCES));
        Path csv = file(SAMPLE, Formats.csv(TYPE, false, RESOURCES));
        Path parquet = file(SAMPLE, Formats.parquet(TYPE, RESOURCES));
        for (String source : List.of(
                // DuckDB parses a JSON fraction as a double, whose text is exact for so few digits.
                "(SELECT * REPLACE (amount::DECIMAL(38,2) AS amount) FROM read_json('" + json + "', columns = "
                        + COLUMNS.replace("DECIMAL(38,2)", "VARCHAR") + "))",
                "read_csv('" + csv + "', header = true, allow_quoted_nulls = false, columns = " + COLUMNS + ")",
                "'" + parquet + "'")) {
            // Without the table, DuckDB hands the cast to its CSV reader, and parses nothing.
            assertThat(duckDb("CREATE TABLE t AS FROM " + source + "; SELECT COLUMNS(*)::VARCHAR FROM t"))
                    .as(source)
                    .containsExactly(
                            Batches.row(
                                    "1",
                                    "a,\"b\"\r\n東",
                                    LARGE,
                                    "nan",
                                    "1970-01-01 00:00:00.000001",
                                    "1970-01-02",
                                    "[1, NULL]"),
                            Batches.row("2", "", "0.10", "0.1", "1969-12-31 23:59:59.999999", "1969-12-31", "[]"),
                            Batches.row("3", null, null, null, null, null, null));
        }
    }

    @Test
    void parquetsBoundsAndNullCountsAreTrue() throws Exception {
        RandomData data = new RandomData(1, 2);
        int id = 0;
        for (String name :
                List.of("int", "long", "decimal(9,2)", "decimal(18,3)", "decimal(38,10)", "string", "uuid")) {
            for (int column = 0; column < 3; column++) {
                Types.NestedField field = Types.NestedField.optional(id++, "c", Types.fromPrimitiveString(name));
                Path file = parquet(Sample.of(
                        field.type(),
                        Stream.generate(() -> data.value(field)).limit(3000).toArray()));
                String actual =
                        "WITH t AS MATERIALIZED (SELECT c FROM '%s' OFFSET 0) SELECT min(c)::VARCHAR, max(c)::VARCHAR, count(*) - count(c) FROM t";
                String stated = "SELECT stats_min_value, stats_max_value, stats_null_count FROM parquet_metadata('%s')";
                assertThat(duckDb(stated.formatted(file))).as(name).isEqualTo(duckDb(actual.formatted(file)));
            }
        }
        String bounds = "SELECT stats_min_value, stats_max_value FROM parquet_metadata('%s')";
        assertThat(duckDb(bounds.formatted(parquet(Sample.of(Types.FloatType.get(), 0f, 1.5f)))))
                .containsExactly(List.of("-0.0", "1.5"));
        assertThat(duckDb(bounds.formatted(parquet(Sample.of(Types.DoubleType.get(), 1.0, Double.NaN)))))
                .containsExactly(Batches.row(null, null));
    }

    @Test
    void duckDbReadsVariantsAndUnknownFromParquet() throws Exception {
        Sample variants =
                Sample.of(Types.VariantType.get(), Variant.of(Variants.emptyMetadata(), Variants.ofDate(1)), null);
        assertThat(duckDb("SELECT c::DATE::VARCHAR FROM '" + parquet(variants) + "'"))
                .containsExactly(List.of("1970-01-02"), Batches.row((Object) null));
        assertThat(duckDb("SELECT c IS NULL FROM '" + parquet(Sample.of(Types.UnknownType.get(), (Object) null)) + "'"))
                .containsExactly(List.of("true"));
    }

    @Test
    void nifisReadersReadJsonCsvAndAvro() throws Exception {
        List<Record> json =
                nifi(new Services().enable(new JsonTreeReader(), Map.of()), Formats.jsonLines(TYPE, RESOURCES));
        List<Record> csv = nifi(
                new Services().enable(new CSVReader(), Map.of("CSV Format", "rfc-4180")),
                Formats.csv(TYPE, false, RESOURCES));
        List<Record> avro = nifi(new Services().enable(new AvroReader(), Map.of()), Formats.avro(TYPE, RESOURCES));
        for (List<Record> records : List.of(json, csv, avro)) {
            assertThat(records).extracting(record -> record.getAsLong("id")).containsExactly(1L, 2L, 3L);
            assertThat(records.getFirst().getValue("two words")).isEqualTo("a,\"b\"\r\n東");
            assertThat(records.getLast().getValue("amount")).isNull();
        }
        assertThat(avro.getFirst().getValues())
                .containsExactly(
                        1L,
                        "a,\"b\"\r\n東",
                        new BigDecimal(LARGE),
                        Double.NaN,
                        1L,
                        Date.valueOf("1970-01-02"),
                        new Object[] {1, null});
    }

    private static List<Record> nifi(RecordReaderFactory factory, RowWriter writer) throws Exception {
        byte[] content = SAMPLE.writtenBy(writer);
        List<Record> records = new ArrayList<>();
        try (RecordReader reader = factory.createRecordReader(
                Map.of(), new ByteArrayInputStream(content), content.length, new MockComponentLog("reader", factory))) {
            for (Record record = reader.nextRecord(); record != null; record = reader.nextRecord()) {
                records.add(record);
            }
        }
        return records;
    }

    private Path parquet(Sample sample) throws IOException {
        return file(sample, Formats.parquet(sample.type(), RESOURCES));
    }

    private Path file(Sample sample, RowWriter writer) throws IOException {
        return Files.write(Files.createTempFile(folder, "out", writer.fileExtension()), sample.writtenBy(writer));
    }

    static List<List<Object>> duckDb(String query) throws SQLException {
        Properties settings = new Properties();
        settings.putAll(Map.of("autoinstall_known_extensions", "false", "autoload_known_extensions", "false"));
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:", settings);
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            List<List<Object>> rows = new ArrayList<>();
            while (result.next()) {
                List<Object> row = new ArrayList<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.add(result.getString(column));
                }
                rows.add(row);
            }
            return rows;
        }
    }
}
