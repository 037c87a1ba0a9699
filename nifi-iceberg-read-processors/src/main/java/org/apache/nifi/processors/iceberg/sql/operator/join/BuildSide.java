package org.apache.nifi.processors.iceberg.sql.operator.join;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.jspecify.annotations.Nullable;

/** The rows that a join keeps in memory, and the index of their keys. Safe for several threads. */
final class BuildSide {
    /** A column of a compound key gets a hash table of its own, to filter the probe's scan, up to this many rows. */
    private static final int MOST_ROWS_TO_HASH_AGAIN = 1 << 16;

    private final List<Vector> keys;
    private final List<Boolean> nullMatchesNull;
    private final @Nullable KeyIndex index;
    private final BuildRowsByKey partners;
    private final MemoryAccount memory;
    private final Cancellation cancellation;

    /** Without keys every row is a partner of every probe row. */
    BuildSide(
            Batch rows,
            List<Vector> keys,
            List<JoinCondition.Key> conditions,
            MemoryAccount memory,
            Cancellation cancellation) {
        this.keys = keys;
        this.memory = memory;
        this.cancellation = cancellation;
        this.nullMatchesNull = IntStream.range(0, keys.size())
                .mapToObj(key -> conditions.get(key).nullMatchesNull() && countNulls(keys.get(key)) > 0)
                .toList();
        if (keys.isEmpty()) {
            index = null;
            partners = new BuildRowsByKey(rows.columns(), rows.size() == 1 ? null : new int[] {0, rows.size()}, null);
            return;
        }
        try (MemoryAccount scratch = memory.child()) {
            int[] numbers = scratch.ints(rows.size());
            index = KeyIndex.of(keys, nullMatchesNull, numbers, memory, cancellation);
            partners = BuildRowsByKey.byKey(rows.columns(), numbers, index.size(), memory);
        }
    }

    private static long countNulls(Vector values) {
        return values.nulls() == null
                ? 0
                : IntStream.range(0, values.size()).filter(values::isNull).count();
    }

    boolean hasNoKey() {
        return index != null && index.size() == 0;
    }

    BuildRowsByKey partners() {
        return partners;
    }

    /** The number of each probe row's key, or -1. */
    int[] find(List<Vector> probeKeys, int rows) {
        return index == null ? new int[rows] : index.find(probeKeys);
    }

    /** What a column of the probe must hold to match a key, if that can be said simply. The build has some key. */
    @Nullable
    KeyFilter filter(int key, int probeColumn) {
        Vector values = keys.get(key);
        if (nullMatchesNull.get(key)
                || values instanceof DoubleVector
                || values.type().isNestedType()) {
            return null;
        }
        return new BuildKeyFilter(probeColumn, values, () -> keys.size() == 1 ? index : indexOf(values));
    }

    private @Nullable KeyIndex indexOf(Vector values) {
        KeyIndex dense = DenseIndex.of(values, memory);
        return dense == null && values.size() <= MOST_ROWS_TO_HASH_AGAIN
                ? KeyIndex.of(List.of(values), List.of(false), new int[values.size()], memory, cancellation)
                : dense;
    }
}
