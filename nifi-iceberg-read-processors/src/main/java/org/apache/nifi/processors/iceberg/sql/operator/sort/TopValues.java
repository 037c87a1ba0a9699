package org.apache.nifi.processors.iceberg.sql.operator.sort;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.PriorityQueue;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.operator.key.OrderedLongs;
import org.apache.nifi.processors.iceberg.sql.operator.key.SortKey;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.SortLimit;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.jspecify.annotations.Nullable;

/**
 * The first values, in a sort's order, that a scan has seen. A row whose first key lies beyond the last of them cannot be within the
 * limit, so the scan need not decode the rest of it. Every row that it lets through must reach the sort.
 */
final class TopValues {
    static final int MOST_VALUES = 10_000;

    private final SortKey key;
    private final Type type;
    private final int limit;
    private final long inversion;
    private final PriorityQueue<Long> lastFirst = new PriorityQueue<>(Comparator.reverseOrder());
    private volatile @Nullable Long threshold;

    TopValues(SortKey key, Type type, int limit) {
        this.key = key;
        this.type = type;
        this.limit = limit;
        this.inversion = key.descending() ? -1 : 0;
    }

    /** As the filter of a scan in which the key is this column. */
    SortLimit at(int column) {
        return new SortLimit() {
            @Override
            public int column() {
                return column;
            }

            @Override
            public boolean descending() {
                return key.descending();
            }

            @Override
            public SortLimit at(int other) {
                return TopValues.this.at(other);
            }

            @Override
            public void restart() {
                forgetValues();
            }

            @Override
            public Vector bounds() {
                return TopValues.this.bounds();
            }

            @Override
            public int[] matches(Vector values) {
                return TopValues.this.matches(values);
            }
        };
    }

    private synchronized void forgetValues() {
        lastFirst.clear();
    }

    private Vector bounds() {
        Long last = type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE ? null : threshold;
        long value = Objects.requireNonNullElse(last, 0L) ^ inversion;
        return OrderedLongs.toVector(type, new long[] {value, value}, new boolean[] {
            last == null || !key.descending(), last == null || key.descending()
        });
    }

    private int[] matches(Vector values) {
        long[] words = OrderedLongs.of(values);
        int[] rows = upTo(Objects.requireNonNullElse(threshold, Long.MAX_VALUE), values, words);
        if (rows.length > 0) {
            add(words, rows);
        }
        Long last = threshold;
        return last == null ? Vectors.range(0, values.size()) : rows.length == 0 ? rows : upTo(last, values, words);
    }

    private int[] upTo(long last, Vector values, long[] words) {
        int[] rows = new int[values.size()];
        int count = 0;
        for (int row = 0; row < rows.length; row++) {
            if ((words[row] ^ inversion) <= last && !values.isNull(row)) {
                rows[count++] = row;
            }
        }
        return Arrays.copyOf(rows, count);
    }

    /** Rows that are in order are taken from their better end. */
    private synchronized void add(long[] words, int[] rows) {
        boolean backwards = (words[rows[rows.length - 1]] ^ inversion) < (words[rows[0]] ^ inversion);
        for (int index = 0; index < rows.length; index++) {
            long word = words[rows[backwards ? rows.length - 1 - index : index]] ^ inversion;
            if (lastFirst.size() < limit) {
                lastFirst.add(word);
            } else if (word < lastFirst.element()) {
                lastFirst.remove();
                lastFirst.add(word);
            }
        }
        if (lastFirst.size() == limit) {
            threshold = Math.min(Objects.requireNonNullElse(threshold, Long.MAX_VALUE), lastFirst.element());
        }
    }
}
