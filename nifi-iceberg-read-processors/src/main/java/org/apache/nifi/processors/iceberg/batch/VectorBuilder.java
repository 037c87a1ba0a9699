package org.apache.nifi.processors.iceberg.batch;

import java.util.Arrays;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Collects the values of one vector. It is not used again after {@link #build()}. */
public abstract class VectorBuilder {
    final Type type;
    int size;
    boolean @Nullable [] nulls;
    private int capacity;

    VectorBuilder(Type type, int capacity) {
        this.type = type;
        this.capacity = capacity;
    }

    public static VectorBuilder of(Type type, int expectedRows) {
        int capacity = Math.max(1, expectedRows);
        return switch (type.typeId()) {
            case BOOLEAN, UNKNOWN -> new PrimitiveBuilders.Booleans(type, capacity);
            case INTEGER, LONG, DATE, TIME, TIMESTAMP, TIMESTAMP_NANO -> new PrimitiveBuilders.Longs(type, capacity);
            case FLOAT, DOUBLE -> new PrimitiveBuilders.Doubles(type, capacity);
            case DECIMAL -> new PrimitiveBuilders.Decimals(type, capacity);
            case STRING, UUID, FIXED, BINARY, GEOMETRY, GEOGRAPHY, VARIANT ->
                new PrimitiveBuilders.Bytes(type, capacity);
            case STRUCT -> new NestedBuilders.Structs(type.asStructType(), capacity);
            case LIST -> new NestedBuilders.Lists(type.asListType(), capacity);
            case MAP -> new NestedBuilders.Maps(type.asMapType(), capacity);
        };
    }

    public final void appendNull() {
        makeRoom();
        if (nulls == null) {
            nulls = new boolean[capacity];
        }
        nulls[size] = true;
        setNull();
        size++;
    }

    /**
     * Adds a value in the form that {@link Vector#get} returns, or in one of Iceberg's: java.time values, any
     * CharSequence, byte arrays, a Variant, a StructLike.
     */
    public final void append(@Nullable Object value) {
        if (value == null) {
            appendNull();
            return;
        }
        makeRoom();
        set(value);
        size++;
    }

    /** Copies a row of a vector of the same type. */
    public final void append(Vector source, int row) {
        if (source.isNull(row)) {
            appendNull();
            return;
        }
        makeRoom();
        set(source, row);
        size++;
    }

    public final int size() {
        return size;
    }

    private void makeRoom() {
        if (size == capacity) {
            capacity = Math.multiplyExact(capacity, 2);
            nulls = nulls == null ? null : Arrays.copyOf(nulls, capacity);
            grow(capacity);
        }
    }

    abstract void grow(int newCapacity);

    void setNull() {}

    abstract void set(Object value);

    abstract void set(Vector source, int row);

    /** About how much heap the values take so far. */
    public abstract long bytes();

    public abstract Vector build();
}
