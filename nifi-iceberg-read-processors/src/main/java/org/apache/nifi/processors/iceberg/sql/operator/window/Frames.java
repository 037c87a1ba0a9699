package org.apache.nifi.processors.iceberg.sql.operator.window;

import java.util.Arrays;
import org.apache.calcite.rex.RexWindowExclusion;

/** The frame of each position, as ranges of positions. EXCLUDE can leave up to three. */
final class Frames {
    /** The start and the end of each range. */
    static final int BOUNDS = 6;

    private final WindowRows rows;
    private final FrameBound.Positions lower;
    private final FrameBound.Positions upper;
    private final RexWindowExclusion exclusion;

    private int pageStart = -1;
    private int[] page = {};

    Frames(WindowRows rows, FrameBound lower, FrameBound upper, RexWindowExclusion exclusion) {
        this.rows = rows;
        this.lower = lower.over(rows);
        this.upper = upper.over(rows);
        this.exclusion = exclusion;
    }

    /** {@link #BOUNDS} numbers for each position of a page. A range may be empty, but never ends before it starts. */
    int[] of(int from, int to) {
        if (pageStart != from) {
            int[] starts = lower.of(from, to);
            int[] ends = upper.of(from, to);
            page = new int[BOUNDS * (to - from)];
            for (int row = 0; row < to - from; row++) {
                write(from + row, starts[row], Math.max(starts[row], ends[row]), BOUNDS * row);
            }
            pageStart = from;
        }
        return page;
    }

    private void write(int position, int start, int end, int at) {
        Arrays.fill(page, at, at + BOUNDS, end);
        page[at] = start;
        if (exclusion == RexWindowExclusion.EXCLUDE_NO_OTHER) {
            return;
        }
        boolean withPeers = exclusion != RexWindowExclusion.EXCLUDE_CURRENT_ROW;
        page[at + 1] = Math.clamp(withPeers ? rows.peers().start(position) : position, start, end);
        page[at + 2] = Math.clamp(position, start, end);
        page[at + 3] =
                exclusion == RexWindowExclusion.EXCLUDE_TIES ? Math.clamp(position + 1L, start, end) : page[at + 2];
        page[at + 4] = Math.clamp(withPeers ? rows.peers().end(position) : position + 1L, start, end);
    }
}
