package org.apache.nifi.processors.iceberg.sql.operator.window;

import java.util.LinkedHashMap;
import java.util.function.IntPredicate;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.operator.key.SortKey;
import org.jspecify.annotations.Nullable;

/** Finds values among a window's sorted keys. Each search sets out from the last one's answer, and so stays on a few pages. */
final class KeySearch {
    private static final int KEPT_PAGES = 8;

    private final WindowRows rows;
    private final WindowArgument key;
    private final SortKey order;
    private final LinkedHashMap<Integer, Vector> pages = new LinkedHashMap<>(16, 0.75f, true);
    private @Nullable Vector page;
    private int pageStart;
    private int last;

    KeySearch(WindowRows rows, WindowArgument key, SortKey order) {
        this.rows = rows;
        this.key = key;
        this.order = order;
    }

    /** The first position from {@code start} up to {@code end} whose key is after the value, or else not before it. */
    int find(Vector values, int row, boolean after, int start, int end) {
        IntPredicate isBefore = position -> compare(position, values, row) < (after ? 1 : 0);
        int low = Math.clamp(last, start, end);
        int high = low;
        for (long step = 1; high < end && isBefore.test(high); step *= 2) {
            low = high + 1;
            high = (int) Math.min(end, high + step);
        }
        for (long step = 1; low > start && !isBefore.test(low - 1); step *= 2) {
            high = low - 1;
            low = (int) Math.max(start, low - step);
        }
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (isBefore.test(middle)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        last = low;
        return low;
    }

    private int compare(int position, Vector values, int row) {
        if (page == null || position < pageStart || position >= pageStart + page.size()) {
            pageStart = position - position % rows.pageRows();
            page = pages.computeIfAbsent(pageStart, from -> key.at(rows, from, rows.pageEnd(from)));
            if (pages.size() > KEPT_PAGES) {
                pages.pollFirstEntry();
            }
        }
        return order.compare(page, position - pageStart, values, row);
    }
}
