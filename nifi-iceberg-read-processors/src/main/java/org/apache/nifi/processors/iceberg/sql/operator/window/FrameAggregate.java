package org.apache.nifi.processors.iceberg.sql.operator.window;

import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.aggregate.Accumulator;
import org.apache.nifi.processors.iceberg.sql.operator.aggregate.AggregateFunction;
import org.apache.nifi.processors.iceberg.sql.operator.key.KeyTable;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RowBuffer;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RowSizes;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;

/**
 * An aggregate over each row's frame. Where frames are short, or many rows share one, each is aggregated by itself.
 * Otherwise a frame is merged from a few nodes of a segment tree.
 */
record FrameAggregate(AggregateFunction function, List<WindowArgument> arguments) implements WindowFunction {
    /** How often the average row may be added before a tree is less work. */
    private static final long MOST_ADDITIONS_PER_ROW = 8;

    @Override
    public Column over(WindowRows rows, Frames frames) {
        int[] bounds = Frames.newBounds();
        int[] previous = Frames.newBounds();
        int[] groups = rows.memory().ints(rows.size());
        long additions = 0;
        for (int position = 0; position < rows.size(); position++) {
            rows.checkAt(position);
            frames.ranges(position, bounds);
            boolean isNew = position == 0 || !Arrays.equals(bounds, previous);
            groups[position] = position == 0 ? 0 : groups[position - 1] + (isNew ? 1 : 0);
            for (int range = 0; isNew && range < bounds.length; range += 2) {
                additions += bounds[range + 1] - bounds[range];
            }
            System.arraycopy(bounds, 0, previous, 0, bounds.length);
        }
        return function.keeps() != AggregateFunction.Keeps.STATE
                        || function.distinct()
                        || additions <= MOST_ADDITIONS_PER_ROW * rows.size()
                ? frameByFrame(rows, frames, groups)
                : new SegmentTree(this, rows, frames);
    }

    List<Vector> argumentsAt(WindowRows rows, int[] batchRows, int count) {
        return arguments.stream()
                .map(argument -> argument.at(rows.batch(), batchRows, count))
                .toList();
    }

    /** @param groups numbers the frames, giving neighbours that have the same frame the same number */
    private Column frameByFrame(WindowRows rows, Frames frames, int[] groups) {
        int groupCount = groups[groups.length - 1] + 1;
        RowBuffer buffer = new RowBuffer(List.of(function.type()), rows.memory(), rows.cancellation());
        try (MemoryAccount scratch = rows.memory().child()) {
            Accumulator accumulator = function.accumulators().apply(scratch);
            accumulator.grow(groupCount);
            addFrames(rows, frames, groups, adder(rows, accumulator, scratch));
            for (int from = 0; from < groupCount; from += Batch.PREFERRED_ROWS) {
                rows.checkAt(from);
                int to = Math.min(groupCount, from + Batch.PREFERRED_ROWS);
                buffer.add(List.of(accumulator.results(from, to)), to - from);
            }
        }
        Vector results = buffer.finish().column(0);
        return new Column() {
            @Override
            public Vector values(int from, int to) {
                return results.take(Arrays.copyOfRange(groups, from, to), to - from);
            }

            @Override
            public long bytesAt(int position) {
                return RowSizes.of(results, groups[position]);
            }
        };
    }

    private static void addFrames(WindowRows rows, Frames frames, int[] groups, PairBuffer additions) {
        int[] bounds = Frames.newBounds();
        for (int position = 0; position < rows.size(); position++) {
            if (position == 0 || groups[position] != groups[position - 1]) {
                frames.ranges(position, bounds);
                for (int range = 0; range < bounds.length; range += 2) {
                    for (int member = bounds[range]; member < bounds[range + 1]; member++) {
                        additions.add(rows.row(member), groups[position]);
                    }
                }
            }
        }
        additions.flush();
    }

    /** Takes rows of the batch, each with its group. */
    private PairBuffer adder(WindowRows rows, Accumulator accumulator, MemoryAccount memory) {
        if (!function.distinct()) {
            return new PairBuffer(
                    rows.cancellation(),
                    (batchRows, groups, count) -> accumulator.add(groups, argumentsAt(rows, batchRows, count), count));
        }
        Type groupType = Types.IntegerType.get();
        KeyTable seen = new KeyTable(
                Vectors.join(
                        List.of(groupType),
                        arguments.stream().map(WindowArgument::type).toList()),
                false,
                memory);
        return new PairBuffer(rows.cancellation(), (batchRows, groups, count) -> {
            List<Vector> values = argumentsAt(rows, batchRows, count);
            int known = seen.size();
            int[] numbers = seen.add(Vectors.join(List.of(Vectors.ofInts(groups, count)), values));
            int[] firsts = new int[seen.size() - known];
            int found = 0;
            for (int row = 0; row < count; row++) {
                if (numbers[row] == known + found) {
                    firsts[found++] = row;
                }
            }
            accumulator.add(
                    Arrays.stream(firsts).map(row -> groups[row]).toArray(),
                    Vectors.take(values, firsts, found),
                    found);
        });
    }
}
