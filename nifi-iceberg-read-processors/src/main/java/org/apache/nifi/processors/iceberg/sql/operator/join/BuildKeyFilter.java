package org.apache.nifi.processors.iceberg.sql.operator.join;

import com.google.common.base.Suppliers;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.operator.key.SortKey;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.jspecify.annotations.Nullable;

/** One key column of a build side, as a filter for the probe's scan. */
final class BuildKeyFilter implements KeyFilter {
    private static final SortKey ORDER = SortKey.ascending(0);
    private static final int MOST_KEYS = 200;
    private static final int BATCHES_TO_REST = 31;

    private final int column;
    private final Supplier<Summary> summary;
    private final AtomicInteger resting = new AtomicInteger();

    private record Summary(
            Vector bounds, @Nullable Vector keys, @Nullable KeyIndex index) {}

    /**
     * Nothing is computed before it is asked for, since a filter may reach no scan.
     *
     * @param values with at least one that is not NULL
     * @param indexer gives an index of the values, or null if the filter only skips files
     */
    BuildKeyFilter(int column, Vector values, Supplier<@Nullable KeyIndex> indexer) {
        this.column = column;
        this.summary = Suppliers.memoize(() -> {
            KeyIndex index = indexer.get();
            return new Summary(
                    boundsOf(values),
                    index != null && index.size() <= MOST_KEYS ? distinct(values, index) : null,
                    index);
        });
    }

    private static Vector boundsOf(Vector values) {
        int least = -1;
        int greatest = -1;
        for (int row = 0; row < values.size(); row++) {
            if (!values.isNull(row)) {
                least = least < 0 || ORDER.compare(values, row, values, least) < 0 ? row : least;
                greatest = greatest < 0 || ORDER.compare(values, row, values, greatest) > 0 ? row : greatest;
            }
        }
        return values.take(new int[] {least, greatest}, 2);
    }

    private static Vector distinct(Vector values, KeyIndex index) {
        int[] rows = new int[index.size()];
        for (int from = 0; from < values.size(); from += Batch.PREFERRED_ROWS) {
            int[] range = Vectors.range(from, Math.min(values.size(), from + Batch.PREFERRED_ROWS));
            int[] numbers = index.find(List.of(values.take(range, range.length)));
            for (int i = 0; i < range.length; i++) {
                if (numbers[i] >= 0) {
                    rows[numbers[i]] = range[i];
                }
            }
        }
        return values.take(rows, rows.length);
    }

    @Override
    public int column() {
        return column;
    }

    @Override
    public Vector bounds() {
        return summary.get().bounds();
    }

    @Override
    public @Nullable Vector keys() {
        return summary.get().keys();
    }

    /** The join tests each row again, so a test that leaves most rows is left out for a while. */
    @Override
    public int[] matches(Vector values) {
        if (summary.get().index() == null || resting.getAndUpdate(batches -> Math.max(0, batches - 1)) > 0) {
            return Vectors.range(0, values.size());
        }
        int[] rows = matchesStrictly(values);
        if (4L * rows.length > 3L * values.size()) {
            resting.set(BATCHES_TO_REST);
        }
        return rows;
    }

    @Override
    public int[] matchesStrictly(Vector values) {
        KeyIndex index = summary.get().index();
        if (index == null) {
            Vector bounds = bounds();
            return IntStream.range(0, values.size())
                    .filter(row ->
                            ORDER.compare(values, row, bounds, 0) >= 0 && ORDER.compare(values, row, bounds, 1) <= 0)
                    .toArray();
        }
        return index.select(values);
    }
}
