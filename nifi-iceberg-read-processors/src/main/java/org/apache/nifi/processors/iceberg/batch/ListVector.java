package org.apache.nifi.processors.iceberg.batch;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Lists: row {@code r} holds the elements from {@code offsets[r]} up to {@code offsets[r + 1]}, and none if NULL. */
public final class ListVector extends Vector {
    private final int[] offsets;
    private final Vector elements;

    public ListVector(Types.ListType type, int size, boolean @Nullable [] nulls, int[] offsets, Vector elements) {
        super(type, size, nulls);
        this.offsets = offsets;
        this.elements = elements;
    }

    public int[] offsets() {
        return offsets;
    }

    public Vector elements() {
        return elements;
    }

    @Override
    Object value(int row) {
        List<@Nullable Object> values = new ArrayList<>();
        for (int element = offsets[row]; element < offsets[row + 1]; element++) {
            values.add(elements.get(element));
        }
        return values;
    }

    @Override
    public ListVector take(int[] rows, int count) {
        TakenRanges taken = new TakenRanges(offsets, rows, count);
        return new ListVector(
                type().asListType(), count, takeNulls(rows, count), taken.offsets(), taken.from(elements));
    }

    @Override
    public long bytes() {
        return nullBytes() + 4L * offsets.length + elements.bytes();
    }
}
