package org.apache.nifi.processors.iceberg.sql.operator.window;

import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.aggregate.Accumulator;
import org.apache.nifi.processors.iceberg.sql.operator.aggregate.AggregateFunction;

/**
 * A segment tree in one accumulator. With {@code n} rows, position {@code p} is the group {@code n + p}, and each lower
 * group {@code g} merges {@code 2g} and {@code 2g + 1}. Nothing is ever subtracted, so sums stay exact.
 */
final class SegmentTree implements WindowFunction.Column {
    private final AggregateFunction function;
    private final WindowRows rows;
    private final Frames frames;
    private final Accumulator tree;

    SegmentTree(FrameAggregate aggregate, WindowRows rows, Frames frames) {
        this.function = aggregate.function();
        this.rows = rows;
        this.frames = frames;
        Accumulator nodes = function.accumulators().apply(rows.memory());
        nodes.grow(rows.memory().arrayLength(2L * rows.size()));
        PairBuffer leaves = new PairBuffer(
                rows.cancellation(),
                (batchRows, groups, count) -> nodes.add(groups, aggregate.argumentsAt(rows, batchRows, count), count));
        for (int position = 0; position < rows.size(); position++) {
            leaves.add(rows.row(position), rows.size() + position);
        }
        leaves.flush();
        PairBuffer merges =
                new PairBuffer(rows.cancellation(), (from, into, count) -> nodes.merge(nodes, from, into, count));
        for (int node = rows.size() - 1; node > 0; node--) {
            merges.add(2 * node, node);
            merges.add(2 * node + 1, node);
        }
        merges.flush();
        this.tree = nodes;
    }

    @Override
    public Vector values(int from, int to) {
        try (MemoryAccount scratch = rows.memory().child()) {
            Accumulator results = function.accumulators().apply(scratch);
            results.grow(to - from);
            PairBuffer merges = new PairBuffer(
                    rows.cancellation(), (nodes, groups, count) -> results.merge(tree, nodes, groups, count));
            int[] bounds = Frames.newBounds();
            for (int position = from; position < to; position++) {
                frames.ranges(position, bounds);
                for (int range = 0; range < bounds.length; range += 2) {
                    cover(rows.size() + bounds[range], rows.size() + bounds[range + 1], position - from, merges);
                }
            }
            merges.flush();
            return results.results(0, to - from);
        }
    }

    private static void cover(int firstLeaf, int endLeaf, int group, PairBuffer merges) {
        int low = firstLeaf;
        int high = endLeaf;
        while (low < high) {
            if ((low & 1) == 1) {
                merges.add(low++, group);
            }
            if ((high & 1) == 1) {
                merges.add(--high, group);
            }
            low >>= 1;
            high >>= 1;
        }
    }
}
