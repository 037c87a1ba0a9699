package org.apache.nifi.processors.iceberg.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.format.encode.RowWriter;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.ReadBack;
import org.apache.nifi.processors.iceberg.testing.Sample;
import org.apache.nifi.processors.iceberg.testing.TestResources;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

class RoundTripTest {
    @AutoClose
    private static final Resources RESOURCES = TestResources.of(3);

    @TempDir
    Path folder;

    @TestFactory
    Stream<DynamicTest> randomRows() {
        return DynamicTest.stream(Sample.random(), Sample::name, this::comesBackFromEveryFormat);
    }

    @TestFactory
    Stream<DynamicTest> corpusRows() {
        return DynamicTest.stream(Sample.corpus(), Sample::name, this::comesBackFromEveryFormat);
    }

    @Test
    void noRowsMakeAValidFile() throws IOException {
        comesBackFromEveryFormat(Sample.random(1, 0));
    }

    @Test
    void aBatchLargerThanABlockKeepsItsOrder() throws IOException {
        Sample sample = Sample.of(
                Types.StringType.get(),
                IntStream.range(0, 50)
                        .mapToObj(row -> (row + "x").repeat(50_000))
                        .toArray());
        byte[] json = Sample.write(Formats.jsonLines(sample.type(), RESOURCES), sample.batches(50));
        assertThat(ReadBack.json(sample.type(), json)).isEqualTo(sample.rows());
    }

    @Test
    void dictionariesGiveTheSameValues() throws IOException {
        Sample entries = Sample.of(Types.StringType.get(), "", "a,\"b\"", "東京", "unused");
        Sample others = Sample.of(Types.StringType.get(), "東京", "x", "y", "z");
        List<Batch> batches = new ArrayList<>();
        for (Sample source : List.of(entries, entries, others)) {
            BytesVector dictionary = (BytesVector) source.batches(4).next().column(0);
            boolean[] nulls = new boolean[40];
            nulls[5] = true;
            int[] codes = IntStream.range(0, 40).map(row -> row % 3).toArray();
            batches.add(new Batch(
                    source.type(), List.of(new BytesVector(dictionary.type(), 40, nulls, dictionary, codes)), 40));
        }
        comesBack(entries.type(), () -> Source.of(batches), Batches.rows(Source.of(batches)));
    }

    @TestFactory
    Stream<DynamicTest> randomRowsThatPointIntoDictionaries() {
        Stream<Sample> samples = IntStream.range(0, 12).mapToObj(seed -> Sample.random(seed, 9));
        return DynamicTest.stream(samples, Sample::name, sample -> {
            Random random = new Random(sample.name().hashCode());
            Batch source = Batches.of(sample.type(), sample.rows());
            List<Batch> batches = Stream.of(3, 300, 40)
                    .map(size -> random.ints(size, 0, source.size()).toArray())
                    .map(rows -> new Batch(
                            source.type(),
                            source.columns().stream()
                                    .map(column -> pointingInto(column, rows))
                                    .toList(),
                            rows.length))
                    .toList();
            comesBack(sample.type(), () -> Source.of(batches), Batches.rows(Source.of(batches)));
        });
    }

    private static Vector pointingInto(Vector column, int[] rows) {
        return column instanceof LongVector || column instanceof DoubleVector || column instanceof BytesVector
                ? Vector.coded(column.type(), rows.length, column.takeNulls(rows, rows.length), column, rows)
                : column.take(rows, rows.length);
    }

    @Test
    void anEntryThatNoRowUsesMayBeInvalid() throws IOException {
        Sample times = Sample.of(Types.TimeType.get(), 5L, -1L);
        Vector used = pointingInto(times.batches(2).next().column(0), new int[40]);
        List<Batch> batches = List.of(new Batch(times.type(), List.of(used), 40));
        comesBack(times.type(), () -> Source.of(batches), Collections.nCopies(40, List.of(5L)));
    }

    @Test
    void rowsOfVeryDifferentLengthsKeepTheirBytes() throws IOException {
        Random random = new Random(4);
        Types.StructType type = Types.StructType.of(
                Types.NestedField.optional(1, "first", Types.StringType.get()),
                Types.NestedField.optional(2, "number", Types.DoubleType.get()),
                Types.NestedField.optional(3, "last", Types.StringType.get()));
        Supplier<String> text = () -> List.of("x", "\"", "\u0001", "東")
                .get(random.nextInt(4))
                .repeat(random.nextInt(random.nextInt(50) == 0 ? 1 << random.nextInt(16) : 12));
        List<List<Object>> rows = Stream.generate(() -> Batches.row(text.get(), random.nextInt(99) / 2.0, text.get()))
                .limit(5000)
                .toList();
        comesBack(type, () -> new Sample("skewed", type, rows).batches(2000), rows);
    }

