package org.apache.nifi.processors.iceberg.sql.operator.window;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.aggregate.Accumulator;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates long frames from a few nodes each. For a page, the bounds of its frames cut the rows into segments, which are the
 * leaves. With {@code n} of them, leaf {@code s} is the group {@code n + s}, and each lower group {@code g} merges {@code 2g}
 * and {@code 2g + 1}. A long segment is merged from blocks that are aggregated once. Nothing is ever subtracted, so sums stay exact.
 */
final class SegmentTree {
    private static final int FEWEST_BLOCK_ROWS = 1 << 10;
    private static final int MOST_BLOCKS = 1 << 13;

    private final FrameAggregate aggregate;
    private final WindowRows rows;
    private final int blockRows;
    private @Nullable Accumulator blocks;

    SegmentTree(FrameAggregate aggregate, WindowRows rows) {
        this.aggregate = aggregate;
        this.rows = rows;
        this.blockRows = Math.max(FEWEST_BLOCK_ROWS, rows.size() / MOST_BLOCKS);
    }

    /**
     * Like {@link #addFrames}, for frames that mostly extend the one before them, as those of a running sum do.
     *
     * @return false, having added nothing, if the frames after the first have more new rows than that
     */
    boolean addGrowingFrames(int[] bounds, long mostAdditions, Accumulator results) {
        int count = bounds.length / Frames.BOUNDS;
        int[] firstNew = new int[count];
        long additions = 0;
        for (int frame = 0; frame < count; frame++) {
            int at = Frames.BOUNDS * frame;
            int before = at - Frames.BOUNDS;
            boolean extending = frame > 0 && bounds[at] == bounds[before] && bounds[at + 1] >= bounds[before + 1];
            firstNew[frame] = extending ? bounds[before + 1] : bounds[at];
            additions += frame == 0 ? 0 : bounds[at + 1] - firstNew[frame];
            if (additions > mostAdditions || bounds[at + 2] < bounds[at + 3] || bounds[at + 4] < bounds[at + 5]) {
                return false;
            }
        }
        addSegments(count, frame -> firstNew[frame], frame -> bounds[Frames.BOUNDS * frame + 1], 0, results);
        PairBuffer merges = new PairBuffer(rows, (from, into, size) -> results.merge(results, from, into, size));
        for (int frame = 1; frame < count; frame++) {
            if (firstNew[frame] > bounds[Frames.BOUNDS * frame]) {
                merges.add(frame - 1, frame);
            }
        }
        merges.flush();
        return true;
    }

    /** Adds each frame to the group of its number. */
    void addFrames(int[] bounds, Accumulator results) {
        int[] cuts = cutsOf(bounds);
        int leaves = cuts.length - 1;
        try (MemoryAccount scratch = rows.memory().child()) {
            Accumulator tree = aggregate.function().accumulators().apply(scratch);
            tree.grow(2 * leaves);
            addSegments(leaves, segment -> cuts[segment], segment -> cuts[segment + 1], leaves, tree);
            PairBuffer merges = new PairBuffer(rows, (from, into, count) -> tree.merge(tree, from, into, count));
            for (int node = leaves - 1; node > 0; node--) {
                merges.add(2 * node, node);
                merges.add(2 * node + 1, node);
            }
            merges.flush();
            PairBuffer covers =
                    new PairBuffer(rows, (nodes, groups, count) -> results.merge(tree, nodes, groups, count));
            for (int range = 0; range < bounds.length; range += 2) {
                if (bounds[range] < bounds[range + 1]) {
                    cover(
                            leaves + Arrays.binarySearch(cuts, bounds[range]),
                            leaves + Arrays.binarySearch(cuts, bounds[range + 1]),
                            range / Frames.BOUNDS,
                            covers);
                }
            }
            covers.flush();
        }
    }

    private static int[] cutsOf(int[] bounds) {
        int[] cuts = new int[bounds.length];
        int count = 0;
        for (int side = 0; side < 2; side++) {
            for (int range = 0; range < bounds.length; range += 2) {
                if (bounds[range] < bounds[range + 1]) {
                    cuts[count++] = bounds[range + side];
                }
            }
        }
        Arrays.sort(cuts, 0, count);
        int distinct = 0;
        for (int at = 0; at < count; at++) {
            if (at == 0 || cuts[at] != cuts[at - 1]) {
                cuts[distinct++] = cuts[at];
            }
        }
        return Arrays.copyOf(cuts, distinct);
    }

    private void addSegments(
            int segments, IntUnaryOperator starts, IntUnaryOperator ends, int firstGroup, Accumulator tree) {
        PairBuffer single = aggregate.adder(rows, tree, rows.memory());
        PairBuffer whole = new PairBuffer(rows, (from, into, count) -> tree.merge(blocks(), from, into, count));
        for (int segment = 0; segment < segments; segment++) {
            int leaf = firstGroup + segment;
            int end = ends.applyAsInt(segment);
            for (int position = starts.applyAsInt(segment); position < end; ) {
                if (end - position >= blockRows && position % blockRows == 0) {
                    whole.add(position / blockRows, leaf);
                    position += blockRows;
                } else {
                    single.add(position++, leaf);
                }
            }
        }
        single.flush();
        whole.flush();
    }

    private Accumulator blocks() {
        if (blocks == null) {
            blocks = aggregate.function().accumulators().apply(rows.memory());
            blocks.grow(rows.size() / blockRows + 1);
            PairBuffer additions = aggregate.adder(rows, blocks, rows.memory());
            for (int position = 0; position < rows.size(); position++) {
                additions.add(position, position / blockRows);
            }
            additions.flush();
        }
        return blocks;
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
