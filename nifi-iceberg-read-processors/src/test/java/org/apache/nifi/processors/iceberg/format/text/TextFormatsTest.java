package org.apache.nifi.processors.iceberg.format.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.variants.ShreddedObject;
import org.apache.iceberg.variants.ValueArray;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.Variants;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.format.Formats;
import org.apache.nifi.processors.iceberg.format.encode.FieldNames;
import org.apache.nifi.processors.iceberg.format.encode.OutputBuffer;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.ReadBack;
import org.apache.nifi.processors.iceberg.testing.Sample;
import org.apache.nifi.processors.iceberg.testing.TestResources;
import org.apache.nifi.processors.iceberg.work.Source;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TextFormatsTest {
    @AutoClose
    private static final Resources RESOURCES = TestResources.of(1);

    private final Random random = new Random(1);

    @Test
    void numbersAreWrittenAsJavaWritesThem() {
        for (int round = 0; round < 50_000; round++) {
            long number = random.nextLong() >> random.nextInt(64);
            int scale = random.nextInt(20);
            double fraction = number / Math.pow(10, random.nextInt(9));
            assertThat(text(out -> NumberText.integer(number, out))).isEqualTo(Long.toString(number));
            assertThat(text(out -> NumberText.decimal(number, scale, out)))
                    .isEqualTo(BigDecimal.valueOf(number, scale).toPlainString());
            assertThat(text(out -> NumberText.shortest(fraction, out))).isEqualTo(Double.toString(fraction));
        }
    }

    @Test
    void datesAreWrittenAsJavaWritesThem() {
        LongStream fourCenturies = LongStream.range(-73_100, 73_100);
        LongStream edges =
                LongStream.concat(LongStream.range(-719_600, -719_100), LongStream.range(2_932_800, 2_933_000));
        assertThat(LongStream.concat(LongStream.concat(fourCenturies, edges), random.longs(20_000, -719_600, 2_933_000))
                        .filter(day -> !text(out -> IsoText.date(day, out))
                                .equals(LocalDate.ofEpochDay(day).toString())))
                .isEmpty();
    }

    @Test
    void bytesThatAreNotUtf8BecomeWhatJavaMakesOfThem() throws IOException {
        byte[] awkward = HexFormat.of().parseHex("00222c5c41808f909fa0bfc0c1c2dfe0e1edeff0f4f5ff");
        Object[] values = Stream.generate(() -> {
                    byte[] bytes = new byte[random.nextInt(6)];
                    IntStream.range(0, bytes.length)
                            .forEach(index -> bytes[index] = awkward[random.nextInt(awkward.length)]);
                    return bytes;
                })
                .limit(20_000)
                .toArray();
        BytesVector binary = (BytesVector) Sample.of(Types.BinaryType.get(), values)
                .batches(values.length)
                .next()
                .column(0);
        int[] starts = IntStream.range(0, values.length).map(binary::start).toArray();
        int[] ends = IntStream.range(0, values.length).map(binary::end).toArray();
        Types.StructType type = Sample.of(Types.StringType.get()).type();
        Vector strings = new BytesVector(Types.StringType.get(), values.length, null, binary.data(), starts, ends);
        Batch batch = new Batch(type, List.of(strings), values.length);

        byte[] json = Sample.write(Formats.jsonLines(type, RESOURCES), Source.of(List.of(batch)));
        byte[] csv = Sample.write(Formats.csv(type, false, RESOURCES), Source.of(List.of(batch)));

        assertThat(ReadBack.json(type, json)).isEqualTo(Batches.rows(batch));
        assertThat(ReadBack.csv(type, csv)).isEqualTo(Batches.rows(batch));
        assertThat(new String(json, StandardCharsets.UTF_8).getBytes(StandardCharsets.UTF_8))
                .isEqualTo(json);
        assertThat(new String(csv, StandardCharsets.UTF_8).getBytes(StandardCharsets.UTF_8))
                .isEqualTo(csv);
    }

    @Test
    void jsonIsExactAtTheExtremes() {
        assertThat(json(Types.DoubleType.get(), -0.0, Double.NaN, Double.NEGATIVE_INFINITY, 2e23, 0.1, null))
                .containsExactly("-0.0", "\"NaN\"", "\"-Infinity\"", "2.0E23", "0.1", "null");
        assertThat(json(Types.FloatType.get(), 0.1f, Float.POSITIVE_INFINITY)).containsExactly("0.1", "\"Infinity\"");
        assertThat(json(Types.LongType.get(), Long.MIN_VALUE)).containsExactly("-9223372036854775808");
        assertThat(json(Types.DecimalType.of(38, 10), new BigDecimal("0E-10"), new BigDecimal("-1E+27").setScale(10)))
                .containsExactly("0.0000000000", "-1000000000000000000000000000.0000000000");
        assertThat(json(Types.DateType.get(), LocalDate.of(10_000, 1, 1), LocalDate.of(-1, 12, 31)))
                .containsExactly("\"+10000-01-01\"", "\"-0001-12-31\"");
        assertThat(json(Types.TimeType.get(), 0L)).containsExactly("\"00:00:00.000000\"");
        assertThat(json(Types.TimestampType.withZone(), -1L)).containsExactly("\"1969-12-31T23:59:59.999999+00:00\"");
        assertThat(json(Types.TimestampNanoType.withoutZone(), Long.MIN_VALUE))
                .containsExactly("\"1677-09-21T00:12:43.145224192\"");
        assertThat(json(Types.UnknownType.get(), (Object) null)).containsExactly("null");
        assertThat(json(Types.GeometryType.crs84(), ByteBuffer.wrap(new byte[] {1, 2})))
                .containsExactly("\"AQI=\"");
        assertThat(json(
                        Types.MapType.ofOptional(1, 2, Types.IntegerType.get(), Types.StringType.get()),
                        Map.of(1, "a")))
                .containsExactly("[{\"key\":1,\"value\":\"a\"}]");
        assertThat(json(
                        Types.MapType.ofOptional(1, 2, Types.StringType.get(), Types.IntegerType.get()),
                        Map.of("a", 1)))
                .containsExactly("{\"a\":1}");
        assertThatThrownBy(() -> json(Types.TimeType.get(), -1L)).hasMessageContaining("outside the day");
    }

    @Test
    void aVariantIsItsJsonValue() {
        VariantMetadata metadata = Variants.metadata("a\"", "b");
        ValueArray array = Variants.array();
        Stream.of(
                        Variants.ofNull(),
                        Variants.of(true),
                        Variants.of((byte) -1),
                        Variants.of(0.1f),
                        Variants.of(Double.NaN),
                        Variants.of(new BigDecimal("0.00000010")),
                        Variants.ofDate(1),
                        Variants.ofTime(1),
                        Variants.ofTimestamptz(1),
                        Variants.ofTimestampntzNanos(1),
                        Variants.ofUUID(new UUID(0, 1)),
                        Variants.of(ByteBuffer.wrap(new byte[] {1})))
                .forEach(array::add);
        ShreddedObject object = Variants.object(metadata);
        object.put("a\"", Variants.of("x\n"));
        object.put("b", array);

        assertThat(json(Types.VariantType.get(), Variant.of(metadata, object))).containsExactly("""
                        {"a\\"":"x\\n","b":[null,true,-1,0.1,"NaN",0.00000010,"1970-01-02","00:00:00.000001",\
                        "1970-01-01T00:00:00.000001+00:00","1970-01-01T00:00:00.000000001",\
                        "00000000-0000-0000-0000-000000000001","AQ=="]}""");
    }

    @Test
    void csvTellsNullFromEmptyAndCanNeutraliseFormulas() {
        Types.StructType type = Types.StructType.of(
                Types.NestedField.optional(1, "=name", Types.StringType.get()),
                Types.NestedField.optional(2, "n", Types.IntegerType.get()));
        Sample sample = new Sample(
                "formulas",
                type,
                List.of(
                        Batches.row(null, -1),
                        Batches.row("", null),
                        Batches.row("=A1,\"x\"", 2),
                        Batches.row("@a", 3),
                        Batches.row("a=b", 4)));

        assertThat(sample.writtenBy(Formats.csv(type, false, RESOURCES)))
                .asString(StandardCharsets.UTF_8)
                .isEqualTo("=name,n\r\n,-1\r\n\"\",\r\n\"=A1,\"\"x\"\"\",2\r\n@a,3\r\na=b,4\r\n");
        assertThat(sample.writtenBy(Formats.csv(type, true, RESOURCES)))
                .asString(StandardCharsets.UTF_8)
                .isEqualTo("'=name,n\r\n,-1\r\n\"\",\r\n\"'=A1,\"\"x\"\"\",2\r\n'@a,3\r\na=b,4\r\n");
    }

    @Test
    void aNameThatCanStayDoesAndNoTwoCollide() {
        List<Types.NestedField> fields = new ArrayList<>();
        for (String name : List.of("a.b", "a_b", "a b", "x", "x", "x_2", "1st", "", "città")) {
            fields.add(Types.NestedField.optional(fields.size(), name, Types.IntegerType.get()));
        }
        Types.StructType type = Types.StructType.of(fields);
        assertThat(FieldNames.unique(type)).containsExactly("a.b", "a_b", "a b", "x", "x_3", "x_2", "1st", "", "città");
        assertThat(FieldNames.forAvro(type))
                .containsExactly("a_b_2", "a_b", "a_b_3", "x", "x_3", "x_2", "_1st", "_", "città");
    }

    private static List<String> json(Type type, Object... values) {
        Sample sample = Sample.of(type, values);
        return new String(sample.writtenBy(Formats.jsonLines(sample.type(), RESOURCES)), StandardCharsets.UTF_8)
                .lines()
                .map(line -> line.replaceFirst("^\\{\"c\":(.*)}$", "$1"))
                .toList();
    }

    private static String text(Consumer<OutputBuffer> writer) {
        OutputBuffer out = new OutputBuffer(0);
        writer.accept(out);
        return new String(out.toArray(), StandardCharsets.UTF_8);
    }
}
