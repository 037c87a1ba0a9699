package org.apache.nifi.processors.iceberg.filter;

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
public record ValueRange(Comparator<Object> order, Object lower, Object upper) {
    public static final long MILLIS_OF_YEAR_10000 = 253_402_300_800_000L;

    private static final long MILLIS_PER_DAY = 86_400_000;

    /** Writers cut the bounds of strings at this length or later, and not all of them raise the upper one afterwards. */
    private static final int SHORTEST_CUT = 16;

    /** Writers disagree on the order of UUIDs, leave NaN out of the bounds, and put either zero in them. */
    private static final Set<Type.TypeID> DISPUTED =
            EnumSet.of(Type.TypeID.UUID, Type.TypeID.FLOAT, Type.TypeID.DOUBLE);

    /** The bounds as they are written. Null if they are missing, unreadable, of a type without an order, or upside down. */
    public static @Nullable ValueRange asStated(Type type, @Nullable ByteBuffer lower, @Nullable ByteBuffer upper) {
        if (lower == null || upper == null || isFormerDate(type, lower)) {
            return null;
        }
        try {
            ValueRange range = new ValueRange(
                    Comparators.forType(type.asPrimitiveType()),
                    Conversions.fromByteBuffer(type, lower),
                    Conversions.fromByteBuffer(type, upper));
            return range.order.compare(range.lower, range.upper) <= 0 ? range : null;
        } catch (RuntimeException unreadable) {
            return null;
        }
    }

    /** The bounds, with room for the faults that writers are known to have. Null if they are not to be trusted at all. */
    public static @Nullable ValueRange of(Type type, @Nullable ByteBuffer lower, @Nullable ByteBuffer upper) {
        ValueRange stated = DISPUTED.contains(type.typeId()) ? null : asStated(type, lower, upper);
        return stated == null ? null : stated.widened(type);
    }

    public static @Nullable ValueRange of(ContentFile<?> file, Types.NestedField field) {
        Map<Integer, ByteBuffer> lower = file.lowerBounds();
        Map<Integer, ByteBuffer> upper = file.upperBounds();
        return lower == null || upper == null
                ? null
                : of(field.type(), lower.get(field.fieldId()), upper.get(field.fieldId()));
    }

    /** Whether a timestamp's bound is from when its column was a date. Iceberg would take its days for the new unit. */
    private static boolean isFormerDate(Type type, ByteBuffer bound) {
        return (type.typeId() == Type.TypeID.TIMESTAMP || type.typeId() == Type.TypeID.TIMESTAMP_NANO)
                && bound.remaining() == Integer.BYTES;
    }

    private @Nullable ValueRange widened(Type type) {
        return switch (type.typeId()) {
            case TIME -> inAnyUnit(1000, MILLIS_PER_DAY);
            case TIMESTAMP -> inAnyUnit(1000, MILLIS_OF_YEAR_10000);
            case TIMESTAMP_NANO -> inAnyUnit(1_000_000, Long.MAX_VALUE / 1_000_000);
            case STRING ->
                upper.toString().length() < SHORTEST_CUT
                        ? this
                        : new ValueRange(order, lower, upper + Character.toString(Character.MAX_CODE_POINT));
            default -> this;
        };
    }

    /**
     * Files that were imported keep the bounds of their own unit, and Delta's UniForm cuts bounds to the millisecond.
     *
     * @param perMilli how many of the column's units make a millisecond
     * @param mostMillis where the plausible values of the type end
     */
    private @Nullable ValueRange inAnyUnit(long perMilli, long mostMillis) {
        long low = (Long) lower;
        long high = (Long) upper;
        long most = mostMillis * perMilli;
        if (low < -most || high > most) {
            return null;
        }
        long least = low;
        long greatest = high;
        for (long factor = 1000; factor <= perMilli; factor *= 1000) {
            if (low > -most / factor && high < most / factor) {
                least = Math.min(least, low * factor);
                greatest = Math.max(greatest, high * factor);
            }
        }
        // Cutting digits off moves a time before 1970 forward.
        return new ValueRange(
                order,
                least <= 0 && least > -most ? least - cutOff(least, perMilli) : least,
                greatest < most ? greatest + cutOff(greatest, perMilli) : greatest);
    }

    private static long cutOff(long value, long perMilli) {
        return value % perMilli == 0 ? perMilli - 1 : value % 1000 == 0 ? 999 : 0;
    }

    public boolean holds(Object value) {
        return order.compare(lower, value) <= 0 && order.compare(value, upper) <= 0;
    }

    public boolean overlaps(ValueRange other) {
        return order.compare(lower, other.upper) <= 0 && order.compare(other.lower, upper) <= 0;
    }
}
