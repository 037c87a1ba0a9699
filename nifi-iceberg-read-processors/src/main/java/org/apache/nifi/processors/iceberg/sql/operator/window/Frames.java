package org.apache.nifi.processors.iceberg.sql.operator.window;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import org.apache.calcite.rex.RexWindowExclusion;
import org.jspecify.annotations.Nullable;

/** The frame of each position, as ranges of positions. EXCLUDE can leave up to three. */
final class Frames {
    private static final int RANGES = 3;

    private final WindowRows rows;
    private final FrameBound lower;
    private final FrameBound upper;
    private final RexWindowExclusion exclusion;

    /** Worked out when first needed, since a ranking function has no use for them. */
    private @Nullable IntUnaryOperator starts;

    private @Nullable IntUnaryOperator ends;

    Frames(WindowRows rows, FrameBound lower, FrameBound upper, RexWindowExclusion exclusion) {
        this.rows = rows;
        this.lower = lower;
        this.upper = upper;
        this.exclusion = exclusion;
    }

    /** Writes the start and the end of each range, in order. A range may be empty, but never ends before it starts. */
    void ranges(int position, int[] bounds) {
        if (starts == null || ends == null) {
            starts = lower.positions(rows);
            ends = upper.positions(rows);
        }
        int start = starts.applyAsInt(position);
        int end = Math.max(start, ends.applyAsInt(position));
        Arrays.fill(bounds, end);
        bounds[0] = start;
        if (exclusion == RexWindowExclusion.EXCLUDE_NO_OTHER) {
            return;
        }
        boolean withPeers = exclusion != RexWindowExclusion.EXCLUDE_CURRENT_ROW;
        bounds[1] = Math.clamp(withPeers ? rows.peers().start(position) : position, start, end);
        bounds[2] = Math.clamp(position, start, end);
        bounds[3] = exclusion == RexWindowExclusion.EXCLUDE_TIES ? Math.clamp(position + 1L, start, end) : bounds[2];
        bounds[4] = Math.clamp(withPeers ? rows.peers().end(position) : position + 1L, start, end);
    }

    static int[] newBounds() {
        return new int[2 * RANGES];
    }
}
