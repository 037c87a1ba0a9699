package org.apache.nifi.processors.iceberg.sql.operator;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;

/**
 * Seeded tables, written once: {@code a} and {@code b} are small and full of NULLs, ties and edge values, and {@code big}
 * has more groups than one thread keeps.
 */
final class SampleTables {
    static final int BIG_ROWS = 120_000;

    private static final Types.StructType POINT = Types.StructType.of(
            Types.NestedField.optional(101, "p", Types.IntegerType.get()),
            Types.NestedField.optional(102, "q", Types.StringType.get()));
    private static final List<Long> LONGS = List.of(
            Long.MIN_VALUE,
            Long.MIN_VALUE + 1,
            Long.MIN_VALUE + 2,
            -1L,
            0L,
            1L,
            2L,
            1L << 32,
            1L << 53,
            Long.MAX_VALUE - 1,
            Long.MAX_VALUE);
    private static final List<Double> DOUBLES = List.of(
            Double.NaN,
            Double.NEGATIVE_INFINITY,
            -1.5,
            -Double.MIN_VALUE,
            -0.0,
            0.0,
            1.0,
            2.0,
            1e300,
            Double.POSITIVE_INFINITY);
    private static final List<String> WIDE = List.of(
            "-12345678901234567890123456.7890",
            "-922337203685477.5808",
            "-1.0000",
            "0.0000",
            "2.0000",
            "922337203685477.5807",
            "922337203685477.5808",
            "99999999999999999999999999.9999");
    private static final List<String> WORDS =
            List.of("", "a", "a\0", "ab", "b", "seven..", "eight...", "é", "\uFFFD", "😀", "東京");

    private final Warehouse warehouse;
    private final Random random = new Random(4);

    SampleTables(Path folder) {
        warehouse = new Warehouse(folder);
        small("a", 3, 70);
        small("b", 2, 30);
        big();
    }

    Warehouse warehouse() {
        return warehouse;
    }

    private void small(String name, int files, int rowsPerFile) {
        Table table = warehouse.create(
                name,
                columns(
                        "id", Types.IntegerType.get(),
                        "k", Types.IntegerType.get(),
                        "m", Types.LongType.get(),
                        "n", Types.LongType.get(),
                        "d", Types.DecimalType.of(12, 2),
                        "w", Types.DecimalType.of(38, 4),
                        "f", Types.DoubleType.get(),
                        "x", Types.DoubleType.get(),
                        "s", Types.StringType.get(),
                        "t", Types.StringType.get(),
                        "flag", Types.BooleanType.get(),
                        "dt", Types.DateType.get(),
                        "ts", Types.TimestampType.withoutZone(),
                        "u", Types.UUIDType.get(),
                        "bin", Types.BinaryType.get(),
                        "xs", Types.ListType.ofOptional(100, Types.IntegerType.get()),
                        "st", POINT));
        TableWriter writer = new TableWriter(table);
        for (int file = 0; file < files; file++) {
            // In the first file every wide decimal fits a long.
            List<String> wide = file == 0 ? WIDE.subList(1, 6) : WIDE;
            writer.append(IntStream.range(file * rowsPerFile, (file + 1) * rowsPerFile)
                    .mapToObj(
                            id -> smallRow(writer, table.schema().findType("st").asStructType(), id, wide))
                    .toList());
        }
    }

    private Record smallRow(TableWriter writer, Types.StructType point, int id, List<String> wide) {
        return writer.row(
                id,
                orNull(random.nextInt(6) - 1),
                orNull((long) random.nextInt(60)),
                orNull(pick(LONGS)),
                orNull(BigDecimal.valueOf(random.nextInt(40) * 25L - 300, 2)),
                orNull(new BigDecimal(pick(wide))),
                orNull(pick(DOUBLES)),
                orNull(random.nextInt(400) / 8.0 - 10),
                orNull(pick(WORDS)),
                orNull("a long prefix that all of them share " + pick(WORDS) + random.nextInt(4)),
                orNull(random.nextBoolean()),
                orNull(LocalDate.ofEpochDay(random.nextInt(20) - 10)),
                orNull(LocalDateTime.of(1969, 12, 31, 20, 0)
                        .plusHours(random.nextInt(9))
                        .plusNanos(1000L * random.nextInt(2))),
                orNull(new UUID(pick(LONGS), random.nextInt(2) - 1)),
                orNull(ByteBuffer.wrap(Arrays.copyOf(
                        new byte[] {(byte) (random.nextInt(4) * 85), 0}, random.nextInt(3)))),
                orNull(Stream.generate(() -> orNull(random.nextInt(3)))
                        .limit(random.nextInt(4))
                        .toList()),
                orNull(TableWriter.record(point, orNull(random.nextInt(2)), orNull(pick(WORDS.subList(0, 3))))));
    }

    private void big() {
        TableWriter writer = new TableWriter(warehouse.create(
                "big",
                columns(
                        "id", Types.IntegerType.get(),
                        "k", Types.IntegerType.get(),
                        "n", Types.LongType.get(),
                        "s", Types.StringType.get())));
        for (int from = 0; from < BIG_ROWS; from += BIG_ROWS / 4) {
            writer.append(IntStream.range(from, from + BIG_ROWS / 4)
                    .mapToObj(id -> writer.row(
                            id,
                            orNull(random.nextInt(1000)),
                            orNull(random.nextInt(50_000) * 1_000_003L),
                            orNull("customer " + random.nextInt(70_000))))
                    .toList());
        }
    }

    private static Schema columns(Object... namesAndTypes) {
        return new Schema(IntStream.range(0, namesAndTypes.length / 2)
                .mapToObj(column -> Types.NestedField.optional(
                        column + 1, (String) namesAndTypes[2 * column], (Type) namesAndTypes[2 * column + 1]))
                .toList());
    }

    private <T> T orNull(T value) {
        return random.nextInt(7) == 0 ? null : value;
    }

    private <T> T pick(List<T> values) {
        return values.get(random.nextInt(values.size()));
    }
}
