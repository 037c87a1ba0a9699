package org.apache.nifi.processors.iceberg.plan.delete;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.plan.scan.ScanPlan;
import org.apache.nifi.processors.iceberg.plan.scan.SnapshotPlanner;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.Steps;
import org.apache.nifi.processors.iceberg.testing.TestResources;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeleteIndexTest {
    private static final int TOP_LEVEL = 1;
    private static final int NESTED = 3;
    private static final Schema SCHEMA = new Schema(
            Types.NestedField.optional(TOP_LEVEL, "id", Types.IntegerType.get()),
            Types.NestedField.optional(
                    2, "s", Types.StructType.of(Types.NestedField.optional(NESTED, "id", Types.IntegerType.get()))));

    /** Ten values that are NULL or equal to this one. */
    private static Metrics metrics(int fieldId, int value, long nulls) {
        Map<Integer, ByteBuffer> bounds = Map.of(fieldId, Conversions.toByteBuffer(Types.IntegerType.get(), value));
        return new Metrics(10L, null, Map.of(fieldId, 10L), Map.of(fieldId, nulls), null, bounds, bounds);
    }

    @ParameterizedTest
    @CsvSource({
        "false, 0, 0, false",
        "false, 1, 0, false",
        "false, 0, 1, false",
        "false, 1, 1, true",
        "true, 0, 0, true"
    })
    void boundsThatAreApartExcludeAnEqualityDeleteUnlessNullsCanMeet(
            boolean nested, long dataNulls, long deletedNulls, boolean applies, @TempDir Path folder) {
        int key = nested ? NESTED : TOP_LEVEL;
        Table table = new Warehouse(folder).create("t", SCHEMA);
        table.newFastAppend()
                .appendFile(DataFiles.builder(table.spec())
                        .withPath("/data/rows.orc")
                        .withFileSizeInBytes(1000)
                        .withMetrics(metrics(key, 1, dataNulls))
                        .build())
                .commit();
        table.newRowDelta()
                .addDeletes(FileMetadata.deleteFileBuilder(table.spec())
                        .ofEqualityDeletes(key)
                        .withPath("/data/keys.orc")
                        .withFileSizeInBytes(1000)
                        .withMetrics(metrics(key, 2, deletedNulls))
                        .build())
                .commit();

        try (ScanPlan plan = SnapshotPlanner.plan(
                PinnedTable.current(table), Expressions.alwaysTrue(), Steps.SPLIT_BYTES, TestResources.of(1))) {
            assertThat(Batches.drain(plan.splits())
                            .getFirst()
                            .slices()
                            .getFirst()
                            .deletes())
                    .hasSize(applies ? 1 : 0);
        }
    }
}
