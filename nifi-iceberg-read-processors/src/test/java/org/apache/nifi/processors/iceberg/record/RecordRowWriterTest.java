package org.apache.nifi.processors.iceberg.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.Variants;
import org.apache.nifi.avro.AvroRecordSetWriter;
import org.apache.nifi.csv.CSVRecordSetWriter;
import org.apache.nifi.json.JsonRecordSetWriter;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.format.encode.RowWriter;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.ReadBack;
import org.apache.nifi.processors.iceberg.testing.Sample;
import org.apache.nifi.processors.iceberg.testing.Services;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.serialization.RecordSetWriterFactory;
import org.apache.nifi.text.FreeFormTextRecordSetWriter;
import org.apache.nifi.util.MockComponentLog;
import org.apache.nifi.xml.XMLRecordSetWriter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With NiFi's real writers, in a zone that has daylight saving. */
class RecordRowWriterTest {
    private static final TimeZone JVM_ZONE = TimeZone.getDefault();
    private static final String[] PATTERNS = {
        "Date Format",
        "yyyy-MM-dd",
        "Time Format",
        "HH:mm:ss.SSSSSS",
        "Timestamp Format",
        "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX"
    };
    private static final RecordSetWriterFactory JSON = enabled(new JsonRecordSetWriter());
    private static final RecordSetWriterFactory EXACT_JSON =
            enabled(new JsonRecordSetWriter(), "Allow Scientific Notation", "true");
    private static final RecordSetWriterFactory JSON_WITH_PATTERNS = enabled(new JsonRecordSetWriter(), PATTERNS);
    private static final RecordSetWriterFactory CSV = enabled(new CSVRecordSetWriter());
    private static final RecordSetWriterFactory CSV_WITH_PATTERNS = enabled(new CSVRecordSetWriter(), PATTERNS);
    private static final RecordSetWriterFactory EXACT_CSV =
            enabled(new CSVRecordSetWriter(), "Quote Mode", "ALL", "Escape Character", "", "Trim Fields", "false");
    private static final RecordSetWriterFactory AVRO = enabled(new AvroRecordSetWriter());

    @BeforeEach
    void moveToNewYork() {
        TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
    }

    @AfterEach
    void moveBack() {
        TimeZone.setDefault(JVM_ZONE);
    }

    @TestFactory
    Stream<DynamicTest> randomRowsAreExactAsIsoText() {
        return DynamicTest.stream(Sample.random(), Sample::name, RecordRowWriterTest::comesBackFromEveryWriter);
    }

    @TestFactory
    Stream<DynamicTest> corpusRowsAreExactAsIsoText() {
        return DynamicTest.stream(Sample.corpus(), Sample::name, RecordRowWriterTest::comesBackFromEveryWriter);
    }

    @TestFactory
    Stream<DynamicTest> corpusRowsPassInNifisTypes() {
        return DynamicTest.stream(Sample.corpus(), Sample::name, sample -> {
            // One of the tables holds a time that New York skips.
            TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
            assertThat(new ObjectMapper().readTree(written(sample, EXACT_JSON, TemporalValues.NIFI)))
                    .hasSize(sample.rows().size());
            assertThat(ReadBack.avro(sample.type(), written(sample, AVRO, TemporalValues.NIFI)))
                    .hasSameSizeAs(sample.rows());
        });
    }

