package org.apache.nifi.processors.iceberg.read;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.testing.Reads;
import org.apache.nifi.processors.iceberg.testing.TestFilter;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Reads back what was written. The property {@code read.tables} sets the number of tables. */
class RandomTableReadTest {
    @TempDir
    static Path folder;

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("read.tables", 24));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void bothReadersGiveTheRowsThatWerePutIn(long seed) {
        RandomStoredTable model = new RandomStoredTable(new Warehouse(folder), seed);
        Table table = model.table;
        Random random = model.data.random();
        List<FileSlice> slices = Reads.slices(table.newScan());
        Types.StructType all = table.schema().asStruct();
        assertSame(Reads.rows(table, slices, all, null), model.expected(all));

        Types.StructType columns = prune(all, random);
        Types.StructType input = Types.StructType.of(Stream.concat(
                        Stream.of(all.field("id")),
                        prune(all, random).fields().stream().filter(field -> field.fieldId() != 1))
                .toList());
        long lowest = random.nextInt(300);
        Predicate<List<Object>> condition = row -> (Long) row.getFirst() >= lowest
                && (Long) row.getFirst() / 150 % 3 != 1
                && ((Long) row.getFirst() + row.stream().filter(Objects::isNull).count()) % 4 != 0;
        List<List<Object>> inputs = model.expected(input);
        List<List<Object>> outputs = model.expected(columns);
        assertSame(
                Reads.rows(
                        table,
                        slices.stream().flatMap(slice -> cut(slice, random)).toList(),
                        columns,
                        new TestFilter(input, Expressions.greaterThanOrEqual("id", lowest), condition)),
                IntStream.range(0, inputs.size())
                        .filter(row -> condition.test(inputs.get(row)))
                        .mapToObj(outputs::get)
                        .toList());
    }

    private static void assertSame(List<List<Object>> actual, List<List<Object>> expected) {
        for (int row = 0; row < Math.min(actual.size(), expected.size()); row++) {
            assertThat(actual.get(row)).as("row %d", row).isEqualTo(expected.get(row));
        }
        assertThat(actual.size()).isEqualTo(expected.size());
    }

    private static Stream<FileSlice> cut(FileSlice whole, Random random) {
        long step = 1 + whole.length() / random.nextInt(1, 5);
        return LongStream.iterate(0, start -> start < whole.length(), start -> start + step)
                .mapToObj(start -> new FileSlice(whole.file(), start, step, whole.deletes()));
    }

    private static Types.StructType prune(Types.StructType struct, Random random) {
        List<Types.NestedField> fields = new ArrayList<>();
        for (Types.NestedField field : struct.fields()) {
            if (random.nextInt(3) > 0) {
                fields.add(Types.NestedField.from(field)
                        .ofType(prune(field.type(), random))
                        .build());
            }
        }
        Collections.shuffle(fields, random);
        return Types.StructType.of(fields);
    }

    private static Type prune(Type type, Random random) {
        return switch (type) {
            case Types.StructType struct -> prune(struct, random);
            case Types.ListType list -> Types.ListType.ofOptional(list.elementId(), prune(list.elementType(), random));
            case Types.MapType map ->
                Types.MapType.ofOptional(map.keyId(), map.valueId(), map.keyType(), prune(map.valueType(), random));
            default -> type;
        };
    }
}
