package org.apache.nifi.processors.iceberg.plan.scan;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.split.ReadSpec;
import org.apache.nifi.processors.iceberg.split.RowKind;
import org.apache.nifi.processors.iceberg.testing.Steps;
import org.apache.nifi.processors.iceberg.testing.TestResources;
import org.apache.nifi.processors.iceberg.work.Sources;

/**
 * Times planning on 100,000 files with statistics for 16 columns, in 20 manifests. Its one argument is a folder. The
 * first run writes the manifests there; the data files do not exist.
 */
public final class PlanningBenchmark {
    private static final int COMMITS = 20;
    private static final int FILES = 100_000;
    private static final int COLUMNS = 16;
    private static final long FILE_BYTES = 16 << 20;

    private PlanningBenchmark() {}

    public static void main(String[] arguments) {
        Warehouse warehouse = new Warehouse(Path.of(arguments[0]));
        for (String name : List.of("plain", "vectors")) {
            TableIdentifier identifier = TableIdentifier.of(Warehouse.NAMESPACE, name);
            if (!warehouse.catalog().tableExists(identifier)) {
                write(warehouse, name);
                continue;
            }
            Table table = warehouse.catalog().loadTable(identifier);
            time(name + ", to warm up", table, Expressions.greaterThan("c1", -1), false);
            time(name + ", with a filter that keeps all", table, Expressions.greaterThan("c1", -1), false);
            time(name, table, Expressions.alwaysTrue(), false);
            time(name + ", stored and resolved", table, Expressions.alwaysTrue(), true);
        }
    }

    private static void time(String label, Table table, Expression pruning, boolean resolve) {
        ReadSpec spec = Steps.spec(Steps.whole(table), RowKind.INSERTED);
        SplitResolver resolver = new SplitResolver(MemoryBudget.shared());
        LongAdder files = new LongAdder();
        long start = System.nanoTime();
        try (ScanPlan plan = StepPlanner.plan(table, spec, pruning, Steps.SPLIT_BYTES, TestResources.of(1))) {
            Sources.forEach(
                    plan.splits(),
                    split -> files.add((resolve ? Steps.stored(table, spec, split, resolver) : split)
                            .slices()
                            .size()));
        }
        System.out.printf(
                "%s: %d files, %.1f microseconds each%n",
                label, files.sum(), (System.nanoTime() - start) / 1e3 / files.sum());
    }

    private static void write(Warehouse warehouse, String name) {
        Schema schema = new Schema(IntStream.rangeClosed(1, COLUMNS)
                .mapToObj(id -> Types.NestedField.optional(id, "c" + id, Types.LongType.get()))
                .toList());
        Table table = warehouse.create(name, schema, PartitionSpec.unpartitioned(), Map.of("format-version", "3"));
        for (int commit = 0; commit < COMMITS; commit++) {
            RowDelta delta = table.newRowDelta();
            if (table.currentSnapshot() != null) {
                delta.validateFromSnapshot(table.currentSnapshot().snapshotId());
            }
            for (int number = 0; number < FILES / COMMITS; number++) {
                String path = "s3://warehouse/sales/orders/data/00000-0-" + UUID.randomUUID() + "-00001.parquet";
                delta.addRows(ListedFiles.file(table, "")
                        .withPath(path)
                        .withFileSizeInBytes(FILE_BYTES)
                        .withMetrics(statistics(number))
                        .build());
                if (name.equals("vectors")) {
                    delta.addDeletes(FileMetadata.deleteFileBuilder(table.spec())
                            .ofPositionDeletes()
                            .withPath(path + ".puffin")
                            .withFileSizeInBytes(100)
                            .withRecordCount(1)
                            .withReferencedDataFile(path)
                            .withContentOffset(4)
                            .withContentSizeInBytes(40)
                            .build());
                }
            }
            delta.commit();
        }
    }

    private static Metrics statistics(long value) {
        Map<Integer, Long> counts = new HashMap<>();
        Map<Integer, Long> nulls = new HashMap<>();
        Map<Integer, ByteBuffer> bounds = new HashMap<>();
        for (int id = 1; id <= COLUMNS; id++) {
            counts.put(id, 1000L);
            nulls.put(id, 0L);
            bounds.put(id, Conversions.toByteBuffer(Types.LongType.get(), value));
        }
        return new Metrics(1000L, counts, counts, nulls, null, bounds, bounds);
    }
}
