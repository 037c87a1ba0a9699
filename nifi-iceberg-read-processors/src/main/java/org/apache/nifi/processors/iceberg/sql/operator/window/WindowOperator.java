package org.apache.nifi.processors.iceberg.sql.operator.window;

import java.util.List;
import org.apache.calcite.rel.core.Window;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.key.RowSorter;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilters;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Operator;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RowBuffer;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RowSizes;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RunExpressions;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.TrackedParts;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;

/** Sorts its input for one OVER clause, and adds a column for each function. Partitions are computed side by side. */
public final class WindowOperator implements Operator {
    private static final int ROWS_PER_PART = 4 * Batch.PREFERRED_ROWS;

    private final Operator input;
    private final List<Type> types;
    private final WindowDefinition window;
    private final Execution run;

    private WindowOperator(Operator input, List<Type> types, WindowDefinition window, Execution run) {
        this.input = input;
        this.types = types;
        this.window = window;
        this.run = run;
    }

    public static Operator of(Window node, Operator input, RunExpressions expressions, Execution run) {
        List<Type> types = Vectors.types(RunExpressions.rowType(node));
        int width = node.getInput().getRowType().getFieldCount();
        Operator operator = input;
        for (Window.Group group : node.groups) {
            operator = new WindowOperator(
                    operator, types.subList(0, width), WindowDefinition.of(node, group, expressions, run), run);
            width += group.aggCalls.size();
        }
        return operator;
    }

    @Override
    public Source<Part> parts(List<KeyFilter> filters) {
        MemoryAccount memory = run.account("a window");
        // A filter on a partition key removes whole partitions.
        List<KeyFilter> onPartitions = KeyFilters.forInput(
                filters,
                column -> window.partitionKeys().stream().anyMatch(key -> key.column() == column) ? column : -1);
        Batch batch = RowBuffer.collect(input.parts(onPartitions), types, memory, run);
        int[] order = RowSorter.sort(batch, Vectors.join(window.partitionKeys(), window.orderKeys()), memory, run);
        RowSizes sizes = new RowSizes(batch.columns());
        int[] next = {0};
        Source<Part> parts = Sources.<Part>generate(() -> {
            int from = next[0];
            if (from == order.length) {
                return null;
            }
            int to = partitionEnd(batch, order, from + Math.min(ROWS_PER_PART, order.length - from) - 1);
            next[0] = to;
            return () -> {
                MemoryAccount own = memory.child();
                WindowRows rows =
                        new WindowRows(batch, order, from, to, window.partitionKeys(), window.orderKeys(), own, run);
                return Sources.whenClosed(compute(rows, sizes), own::close);
            };
        });
        return new TrackedParts(parts, memory, run);
    }

    private int partitionEnd(Batch batch, int[] order, int position) {
        int low = position + 1;
        int high = order.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (WindowRows.differ(batch, window.partitionKeys(), order[position], order[middle])) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    private Source<Batch> compute(WindowRows rows, RowSizes sizes) {
        Frames frames = new Frames(rows, window.start(), window.end(), window.exclusion());
        List<WindowFunction.Column> results = window.functions().stream()
                .map(function -> function.over(rows, frames))
                .toList();
        int[] next = {0};
        return Sources.generate(() -> {
            run.check();
            int from = next[0];
            int to = batchEnd(rows, sizes, results, from);
            next[0] = to;
            if (from == to) {
                return null;
            }
            List<Vector> columns = Vectors.take(rows.batch().columns(), rows.rows(from, to), to - from);
            results.forEach(result -> columns.add(result.values(from, to)));
            return Vectors.batch(columns, to - from);
        });
    }

    private static int batchEnd(WindowRows rows, RowSizes sizes, List<WindowFunction.Column> results, int from) {
        int position = from;
        long bytes = 0;
        while (position < rows.size() && position - from < Batch.PREFERRED_ROWS && bytes < RowSizes.BATCH_BYTES) {
            bytes += sizes.isLarge() ? sizes.of(rows.row(position)) : 0;
            for (WindowFunction.Column result : results) {
                bytes += result.bytesAt(position);
            }
            position++;
        }
        return position;
    }
}
