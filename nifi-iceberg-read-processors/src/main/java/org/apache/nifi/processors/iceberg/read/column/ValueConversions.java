package org.apache.nifi.processors.iceberg.read.column;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.UUID;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.read.file.StoredType;
import org.apache.nifi.processors.iceberg.read.file.StoredType.Meaning;
import org.jspecify.annotations.Nullable;

/** Turns the values of a primitive column from the form that a file gives them into a type of the table. */
public final class ValueConversions {

    private static final long SECONDS_PER_DAY = 86_400;
    private static final int UUID_BYTES = 16;
    private static final int UUID_CHARACTERS = 36;

    private ValueConversions() {}

    /**
     * The conversion, or null if the stored values do not mean anything certain in the wanted type. It throws an
     * ArithmeticException or an IllegalArgumentException for a value that does not fit, and is for one thread.
     */
    public static @Nullable UnaryOperator<Vector> between(StoredType stored, Type wanted) {
        Meaning meaning = stored.meaning();
        boolean narrow = stored.vectorType().typeId() == Type.TypeID.INTEGER;
        if (meaning == Meaning.ALWAYS_NULL) {
            return vector -> Vector.constant(wanted, null, vector.size());
        }
        return switch (wanted.typeId()) {
            case BOOLEAN -> meaning == Meaning.BOOLEAN ? UnaryOperator.identity() : null;
            case INTEGER, LONG -> toInteger(meaning, narrow, wanted);
            case FLOAT, DOUBLE ->
                switch (meaning) {
                    case FLOATING -> vector -> toFloating((DoubleVector) vector, wanted);
                    case HALF_FLOAT -> vector -> fromHalfFloats((BytesVector) vector, wanted);
                    default -> null;
                };
            case DECIMAL ->
                meaning == Meaning.DECIMAL || (meaning == Meaning.UNSIGNED && !narrow)
                        ? new DecimalConversion(stored, (Types.DecimalType) wanted)
                        : null;
            case DATE -> meaning == Meaning.DATE || (meaning == Meaning.SIGNED && narrow) ? relabel(wanted) : null;
            case TIME -> {
                if (meaning == Meaning.TIME) {
                    yield rescale(stored.scale(), StoredType.MICROS, wanted);
                }
                yield meaning == Meaning.SIGNED && !narrow ? relabel(wanted) : null;
            }
            case TIMESTAMP ->
                toTimestamp(stored, wanted, StoredType.MICROS, ((Types.TimestampType) wanted).shouldAdjustToUTC());
            case TIMESTAMP_NANO ->
                toTimestamp(stored, wanted, StoredType.NANOS, ((Types.TimestampNanoType) wanted).shouldAdjustToUTC());
            case UUID -> meaning == Meaning.TEXT ? ValueConversions::parseUuids : toBytes(stored, wanted, UUID_BYTES);
            case FIXED -> toBytes(stored, wanted, ((Types.FixedType) wanted).length());
            case STRING, BINARY, GEOMETRY, GEOGRAPHY ->
                wanted.equals(stored.vectorType())
                                && (meaning == Meaning.TEXT
                                        || meaning == Meaning.BYTES
                                        || meaning == Meaning.HALF_FLOAT)
                        ? UnaryOperator.identity()
                        : null;
            case STRUCT, LIST, MAP, VARIANT, UNKNOWN -> null;
        };
    }

    private static @Nullable UnaryOperator<Vector> toInteger(Meaning meaning, boolean narrow, Type wanted) {
        boolean toLong = wanted.typeId() == Type.TypeID.LONG;
        if (meaning == Meaning.SIGNED) {
            return narrow || toLong ? relabel(wanted) : each(wanted, Math::toIntExact);
        }
        if (meaning != Meaning.UNSIGNED) {
            return null;
        }
        return each(wanted, bits -> {
            long value = narrow ? bits & 0xFFFF_FFFFL : bits;
            if (value < 0 || (!toLong && value > Integer.MAX_VALUE)) {
                throw new ArithmeticException(Long.toUnsignedString(value) + " is too large");
            }
            return value;
        });
    }

    private static Vector toFloating(DoubleVector vector, Type wanted) {
        if (wanted.typeId() == Type.TypeID.FLOAT && vector.type().typeId() == Type.TypeID.DOUBLE) {
            double[] values = vector.values();
            for (int row = 0; row < vector.size(); row++) {
                if (!vector.isNull(row) && Double.compare((float) values[row], values[row]) != 0) {
                    throw new ArithmeticException(values[row] + " would be rounded");
                }
            }
        }
        return vector.as(wanted);
    }

