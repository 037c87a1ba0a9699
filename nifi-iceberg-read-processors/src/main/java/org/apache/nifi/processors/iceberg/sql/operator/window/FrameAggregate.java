package org.apache.nifi.processors.iceberg.sql.operator.window;

import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.aggregate.Accumulator;
import org.apache.nifi.processors.iceberg.sql.operator.aggregate.AggregateFunction;
import org.apache.nifi.processors.iceberg.sql.operator.key.KeyTable;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.parquet.column.page.Page;

/**
 * An aggregate over each row's frame. Where frames are short, or many rows share one, each is aggregated by itself.
 * Otherwise a frame is merged from a few nodes of a segment tree.
 */
record FrameAggregate(AggregateFunction function, List<WindowArgument> arguments) implements WindowFunction {
    /** How often the average row may be added before a tree is less work. */
    private static final long MOST_ADDITIONS_PER_ROW = 8;

    @Override
    public Column over(WindowRows rows, Frames frames) {
        SegmentTree tree = new SegmentTree(this, rows);
        return new Column() {
            private MemoryAccount memory = rows.memory().child();
            private int[] lastFrame = {};
            private Vector results = Vector.constant(function.type(), null, 1);

            @Override
            public Page page(int from, int to) {
                int[] groups = new int[to - from];
                int[] distinct = distinctFrames(frames.of(from, to), groups);
                if (Arrays.equals(distinct, lastFrame)) {
                    Arrays.fill(groups, results.size() - 1);
                    return new Page(results, groups);
                }
                memory.close();
                memory = rows.memory().child();
                Accumulator accumulator = function.accumulators().apply(memory);
                int count = distinct.length / Frames.BOUNDS;
                accumulator.grow(count);
                if (function.keeps() != AggregateFunction.Keeps.STATE
                        || function.distinct()
                        || additions(distinct) <= MOST_ADDITIONS_PER_ROW * groups.length) {
                    addEach(distinct, adder(rows, accumulator, memory));
                } else if (!tree.addGrowingFrames(distinct, MOST_ADDITIONS_PER_ROW * groups.length, accumulator)) {
                    tree.addFrames(distinct, accumulator);
                }
                results = accumulator.results(0, count);
                lastFrame = Arrays.copyOfRange(distinct, distinct.length - Frames.BOUNDS, distinct.length);
                return new Page(results, groups);
            }
        };
    }

    /** The bounds without those that repeat their neighbour's. Each row's group says which are its own. */
    private static int[] distinctFrames(int[] bounds, int[] groups) {
        int[] distinct = new int[bounds.length];
        int used = 0;
        for (int row = 0; row < groups.length; row++) {
            int at = Frames.BOUNDS * row;
            if (row == 0 || !Arrays.equals(bounds, at, at + Frames.BOUNDS, bounds, at - Frames.BOUNDS, at)) {
                System.arraycopy(bounds, at, distinct, used, Frames.BOUNDS);
                used += Frames.BOUNDS;
            }
            groups[row] = used / Frames.BOUNDS - 1;
        }
        return Arrays.copyOf(distinct, used);
    }

    private static long additions(int[] bounds) {
        long additions = 0;
        for (int range = 0; range < bounds.length; range += 2) {
            additions += bounds[range + 1] - bounds[range];
        }
        return additions;
    }

    private static void addEach(int[] bounds, PairBuffer additions) {
        for (int range = 0; range < bounds.length; range += 2) {
            for (int member = bounds[range]; member < bounds[range + 1]; member++) {
                additions.add(member, range / Frames.BOUNDS);
            }
        }
        additions.flush();
    }

    private List<Vector> argumentsAt(WindowRows rows, int[] positions, int count) {
        return arguments.stream()
                .map(argument -> argument.at(rows, positions, count))
                .toList();
    }

    /** Takes positions, each with its group. */
    PairBuffer adder(WindowRows rows, Accumulator accumulator, MemoryAccount memory) {
        if (!function.distinct()) {
            return new PairBuffer(
                    rows,
                    (positions, groups, count) -> accumulator.add(groups, argumentsAt(rows, positions, count), count));
        }
        Type groupType = Types.IntegerType.get();
        KeyTable seen = new KeyTable(
                Vectors.join(
                        List.of(groupType),
                        arguments.stream().map(WindowArgument::type).toList()),
                KeyTable.Keys.ANY,
                memory);
        return new PairBuffer(rows, (positions, groups, count) -> {
            List<Vector> values = argumentsAt(rows, positions, count);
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
