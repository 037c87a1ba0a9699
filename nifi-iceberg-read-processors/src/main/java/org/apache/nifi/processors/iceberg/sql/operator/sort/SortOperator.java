package org.apache.nifi.processors.iceberg.sql.operator.sort;

import java.util.List;
import java.util.function.Supplier;
import org.apache.calcite.rel.core.Sort;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.key.RowSorter;
import org.apache.nifi.processors.iceberg.sql.operator.key.SortKey;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Operator;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RowBuffer;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RowSizes;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RunExpressions;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.TrackedParts;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;

/** Sorts rows, leaving those that tie in the order of the input. With a limit it keeps only the rows that can be in it. */
public final class SortOperator implements Operator {
    /** Beyond this, dropping the rows that cannot be in the limit saves nothing. */
    private static final long MOST_TOP_ROWS = 1 << 26;

    private final Operator input;
    private final List<Type> types;
    private final List<SortKey> keys;
    private final Supplier<RowRange> range;
    private final Execution run;

    private SortOperator(
            Operator input, List<Type> types, List<SortKey> keys, Supplier<RowRange> range, Execution run) {
        this.input = input;
        this.types = types;
        this.keys = keys;
        this.range = range;
        this.run = run;
    }

    public static Operator of(Sort sort, Operator input, RunExpressions expressions, Execution run) {
        List<Type> types = Vectors.types(RunExpressions.rowType(sort));
        List<SortKey> keys = SortKey.of(sort.getCollation(), types);
        Supplier<RowRange> range = () -> RowRange.of(sort, expressions);
        return keys.isEmpty() ? new LimitOperator(input, range, run) : new SortOperator(input, types, keys, range, run);
    }

    @Override
    public Source<Part> parts(List<KeyFilter> filters) {
        RowRange wanted = range.get();
        if (wanted.isEmpty()) {
            return Sources.empty();
        }
        MemoryAccount memory = run.account("a sort");
        Source<Part> parts = input.parts(wanted.isEverything() ? filters : List.of());
        boolean top = wanted.to() <= MOST_TOP_ROWS;
        Batch rows = top
                ? TopRows.collect(parts, types, keys, (int) wanted.to(), memory, run)
                : RowBuffer.collect(parts, types, memory, run);
        int[] order = RowSorter.sort(rows, top ? TopRows.withPartLast(keys, types) : keys, memory, run);
        Batch columns = Vectors.batch(rows.columns().subList(0, types.size()), rows.size());
        return new TrackedParts(
                gather(columns, order, (int) Math.min(wanted.from(), order.length), (int)
                        Math.min(wanted.to(), order.length)),
                memory,
                run);
    }

    /** Gathering misses the cache at every value, so it is worth several threads. */
    private Source<Part> gather(Batch rows, int[] order, int from, int to) {
        RowSizes sizes = new RowSizes(rows.columns());
        int step = 4 * Batch.PREFERRED_ROWS;
        return Sources.steps(to - from, step).<Part>map(offset -> {
            int start = from + offset;
            return () ->
                    sizes.gather(rows, position -> order[position], start, start + Math.min(step, to - start), run);
        });
    }
}
