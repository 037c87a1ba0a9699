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
     * @param first the first of the letters that change
     */
    static @Nullable Vector change(BytesVector values, char first, String operation) {
        int size = values.size();
        int[] starts = new int[size];
        int[] ends = new int[size];
        long length = 0;
        for (int row = 0; row < size; row++) {
            starts[row] = (int) length;
            length += values.isNull(row) ? 0 : values.length(row);
            ends[row] = (int) length;
        }
        ValueErrors.checkBatchBytes(operation, length);
        byte[] data = new byte[(int) length + Long.BYTES];
        for (int row = 0; row < size; row++) {
            System.arraycopy(values.data(), values.start(row), data, starts[row], ends[row] - starts[row]);
        }
        long signs = 0;
        for (int at = 0; at < length; at += Long.BYTES) {
            long units = (long) WORDS.get(data, at);
            signs |= units;
            // In each byte, the first sum reaches the sign from the first letter on, and the second after the last.
            long letters = (units + (SIGN - first) * EACH_BYTE) & ~(units + (SIGN - first - LETTERS) * EACH_BYTE);
            WORDS.set(data, at, units ^ (letters >>> 2 & CASE_BIT * EACH_BYTE));
        }
        return (signs & EACH_BYTE << 7) != 0
                ? null
                : new BytesVector(values.type(), size, values.nulls(), data, starts, ends);
    }
}
