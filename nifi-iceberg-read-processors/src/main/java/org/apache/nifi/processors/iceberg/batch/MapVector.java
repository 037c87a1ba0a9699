package org.apache.nifi.processors.iceberg.batch;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Maps: row {@code r} holds the entries from {@code offsets[r]} up to {@code offsets[r + 1]}, and none if NULL. */
public final class MapVector extends Vector {
    private final int[] offsets;
    private final Vector keys;
    private final Vector values;

    public MapVector(
            Types.MapType type, int size, boolean @Nullable [] nulls, int[] offsets, Vector keys, Vector values) {
        super(type, size, nulls);
        this.offsets = offsets;
        this.keys = keys;
        this.values = values;
    }

    public int[] offsets() {
        return offsets;
    }

    public Vector keys() {
        return keys;
    }

    public Vector values() {
        return values;
    }

    @Override
    Object value(int row) {
        Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
        for (int entry = offsets[row]; entry < offsets[row + 1]; entry++) {
            entries.put(keys.get(entry), values.get(entry));
        }
        return entries;
    }

    @Override
    public MapVector take(int[] rows, int count) {
        TakenRanges taken = new TakenRanges(offsets, rows, count);
        return new MapVector(
                type().asMapType(),
                count,
                takeNulls(rows, count),
                taken.offsets(),
                taken.from(keys),
                taken.from(values));
    }

    @Override
    public long bytes() {
        return nullBytes() + 4L * offsets.length + keys.bytes() + values.bytes();
    }
}
