package org.apache.nifi.processors.iceberg.sql.function.text;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.expression.ValueErrors;
import org.jspecify.annotations.Nullable;

/** Changes the case of ASCII without decoding it. */
final class AsciiCase {
    private static final int LETTERS = 26;
    private static final int CASE_BIT = 0x20;
    private static final int SIGN = 0x80;
    private static final long EACH_BYTE = 0x0101010101010101L;
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private AsciiCase() {}

    /**
     * Null if a value is not all ASCII.
     *
     * @param firstLetter the first of the letters that change
     */
    static @Nullable Vector change(BytesVector values, char firstLetter, String operation) {
        int first = Integer.MAX_VALUE;
        int end = 0;
        long length = 0;
        for (int row = 0; row < values.size(); row++) {
            first = Math.min(first, values.start(row));
            end = Math.max(end, values.end(row));
            length += values.isNull(row) ? 0 : values.length(row);
        }
        ValueErrors.checkBatchBytes(operation, length);
        // One copy of a page's values, with the lengths between them, is faster than a copy of each. A length may look
        // like no ASCII.
        if (first < end && end - first <= 2 * length) {
            BytesVector copy = withGaps(values, first, end);
            if (change(copy.data(), firstLetter)) {
                return copy;
            }
        }
        BytesVector copy = withoutGaps(values, (int) length);
        return change(copy.data(), firstLetter) ? copy : null;
    }

    private static BytesVector withGaps(BytesVector values, int first, int end) {
        int[] starts = new int[values.size()];
        int[] ends = new int[values.size()];
        for (int row = 0; row < starts.length; row++) {
            starts[row] = values.start(row) - first;
            ends[row] = values.end(row) - first;
        }
        byte[] data = new byte[end - first + Long.BYTES];
        System.arraycopy(values.data(), first, data, 0, end - first);
        return new BytesVector(values.type(), starts.length, values.nulls(), data, starts, ends);
    }

    private static BytesVector withoutGaps(BytesVector values, int length) {
        int[] starts = new int[values.size()];
        int[] ends = new int[values.size()];
        byte[] data = new byte[length + Long.BYTES];
        int used = 0;
        for (int row = 0; row < starts.length; row++) {
            starts[row] = used;
            used += values.isNull(row) ? 0 : values.length(row);
            ends[row] = used;
            System.arraycopy(values.data(), values.start(row), data, starts[row], used - starts[row]);
        }
        return new BytesVector(values.type(), starts.length, values.nulls(), data, starts, ends);
    }

    /** Changes all but the last word in place, and returns whether it was all ASCII. */
    private static boolean change(byte[] data, char first) {
        long signs = 0;
        for (int at = 0; at < data.length - Long.BYTES; at += Long.BYTES) {
            long units = (long) WORDS.get(data, at);
            signs |= units;
            // In each byte, the first sum reaches the sign from the first letter on, and the second after the last.
            long letters = (units + (SIGN - first) * EACH_BYTE) & ~(units + (SIGN - first - LETTERS) * EACH_BYTE);
            WORDS.set(data, at, units ^ (letters >>> 2 & CASE_BIT * EACH_BYTE));
        }
        return (signs & EACH_BYTE << 7) == 0;
    }
}