    private static void comesBackFromEveryWriter(Sample sample) throws IOException {
        assertThat(ReadBack.json(sample.type(), written(sample, EXACT_JSON, TemporalValues.ISO_TEXT)))
                .as("JSON")
                .isEqualTo(sample.rows());
        assertThat(ReadBack.csv(sample.type(), written(sample, EXACT_CSV, TemporalValues.ISO_TEXT)))
                .as("CSV")
                .isEqualTo(sample.rows());
        assertThat(ReadBack.avro(sample.type(), written(sample, AVRO, TemporalValues.ISO_TEXT)))
                .as("Avro")
                .isEqualTo(sample.rows());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UTC",
                "America/New_York",
                "Europe/Berlin",
                "Asia/Kolkata",
                "America/Sao_Paulo",
                "Pacific/Auckland"
            })
    void aDateKeepsItsDayInEveryZoneAndCentury(String zone) throws IOException {
        TimeZone.setDefault(TimeZone.getTimeZone(zone));
        List<String> days = List.of(
                "0001-01-01", "1582-10-10", "1850-06-01", "1899-12-30", "1969-12-31", "2018-11-04", "9999-12-31");
        Sample sample = Sample.of(
                Types.DateType.get(), days.stream().map(LocalDate::parse).toArray());

        assertThat(json(sample, JSON_WITH_PATTERNS)).isEqualTo(days);
        assertThat(csv(sample, CSV_WITH_PATTERNS)).isEqualTo(days);
        for (List<String> millis : List.of(json(sample, JSON), csv(sample, CSV))) {
            assertThat(millis)
                    .map(text -> LocalDate.ofInstant(Instant.ofEpochMilli(Long.parseLong(text)), ZoneId.of(zone))
                            .toString())
                    .isEqualTo(days);
        }
        assertThat(avro(sample))
                .map(day -> LocalDate.ofEpochDay((Integer) day).toString())
                .isEqualTo(days);
    }

    @Test
    void aTimestampWithAZoneKeepsItsInstant() throws IOException {
        List<Instant> instants = Stream.of(
                        "2024-07-01T12:00:00.123456Z", "0001-01-01T00:00:00Z", "1969-12-31T23:59:59.999Z")
                .map(Instant::parse)
                .toList();
        Sample sample = Sample.of(
                Types.TimestampType.withZone(),
                instants.stream()
                        .map(instant -> instant.atOffset(ZoneOffset.UTC))
                        .toArray());
        List<Long> millis = instants.stream().map(Instant::toEpochMilli).toList();

        assertThat(avro(sample)).isEqualTo(millis);
        assertThat(json(sample, JSON)).map(Long::valueOf).isEqualTo(millis);
        assertThat(csv(sample, CSV)).map(Long::valueOf).isEqualTo(millis);
        assertThat(json(
                        Sample.of(
                                Types.TimestampType.withZone(),
                                instants.getFirst().atOffset(ZoneOffset.UTC)),
                        JSON_WITH_PATTERNS))
                .containsExactly("2024-07-01T08:00:00.123456-04:00");
        assertThatThrownBy(() -> json(sample, JSON_WITH_PATTERNS))
                .hasMessageContainingAll("Column 'c'", "0001-01-01", "iso-text");
        assertThat(avro(Sample.of(Types.TimestampNanoType.withZone(), -1L))).containsExactly(-1L);
    }

    @Test
    void aTimestampWithoutAZoneKeepsItsClock() throws IOException {
        LocalDateTime recent = LocalDateTime.parse("2024-07-01T12:00:00.123456");
        LocalDateTime ancient = LocalDateTime.parse("0001-01-01T00:00:00");
        Sample sample = Sample.of(Types.TimestampType.withoutZone(), recent, ancient);

        assertThat(json(sample, JSON_WITH_PATTERNS))
                .map(text -> text.substring(0, 26))
                .containsExactly(recent.toString(), "0001-01-01T00:00:00.000000");
        assertThat(avro(sample))
                .map(millis -> LocalDateTime.ofInstant(Instant.ofEpochMilli((Long) millis), ZoneId.systemDefault()))
                .containsExactly(recent.truncatedTo(ChronoUnit.MILLIS), ancient);
    }

    @Test
    void csvIsExactEvenWhereClocksChange() throws IOException {
        assertThat(csv(
                        Sample.of(Types.TimestampType.withoutZone(), LocalDateTime.parse("2024-03-10T02:30:00.000001")),
                        CSV_WITH_PATTERNS))
                .containsExactly("2024-03-10T02:30:00.000001-05:00");
        Sample repeatedHour = Sample.of(
                Types.TimestampType.withZone(),
                OffsetDateTime.parse("2024-11-03T05:30Z"),
                OffsetDateTime.parse("2024-11-03T06:30Z"));
        assertThat(csv(repeatedHour, CSV_WITH_PATTERNS))
                .containsExactly("2024-11-03T01:30:00.000000-04:00", "2024-11-03T01:30:00.000000-05:00");
    }

    @Test
    void aTimeThatTheJvmsZoneWouldMoveIsRefused() throws IOException {
        Sample skipped = Sample.of(Types.TimestampType.withoutZone(), LocalDateTime.parse("2024-03-10T02:30:00"));
        Sample firstOfTwo = Sample.of(Types.TimestampType.withZone(), OffsetDateTime.parse("2024-11-03T05:30Z"));
        for (RecordSetWriterFactory writer : List.of(JSON, JSON_WITH_PATTERNS, AVRO)) {
            for (Sample sample : List.of(skipped, firstOfTwo)) {
                assertThatThrownBy(() -> written(sample, writer, TemporalValues.NIFI))
                        .hasMessageContainingAll("Column 'c'", "America/New_York", "iso-text");
            }
        }
        assertThatThrownBy(() -> csv(skipped, CSV)).hasMessageContainingAll("Column 'c'", "iso-text");
        OffsetDateTime secondOfTwo = OffsetDateTime.parse("2024-11-03T06:30Z");
        assertThat(avro(Sample.of(Types.TimestampType.withZone(), secondOfTwo)))
                .containsExactly(secondOfTwo.toInstant().toEpochMilli());
    }

    @Test
    void anEarlyTimestampIsRightAsEpochMillisecondsToo() throws IOException {
        LocalDateTime early = LocalDateTime.parse("1500-06-15T12:00:00");
        assertThat(json(Sample.of(Types.TimestampType.withoutZone(), early), JSON))
                .containsExactly(Long.toString(
                        early.atZone(ZoneId.systemDefault()).toInstant().toEpochMilli()));
        assertThatThrownBy(() -> json(
                        Sample.of(Types.TimestampType.withoutZone(), LocalDateTime.parse("1582-10-10T00:00")),
                        JSON_WITH_PATTERNS))
                .hasMessageContaining("iso-text");
    }

    @Test
    void aTimeKeepsWhatEachWriterCanCarry() throws IOException {
        Sample sample = Sample.of(Types.TimeType.get(), LocalTime.parse("02:30:00.123456"));
        assertThat(csv(sample, CSV_WITH_PATTERNS)).containsExactly("02:30:00.123456");
        assertThat(json(sample, JSON_WITH_PATTERNS)).containsExactly("02:30:00.123000");
        assertThat(avro(sample)).containsExactly(9_000_123);
    }

    @Test
    void aYearThatTheWriterWouldChangeIsRefused() {
        for (Sample sample : List.of(
                Sample.of(Types.DateType.get(), LocalDate.of(-44, 3, 15)),
                Sample.of(Types.TimestampType.withoutZone(), LocalDateTime.of(-44, 3, 15, 0, 0)))) {
            assertThatThrownBy(() -> json(sample, JSON))
                    .hasMessageContainingAll("Column 'c'", "-0044-03-15", "iso-text");
        }
    }

    @Test
    void variantsUnknownAndDictionariesReachTheWriter() throws IOException {
        Sample variant = Sample.of(Types.VariantType.get(), Variant.of(Variants.emptyMetadata(), Variants.of("x")));
        assertThat(json(variant, JSON)).containsExactly("\"x\"");
        assertThat(avro(Sample.of(Types.UnknownType.get(), (Object) null))).containsOnlyNulls();

        Sample words = Sample.of(Types.StringType.get(), "a", "b");
        BytesVector dictionary = (BytesVector) words.batches(2).next().column(0);
        Batch batch = new Batch(
                words.type(), List.of(new BytesVector(dictionary.type(), 3, null, dictionary, new int[] {1, 0, 1})), 3);
        assertThat(Sample.write(writer(words, CSV, TemporalValues.NIFI), Source.of(List.of(batch))))
                .asString()
                .isEqualTo("c\nb\na\nb\n");
    }

    @Test
    void jsonKeepsEveryNameAndAvroRenamesAtEveryDepth() throws IOException {
        Types.StructType inner = Types.StructType.of(
                Types.NestedField.optional(1, "a.b", Types.IntegerType.get()),
                Types.NestedField.optional(2, "a_b", Types.IntegerType.get()));
        Types.StructType type = Types.StructType.of(
                Types.NestedField.optional(3, "two words", inner),
                Types.NestedField.optional(4, "$data", Types.IntegerType.get()),
                Types.NestedField.optional(5, "$data", Types.IntegerType.get()));
        Sample sample = new Sample("names", type, List.of(Batches.row(List.of(1, 2), 3, 4)));

        assertThat(written(sample, JSON, TemporalValues.NIFI))
                .asString()
                .isEqualTo("[{\"two words\":{\"a.b\":1,\"a_b\":2},\"$data\":3,\"$data_2\":4}]");
        try (DataFileStream<Object> file = new DataFileStream<>(
                new ByteArrayInputStream(written(sample, AVRO, TemporalValues.NIFI)), new GenericDatumReader<>())) {
            assertThat(file.next())
                    .hasToString("{\"two_words\": {\"a_b_2\": 1, \"a_b\": 2}, \"_data\": 3, \"_data_2\": 4}");
        }
    }

    @Test
    void nullsInsideBinaryKeysAndUuidsNeedNoIsoText() throws IOException {
        Types.StructType type = Types.StructType.of(
                Types.NestedField.optional(
                        1,
                        "struct",
                        Types.StructType.of(Types.NestedField.optional(5, "$data", Types.IntegerType.get()))),
                Types.NestedField.optional(2, "list", Types.ListType.ofOptional(6, Types.StringType.get())),
                Types.NestedField.optional(
                        3, "map", Types.MapType.ofOptional(7, 8, Types.BinaryType.get(), Types.DecimalType.of(38, 30))),
                Types.NestedField.optional(4, "uuid", Types.UUIDType.get()));
        Map<ByteBuffer, BigDecimal> map = Map.of(ByteBuffer.wrap(new byte[] {-1, 0}), new BigDecimal("1E-30"));
        Sample sample = new Sample(
                "traps",
                type,
                List.of(
                        Batches.row(null, Batches.row("a", null), map, new UUID(-1, 1)),
                        Batches.row(List.of(1), null, null, null)));

        assertThat(ReadBack.json(type, written(sample, JSON, TemporalValues.NIFI)))
                .isEqualTo(sample.rows());
        assertThat(ReadBack.csv(type, written(sample, EXACT_CSV, TemporalValues.NIFI)))
                .isEqualTo(sample.rows());
        assertThat(ReadBack.avro(type, written(sample, AVRO, TemporalValues.NIFI)))
                .isEqualTo(sample.rows());
    }

    @Test
    void writersOfOtherKindsGetNoJavaText() {
        Sample sample = Sample.of(Types.ListType.ofOptional(1, Types.DateType.get()), Batches.row(1, null));
        RecordSetWriterFactory xml = enabled(
                new XMLRecordSetWriter(),
                "root_tag_name",
                "rows",
                "record_tag_name",
                "row",
                "Date Format",
                "yyyy-MM-dd");
        RecordSetWriterFactory text = enabled(new FreeFormTextRecordSetWriter(), "Text", "${c}");

        assertThat(written(sample, xml, TemporalValues.NIFI)).asString().contains("<row><c>1970-01-02</c>");
        assertThat(written(sample, text, TemporalValues.NIFI)).asString().isEqualTo("[\"1970-01-02\",null]\n");
    }

    @Test
    void nanInJsonNamesTheColumnAndTheWayOut() {
        Types.StructType point = Types.StructType.of(Types.NestedField.optional(1, "x", Types.FloatType.get()));
        Type nested = Types.MapType.ofOptional(2, 3, Types.StringType.get(), Types.ListType.ofOptional(4, point));
        assertThatThrownBy(() -> json(Sample.of(Types.DoubleType.get(), 1.0, Double.NaN), JSON))
                .isInstanceOf(IcebergReadException.class)
                .hasMessageContainingAll("Column 'c' holds NaN", "Allow Scientific Notation", "json-lines");
        assertThatThrownBy(() ->
                        json(Sample.of(nested, Map.of("k", Batches.row(null, List.of(Float.NEGATIVE_INFINITY)))), JSON))
                .hasMessageContaining("Column 'c.x' holds -Infinity");
    }

    @Test
    void theWritersOwnSchemaRules() throws IOException {
        String[] settings = {"schema-access-strategy", "schema-text-property", "schema-text", """
            {"type":"record","name":"r","fields":[{"name":"n","aliases":["c"],"type":"int"},{"name":"d","type":"string","default":"x"}]}"""};
        RecordSetWriterFactory json = enabled(new JsonRecordSetWriter(), settings);
        RecordSetWriterFactory avro = enabled(new AvroRecordSetWriter(), settings);

        assertThat(written(Sample.of(Types.StringType.get(), "7"), json, TemporalValues.NIFI))
                .asString()
                .isEqualTo("[{\"n\":7,\"d\":\"x\"}]");
        assertThatThrownBy(() -> json(Sample.of(Types.StringType.get(), "seven"), json))
                .hasMessageContainingAll("Column 'n'", "INT", "inherit");
        assertThatThrownBy(() -> written(Sample.of(Types.StringType.get(), (Object) null), avro, TemporalValues.NIFI))
                .hasMessageContaining("Column 'n' holds a NULL");
    }

    @Test
    void aSchemaThatCannotBeFoundIsAFaultOfTheConfiguration() {
        RecordSetWriterFactory json =
                enabled(new JsonRecordSetWriter(), "schema-access-strategy", "schema-text-property");
        assertThatThrownBy(() -> json(Sample.of(Types.IntegerType.get(), 1), json))
                .isInstanceOfSatisfying(
                        IcebergReadException.class,
                        failure -> assertThat(failure.kind()).isEqualTo(ErrorKind.CONFIGURATION));
    }

    @Test
    void rowsArePulledUnderOurClassLoaderAndTheirFailureComesThroughUnchanged() {
        Sample sample = Sample.of(Types.IntegerType.get(), 1);
        IcebergReadException failure = IcebergReadException.data("A file is missing");
        List<ClassLoader> seen = new ArrayList<>();
        Source<Batch> rows = sample.batches(1).map(batch -> {
            seen.add(Thread.currentThread().getContextClassLoader());
            throw failure;
        });
        ClassLoader ours = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(new ClassLoader(ours) {});
        try {
            assertThatThrownBy(() -> Sample.write(writer(sample, JSON, TemporalValues.NIFI), rows))
                    .isSameAs(failure);
            assertThat(Thread.currentThread().getContextClassLoader()).isNotSameAs(ours);
        } finally {
            Thread.currentThread().setContextClassLoader(ours);
        }
        assertThat(seen).containsExactly(RecordRowWriter.class.getClassLoader());
    }

    @Test
    void theStreamStaysOpenAndItsFailureIsNotBlamedOnTheWriter() throws IOException {
        Sample sample = Sample.of(Types.IntegerType.get(), 1);
        IOException full = new IOException("No space left");
        OutputStream failing = new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                throw full;
            }
        };
        OutputStream open = new ByteArrayOutputStream() {
            @Override
            public void close() {
                throw new AssertionError("The stream was closed");
            }
        };
        RowWriter writer = writer(sample, JSON, TemporalValues.NIFI);
        assertThatThrownBy(() -> writer.write(sample.batches(1), failing)).isSameAs(full);
        assertThat(writer.write(sample.batches(1), open)).containsEntry("mime.type", "application/json");
    }

    private static RecordSetWriterFactory enabled(RecordSetWriterFactory factory, String... settings) {
        return new Services().enable(factory, Services.with(Map.of(), settings));
    }

    private static List<String> json(Sample sample, RecordSetWriterFactory factory) throws IOException {
        return new ObjectMapper()
                .readTree(written(sample, factory, TemporalValues.NIFI))
                .findValuesAsText("c");
    }

    private static List<String> csv(Sample sample, RecordSetWriterFactory factory) {
        return new String(written(sample, factory, TemporalValues.NIFI), StandardCharsets.UTF_8)
                .lines()
                .skip(1)
                .toList();
    }

    private static List<Object> avro(Sample sample) throws IOException {
        return ReadBack.avro(sample.type(), written(sample, AVRO, TemporalValues.NIFI)).stream()
                .map(List::getFirst)
                .toList();
    }

    private static byte[] written(Sample sample, RecordSetWriterFactory factory, TemporalValues temporalValues) {
        return sample.writtenBy(writer(sample, factory, temporalValues));
    }

    private static RowWriter writer(Sample sample, RecordSetWriterFactory factory, TemporalValues temporalValues) {
        return new RecordRowWriter(
                sample.type(), factory, temporalValues, Map.of(), new MockComponentLog("writer", factory));
    }
}