    @Test
    void parquetLeavesItsDictionariesWhenTheyOutgrowTheirUse() throws IOException {
        Types.StructType type = Types.StructType.of(
                Types.NestedField.optional(1, "number", Types.LongType.get()),
                Types.NestedField.optional(2, "text", Types.StringType.get()));
        List<List<Object>> rows = LongStream.range(0, 60_000)
                .map(row -> row < 20_000 ? row % 700 : row)
                .mapToObj(value -> Batches.row(value, value % 11 == 0 ? null : "v" + value))
                .toList();
        Sample sample = new Sample("growing", type, rows);
        Path file = Files.write(folder.resolve("out"), sample.writtenBy(Formats.parquet(type, RESOURCES)));
        assertThat(ReadBack.parquet(type, file)).isEqualTo(rows);
    }

    @Test
    void theCallerKeepsItsSourceAndItsFailure() {
        IcebergReadException failure = IcebergReadException.data("A file is missing");
        Sample sample = Sample.random(1, 20);
        for (RowWriter writer : writers(sample.type(), Cancellation.NEVER)) {
            Source<Batch> batches = sample.batches(5);
            Source<Batch> failing = new Source<>() {
                @Override
                public Batch next() {
                    return Optional.ofNullable(batches.next()).orElseThrow(() -> failure);
                }

                @Override
                public void close() {
                    throw new AssertionError("The writer closed the source");
                }
            };
            assertThatThrownBy(() -> Sample.write(writer, failing))
                    .isSameAs(failure)
                    .hasNoSuppressedExceptions();
        }
    }

    @Test
    void aStopEndsTheWriting() {
        Sample sample = Sample.random(1, 20);
        Cancellation stopped = () -> {
            throw new CancellationException();
        };
        for (RowWriter writer : writers(sample.type(), stopped)) {
            assertThatThrownBy(() -> sample.writtenBy(writer)).isInstanceOf(CancellationException.class);
        }
    }

    @Test
    void aValueThatBreaksItsTypeIsRefusedByName() {
        Types.StructType required = Types.StructType.of(Types.NestedField.required(1, "c", Types.IntegerType.get()));
        Sample missing = new Sample("NULL", required, List.of(Batches.row((Object) null)));
        Sample tooLong = Sample.of(Types.FixedType.ofLength(1), ByteBuffer.allocate(2));
        for (Sample sample : List.of(missing, tooLong)) {
            assertThatThrownBy(() -> sample.writtenBy(Formats.avro(sample.type(), RESOURCES)))
                    .hasMessageContaining("'c'");
        }
        Sample overflow = Sample.of(Types.DecimalType.of(9, 0), new BigDecimal("5000000000"));
        Sample wideOverflow = Sample.of(Types.DecimalType.of(19, 0), BigDecimal.TEN.pow(30));
        for (Sample sample : List.of(missing, tooLong, overflow, wideOverflow)) {
            assertThatThrownBy(() -> sample.writtenBy(Formats.parquet(sample.type(), RESOURCES)))
                    .hasMessageContaining("'c'");
        }
        assertThatThrownBy(
                        () -> Formats.parquet(Sample.of(Types.StructType.of()).type(), RESOURCES))
                .hasMessageContaining("'c', which has no fields");
    }

    private static List<RowWriter> writers(Types.StructType type, Cancellation cancellation) {
        return List.of(
                Formats.jsonLines(type, TestResources.of(3, cancellation)),
                Formats.csv(type, false, TestResources.of(3, cancellation)),
                Formats.avro(type, TestResources.of(3, cancellation)),
                Formats.parquet(type, TestResources.of(3, cancellation)));
    }

    private void comesBackFromEveryFormat(Sample sample) throws IOException {
        comesBack(sample.type(), () -> sample.batches(17), sample.rows());
    }

    private void comesBack(Types.StructType type, Supplier<Source<Batch>> batches, List<List<Object>> rows)
            throws IOException {
        List<byte[]> files = writers(type, Cancellation.NEVER).stream()
                .map(writer -> Sample.write(writer, batches.get()))
                .toList();
        assertThat(ReadBack.json(type, files.get(0))).as("JSON Lines").isEqualTo(rows);
        assertThat(ReadBack.csv(type, files.get(1))).as("CSV").isEqualTo(rows);
        assertThat(ReadBack.avro(type, files.get(2))).as("Avro").isEqualTo(rows);
        assertThat(ReadBack.parquet(type, Files.write(folder.resolve("out"), files.get(3))))
                .as("Parquet")
                .isEqualTo(rows);
    }
}
