package org.apache.nifi.processors.iceberg.plan;

import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Bounds that hold every value of a column but NULL. */
record ValueRange(Comparator<Object> order, Object lower, Object upper) {
    /**
     * Writers disagree on the order of UUIDs, leave NaN out of the bounds, and put either zero in them. Other types
     * that are missing here have no order.
     */
    private static final Set<Type.TypeID> TRUSTED = EnumSet.of(
            Type.TypeID.BOOLEAN,
            Type.TypeID.INTEGER,
            Type.TypeID.LONG,
            Type.TypeID.DATE,
            Type.TypeID.TIME,
            Type.TypeID.TIMESTAMP,
            Type.TypeID.TIMESTAMP_NANO,
            Type.TypeID.DECIMAL,
            Type.TypeID.STRING,
            Type.TypeID.FIXED,
            Type.TypeID.BINARY);

    /** Null if the bounds are missing, unreadable or not to be trusted. */
    static @Nullable ValueRange of(Type type, @Nullable ByteBuffer lower, @Nullable ByteBuffer upper) {
        if (lower == null || upper == null || !TRUSTED.contains(type.typeId()) || isFormerDate(type, lower)) {
            return null;
        }
        try {
            return new ValueRange(
                    Comparators.forType(type.asPrimitiveType()),
                    Conversions.fromByteBuffer(type, lower),
                    Conversions.fromByteBuffer(type, upper));
        } catch (RuntimeException unreadable) {
            return null;
        }
    }

    static @Nullable ValueRange of(ContentFile<?> file, Types.NestedField field) {
        Map<Integer, ByteBuffer> lower = file.lowerBounds();
        Map<Integer, ByteBuffer> upper = file.upperBounds();
        return lower == null || upper == null
                ? null
                : of(field.type(), lower.get(field.fieldId()), upper.get(field.fieldId()));
    }

    /** Whether a timestamp's bound is from when its column was a date. Iceberg would take its days for the new unit. */
    static boolean isFormerDate(Type type, @Nullable ByteBuffer bound) {
        return (type.typeId() == Type.TypeID.TIMESTAMP || type.typeId() == Type.TypeID.TIMESTAMP_NANO)
                && bound != null
                && bound.remaining() == Integer.BYTES;
    }

    boolean holds(Object value) {
        return order.compare(lower, value) <= 0 && order.compare(value, upper) <= 0;
    }

    boolean overlaps(ValueRange other) {
        return order.compare(lower, other.upper) <= 0 && order.compare(other.lower, upper) <= 0;
    }
}
