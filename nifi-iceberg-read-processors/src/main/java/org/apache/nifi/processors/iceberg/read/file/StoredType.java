package org.apache.nifi.processors.iceberg.read.file;

import java.util.UUID;
import org.apache.iceberg.types.Type;

/**
 * What a file says about the values of one of its primitive columns.
 *
 * @param vectorType the type of the vectors that the file's reader gives
 * @param name as the file's format calls it, for messages
 * @param precision of a decimal
 * @param scale of a decimal, or the digits after the second of a time or timestamp
 */
public record StoredType(Meaning meaning, Type vectorType, String name, int precision, int scale) {
    public static final int MILLIS = 3;
    public static final int MICROS = 6;
    public static final int NANOS = 9;
    public static final int JULIAN_DAY_OF_EPOCH = 2_440_588;

    public enum Meaning {
        BOOLEAN,
        SIGNED,
        UNSIGNED,
        FLOATING,
        /** Two little-endian bytes of IEEE 754. */
        HALF_FLOAT,
        /** Unscaled, as numbers or as big-endian bytes. */
        DECIMAL,
        DATE,
        TIME,
        TIMESTAMP,
        /** Twelve little-endian bytes: the nanosecond of the day, then the Julian day. */
        INT96,
        /** Like INT96, but on the clock of the writer's zone, and so not an instant. */
        WALL_CLOCK,
        TEXT,
        BYTES,
        ALWAYS_NULL,
        /** Something that no Iceberg type can hold. */
        OTHER
    }

    public static StoredType of(Meaning meaning, Type vectorType, String name) {
        return new StoredType(meaning, vectorType, name, 0, 0);
    }

    /** Bytes are labelled with the wanted type from the start, which saves a copy. */
    StoredType labelledFor(Type wanted) {
        boolean heldAsBytes =
                switch (wanted.typeId()) {
                    case STRING, GEOMETRY, GEOGRAPHY -> meaning == Meaning.TEXT || meaning == Meaning.BYTES;
                    case FIXED, BINARY ->
                        meaning == Meaning.TEXT || meaning == Meaning.BYTES || meaning == Meaning.HALF_FLOAT;
                    case UUID -> meaning == Meaning.BYTES;
                    default -> false;
                };
        return heldAsBytes ? new StoredType(meaning, wanted, name, precision, scale) : this;
    }
}
