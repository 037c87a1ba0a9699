package org.apache.nifi.processors.iceberg.plan.scan;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.filter.ValueRange;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PruningTest {
    @TempDir
    Path folder;

    private Table create(Type type, UnaryOperator<PartitionSpec.Builder> partitioning, String version) {
        Schema schema = new Schema(
                Types.NestedField.optional(1, "x", type),
                Types.NestedField.optional(2, "other", Types.IntegerType.get()));
        return new Warehouse(folder)
                .create(
                        "t",
                        schema,
                        partitioning.apply(PartitionSpec.builderFor(schema)).build(),
                        Map.of("format-version", version));
    }

    private static List<String> kept(Table table, Expression condition) {
        return ListedFiles.locations(ListedFiles.planned(PinnedTable.current(table), condition));
    }

    static Stream<Arguments> columns() {
        List<Object> texts =
                List.of("", "a", "a😀", "a😀b", "😀😀😀", "\uFFFF", "z".repeat(20) + "a", "z".repeat(20) + "b");
        List<Object> doubles = List.of(Double.NaN, -1.0, 2.0, Double.POSITIVE_INFINITY);
        List<Object> uuids = List.of(new UUID(0, 1), new UUID(1L << 62, 0), new UUID(-1, -1));
        return Stream.of(
                column(
                        Types.IntegerType.get(),
                        spec -> spec.truncate("x", 10),
                        List.of(Integer.MIN_VALUE, Integer.MIN_VALUE + 9, -1, 0, 15, Integer.MAX_VALUE)),
                column(
                        Types.LongType.get(),
                        spec -> spec.truncate("x", 7),
                        List.of(Long.MIN_VALUE, (long) Integer.MIN_VALUE, 0L, 7L, Long.MAX_VALUE)),
                column(Types.StringType.get(), spec -> spec.truncate("x", 3), texts),
                column(Types.StringType.get(), spec -> spec, texts),
                column(Types.DoubleType.get(), spec -> spec, doubles),
                column(Types.DoubleType.get(), spec -> spec.identity("x"), doubles),
                column(Types.UUIDType.get(), spec -> spec.bucket("x", 64), uuids));
    }

    private static Arguments column(Type type, UnaryOperator<PartitionSpec.Builder> partitioning, List<Object> values) {
        return Arguments.of(type, partitioning, values);
    }

    @ParameterizedTest
    @MethodSource("columns")
    void keepsEveryFileWithAMatchingRow(
            Type type, UnaryOperator<PartitionSpec.Builder> partitioning, List<Object> values) {
        Table table = create(type, partitioning, "2");
        TableWriter writer = new TableWriter(table);
        Map<String, Record> rowByFile = new HashMap<>();
        for (Object value : values) {
            rowByFile.put(writer.append(writer.row(value)).getFirst().location(), writer.row(value));
        }
        List<Expression> conditions = new ArrayList<>(List.of(Expressions.notNull("x")));
        for (Object value :
                values.stream().filter(value -> !value.equals(Double.NaN)).toList()) {
            conditions.addAll(List.of(
                    Expressions.equal("x", value),
                    Expressions.notEqual("x", value),
                    Expressions.lessThan("x", value),
                    Expressions.not(Expressions.lessThan("x", value)),
                    Expressions.greaterThan("x", value)));
            if (value instanceof String prefix) {
                conditions.addAll(List.of(Expressions.startsWith("x", prefix), Expressions.notStartsWith("x", prefix)));
            }
        }

        Set<Integer> sizes = new HashSet<>();
        for (Expression condition : conditions) {
            Evaluator exact = new Evaluator(table.schema().asStruct(), condition);
            List<String> kept = kept(table, condition);
            assertThat(kept)
                    .as("%s", condition)
                    .containsAll(rowByFile.keySet().stream()
                            .filter(file -> exact.eval(rowByFile.get(file)))
                            .toList());
            sizes.add(kept.size());
        }
        assertThat(Collections.min(sizes)).isLessThanOrEqualTo(2);
    }

    private static void appendWithBounds(Table table, ByteBuffer lower, ByteBuffer upper) {
        Metrics metrics =
                new Metrics(10L, null, Map.of(1, 10L), Map.of(1, 0L), null, Map.of(1, lower), Map.of(1, upper));
        ListedFiles.append(
                table, List.of(ListedFiles.file(table, "f").withMetrics(metrics).build()));
    }

    @Test
    void uuidBoundsInUnsignedOrderLoseNoRow() {
        Table table = create(Types.UUIDType.get(), spec -> spec, "2");
        appendWithBounds(
                table,
                Conversions.toByteBuffer(Types.UUIDType.get(), new UUID(0, 1)),
                Conversions.toByteBuffer(Types.UUIDType.get(), new UUID(-1, -1)));

        assertThat(kept(table, Expressions.equal("x", new UUID(1L << 62, 0)))).hasSize(1);
    }

    @Test
    void aBoundThatIsCutWithinACharacterProvesNothing() {
        Table table = create(Types.StringType.get(), spec -> spec, "2");
        appendWithBounds(table, ByteBuffer.wrap(new byte[] {(byte) 0xE6, (byte) 0x9D}), ByteBuffer.wrap(new byte[] {
            (byte) 0xE6, (byte) 0x9E
        }));

        assertThat(kept(table, Expressions.equal("x", "東"))).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"timestamp", "timestamp_ns"})
    void boundsFromWhenATimestampWasADateLoseNoRow(String typeName) {
        Type type = Types.fromPrimitiveString(typeName);
        Table table = create(type, spec -> spec, "3");
        ByteBuffer day = Conversions.toByteBuffer(Types.DateType.get(), 20_000);
        appendWithBounds(table, day, day);

        assertThat(kept(table, Expressions.equal("x", "2024-10-04T00:00:00"))).hasSize(1);
        assertThat(kept(table, Expressions.greaterThan("x", "2024-01-01T00:00:00")))
                .hasSize(1);
        assertThat(ValueRange.of(type, day, day)).isNull();
    }

    @Test
    void aListOfNanosecondTimestampsFindsItsIdentityPartitions() {
        Table table = create(Types.TimestampNanoType.withoutZone(), spec -> spec.identity("x"), "3");
        long recent = 1_700_000_000_000_000_001L;
        for (long nanos : List.of(1L, 2L, 1000L, recent)) {
            PartitionData partition = new PartitionData(table.spec().partitionType());
            partition.set(0, nanos);
            ListedFiles.append(
                    table,
                    List.of(ListedFiles.file(table, "f" + nanos)
                            .withPartition(partition)
                            .build()));
        }

        assertThat(kept(table, Expressions.in("x", List.of(Expressions.nanos(1), Expressions.nanos(2)))))
                .containsExactlyInAnyOrder("/data/f1.parquet", "/data/f2.parquet");
        assertThat(kept(table, Expressions.in("x", List.of(Expressions.nanos(1), Expressions.nanos(recent)))))
                .containsExactlyInAnyOrder("/data/f1.parquet", "/data/f" + recent + ".parquet");
    }

    @Test
    void olderFilesMatchAnInitialDefault() {
        Table table = create(Types.IntegerType.get(), spec -> spec, "3");
        TableWriter writer = new TableWriter(table);
        DataFile older = writer.append(writer.row(1)).getFirst();
        table.updateSchema()
                .addColumn("country", Types.StringType.get(), null, Literal.of("US"))
                .commit();
        table.updateSpec().addField("country").commit();
        writer.append(writer.row(2, null, "FR"));

        assertThat(kept(table, Expressions.equal("country", "US"))).containsExactly(older.location());
    }

    @Test
    void aFieldOfANullStructInOrcIsNull() {
        Table table = create(
                Types.StructType.of(Types.NestedField.optional(3, "y", Types.IntegerType.get())), spec -> spec, "2");
        TableWriter writer = new TableWriter(table, FileFormat.ORC);
        writer.append(
                writer.row(TableWriter.record(table.schema().findType("x").asStructType(), 1), 1), writer.row(null, 2));

        assertThat(kept(table, Expressions.isNull("x.y"))).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "2"})
    void thePinnedSchemaNamesTheColumnsEvenAfterTheirSourceIsDropped(String version) {
        Table table = create(Types.IntegerType.get(), spec -> spec.identity("x"), version);
        TableWriter writer = new TableWriter(table, FileFormat.AVRO);
        DataFile wanted = writer.append(writer.row(1, 2)).getFirst();
        writer.append(writer.row(2, 1));
        Snapshot snapshot = table.currentSnapshot();
        Schema schema = table.schema();

        table.updateSchema().renameColumn("x", "y").commit();
        assertThat(kept(table, Expressions.equal("y", 1))).containsExactly(wanted.location());
        assertThat(ListedFiles.locations(
                        ListedFiles.planned(new PinnedTable(table, snapshot, schema), Expressions.equal("x", 1))))
                .containsExactly(wanted.location());

        table.updateSpec().removeField("x").commit();
        table.updateSchema().deleteColumn("y").commit();
        assertThat(kept(table, Expressions.equal("other", 1))).hasSize(2);
        assertThat(ListedFiles.locations(
                        ListedFiles.planned(new PinnedTable(table, snapshot, schema), Expressions.equal("x", 1))))
                .containsExactly(wanted.location());
    }
}
