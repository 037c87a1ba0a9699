package org.apache.nifi.processors.iceberg.sql.operator.window;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.core.Window;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.RowSizes;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.operator.key.OrderedLongs;
import org.apache.nifi.processors.iceberg.sql.operator.key.SortKey;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilters;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Operator;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RunExpressions;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.TrackedParts;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Workspace;
import org.apache.nifi.processors.iceberg.sql.operator.sort.SortedRows;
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

        // A filter on a partition key removes whole partitions.
        List<KeyFilter> onPartitions = KeyFilters.forInput(
                filters,
                column -> window.partitionKeys().stream().anyMatch(key -> key.column() == column) ? column : -1);
        Source<Part> rows = input.parts(onPartitions);
        Workspace space = run.workspace("a window");
        SortedRows sorted = SortedRows.of(
                rows, types, Vectors.join(window.partitionKeys(), window.orderKeys()), Long.MAX_VALUE, space);
        Source<PartitionCutter.Cut> cuts = sorted instanceof SortedRows.InMemory held
                ? cut(held.rows(), held.order(), space)
                : new PartitionCutter(run.inOrder(sorted.parts(0, Long.MAX_VALUE)), window, space);
        return new TrackedParts(
                cuts.<Part>map(
                        cut -> () -> Sources.whenClosed(compute(cut.rows().get()), cut.space()::close)),
                space);
    }

    private Source<PartitionCutter.Cut> cut(Batch batch, int[] order, Workspace space) {
        long largestRow = new RowSizes(batch.columns()).largestRow();
        int[] next = {0};
        return Sources.generate(() -> {
            int from = next[0];
            if (from == order.length) {
                return null;
            }
            int to = partitionEnd(batch, order, from + Math.min(ROWS_PER_PART, order.length - from) - 1);
            next[0] = to;
            Workspace own = space.child();
            return new PartitionCutter.Cut(
                    () -> new WindowRows(WindowRows.inMemory(batch, order, from), to - from, largestRow, window, own),
                    own);
        });
    }

    private int partitionEnd(Batch batch, int[] order, int position) {
        int low = position + 1;
        int high = order.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (SortKey.compare(window.partitionKeys(), batch, order[position], batch, order[middle]) != 0) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    private Source<Batch> compute(WindowRows rows) {
        Frames frames = new Frames(rows, window.start(), window.end(), window.exclusion());
        List<WindowFunction.Column> results = window.functions().stream()
                .map(function -> function.over(rows, frames))
                .toList();
        List<Integer> all = IntStream.range(0, types.size()).boxed().toList();
        return Sources.steps(rows.size(), rows.pageRows()).flatMap(from -> {
            int to = rows.pageEnd(from);
            return batches(
                    rows.take(all, Vectors.range(from, to), to - from),
                    results.stream().map(result -> result.page(from, to)).toList());
        });
    }

    /** Many rows may share one large result, so a page can be several batches. */
    private Source<Batch> batches(Batch page, List<WindowFunction.Page> results) {
        List<WindowFunction.Page> shared = results.stream()
                .filter(result -> result.rows() != null
                        && !OrderedLongs.fit(result.values().type()))
                .toList();
        int[] next = {0};
        return Sources.generate(() -> {
            run.check();
            int from = next[0];
            int to = shared.isEmpty() ? page.size() : from;
            for (long bytes = 0; to < page.size() && bytes < RowSizes.BATCH_BYTES; to++) {
                for (WindowFunction.Page result : shared) {
                    bytes += result.bytesAt(to);
                }
            }
            next[0] = to;
            List<Vector> columns = new ArrayList<>(page.slice(from, to).columns());
            for (WindowFunction.Page result : results) {
                columns.add(result.slice(from, to));
            }
            return from == to ? null : Vectors.batch(columns, to - from);
        });
    }
}