    private static Vector fromHalfFloats(BytesVector vector, Type wanted) {
        ByteBuffer data = ByteBuffer.wrap(vector.data()).order(ByteOrder.LITTLE_ENDIAN);
        double[] values = new double[vector.size()];
        Arrays.setAll(values, row -> vector.isNull(row) ? 0 : Float.float16ToFloat(data.getShort(vector.start(row))));
        return new DoubleVector(wanted, values.length, vector.nulls(), values);
    }

    private static @Nullable UnaryOperator<Vector> toTimestamp(
            StoredType stored, Type wanted, int scale, boolean instant) {
        long perDay = SECONDS_PER_DAY * powerOfTen(scale);
        return switch (stored.meaning()) {
            case TIMESTAMP -> rescale(stored.scale(), scale, wanted);
            case DATE -> instant ? null : each(wanted, days -> Math.multiplyExact(days, perDay));
            case INT96 -> vector -> fromInt96((BytesVector) vector, wanted, scale);
            case WALL_CLOCK -> instant ? null : vector -> fromInt96((BytesVector) vector, wanted, scale);
            default -> null;
        };
    }

    private static Vector fromInt96(BytesVector vector, Type wanted, int scale) {
        long perDay = SECONDS_PER_DAY * powerOfTen(scale);
        long nanosPerUnit = powerOfTen(StoredType.NANOS - scale);
        ByteBuffer data = ByteBuffer.wrap(vector.data()).order(ByteOrder.LITTLE_ENDIAN);
        long[] values = new long[vector.size()];
        for (int row = 0; row < values.length; row++) {
            if (!vector.isNull(row)) {
                int start = vector.start(row);
                long withinDay = Math.floorDiv(data.getLong(start), nanosPerUnit);
                long days = (long) data.getInt(start + Long.BYTES) - StoredType.JULIAN_DAY_OF_EPOCH;
                try {
                    // The start of the range's earliest day is itself out of range.
                    values[row] = days < 0
                            ? Math.addExact(Math.multiplyExact(days + 1, perDay), withinDay - perDay)
                            : Math.addExact(Math.multiplyExact(days, perDay), withinDay);
                } catch (ArithmeticException overflow) {
                    // In the last 6,000 years of its range, Spark's count from the Julian epoch wraps around.
                    values[row] = days * perDay + withinDay;
                    if (scale != StoredType.MICROS
                            || days > 0
                            || values[row] < Long.MAX_VALUE - StoredType.JULIAN_DAY_OF_EPOCH * perDay) {
                        throw overflow;
                    }
                }
            }
        }
        return new LongVector(wanted, values.length, vector.nulls(), values);
    }

    /** Digits that the table's type does not have are no part of the table's value, and are dropped. */
    private static UnaryOperator<Vector> rescale(int from, int to, Type wanted) {
        long factor = powerOfTen(Math.abs(to - from));
        if (from == to) {
            return relabel(wanted);
        }
        return each(
                wanted, from < to ? value -> Math.multiplyExact(value, factor) : value -> Math.floorDiv(value, factor));
    }

    private static long powerOfTen(int exponent) {
        return BigInteger.TEN.pow(exponent).longValueExact();
    }

    private static @Nullable UnaryOperator<Vector> toBytes(StoredType stored, Type wanted, int length) {
        if (!wanted.equals(stored.vectorType())) {
            return null;
        }
        return vector -> {
            BytesVector bytes = (BytesVector) vector;
            for (int row = 0; row < bytes.size(); row++) {
                if (!bytes.isNull(row) && bytes.length(row) != length) {
                    throw new IllegalArgumentException("it has " + bytes.length(row) + " bytes");
                }
            }
            return vector;
        };
    }

    private static Vector parseUuids(Vector vector) {
        VectorBuilder uuids = VectorBuilder.of(Types.UUIDType.get(), vector.size());
        for (int row = 0; row < vector.size(); row++) {
            if (vector.isNull(row)) {
                uuids.appendNull();
            } else if (((BytesVector) vector).length(row) == UUID_CHARACTERS) {
                uuids.append(UUID.fromString(((BytesVector) vector).string(row)));
            } else {
                throw new IllegalArgumentException("it is not the text of a UUID");
            }
        }
        return uuids.build();
    }

    private static UnaryOperator<Vector> relabel(Type wanted) {
        return vector -> ((LongVector) vector).as(wanted);
    }

    private static UnaryOperator<Vector> each(Type wanted, LongUnaryOperator function) {
        return vector -> {
            long[] stored = ((LongVector) vector).values();
            long[] values = new long[vector.size()];
            for (int row = 0; row < values.length; row++) {
                if (!vector.isNull(row)) {
                    values[row] = function.applyAsLong(stored[row]);
                }
            }
            return new LongVector(wanted, values.length, vector.nulls(), values);
        };
    }
}
