package org.apache.nifi.processors.iceberg.change;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.plan.scan.StepColumns;
import org.apache.nifi.processors.iceberg.read.SliceReader;
import org.apache.nifi.processors.iceberg.read.file.ReadCounters;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.split.ReadSpec;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.Steps;
import org.apache.nifi.processors.iceberg.testing.TestResources;
import org.apache.nifi.processors.iceberg.work.Source;

/** Reads steps as lists of rows, and works out what they should be. */
final class ChangeRows {
    static final long AMPLE_BYTES = 12 << 20;

    private ChangeRows() {}

    static List<List<Object>> read(Table table, ReadSpec spec) {
        return read(table, spec, StepColumns.schema(table, spec.step()).asStruct(), null, AMPLE_BYTES);
    }

    static List<List<Object>> read(
            Table table, ReadSpec spec, Types.StructType columns, RowFilter filter, long budget) {
        List<Split> splits = Steps.splits(
                table, spec, filter == null ? Expressions.alwaysTrue() : filter.pruning(), Steps.SPLIT_BYTES);
        try (Resources resources = TestResources.of(1);
                SliceReader slices = new SliceReader(
                        PinnedTable.current(table), table.io(), new ReadOptions(true, resources, new ReadCounters()))) {
            SplitReader reader = new SplitReader(table, spec, columns, filter, slices, TestResources.of(1), budget);
            return Batches.rows(Source.<Split>of(splits).flatMap(reader::open).map(batch -> {
                assertThat(batch.type()).isEqualTo(reader.outputType());
                return batch;
            }));
        }
    }

    /** The rows of one change type, without the change columns. */
    static List<List<Object>> only(String type, List<List<Object>> changes) {
        return changes.stream()
                .filter(row -> row.get(row.size() - 3).equals(type))
                .map(row -> row.subList(0, row.size() - 3))
                .toList();
    }

    /** Without the commit's id and time. */
    static List<List<Object>> typed(List<List<Object>> changes) {
        return changes.stream().map(row -> row.subList(0, row.size() - 2)).toList();
    }

    static List<List<Object>> minus(List<List<Object>> rows, List<List<Object>> others) {
        List<List<Object>> left = new ArrayList<>(rows);
        others.forEach(left::remove);
        return left;
    }

    static void assertDifference(
            List<List<Object>> changes, List<List<Object>> before, List<List<Object>> after, Object description) {
        assertThat(only("DELETE", changes))
                .as("deletes of %s", description)
                .containsExactlyInAnyOrderElementsOf(minus(before, after));
        assertThat(only("INSERT", changes))
                .as("inserts of %s", description)
                .containsExactlyInAnyOrderElementsOf(minus(after, before));
        assertThat(changes)
                .extracting(row -> (String) row.get(row.size() - 3))
                .isSubsetOf("DELETE", "INSERT")
                .isSorted();
    }

    /** {@code id < limit}, for a table whose first column is that id. */
    static RowFilter idBelow(Table table, long limit) {
        return new RowFilter() {
            @Override
            public Expression pruning() {
                return Expressions.lessThan("id", limit);
            }

            @Override
            public Types.StructType input() {
                return table.schema().select("id").asStruct();
            }

            @Override
            public int[] matches(Batch batch) {
                return IntStream.range(0, batch.size())
                        .filter(row -> (Long) batch.column(0).get(row) < limit)
                        .toArray();
            }
        };
    }
}
