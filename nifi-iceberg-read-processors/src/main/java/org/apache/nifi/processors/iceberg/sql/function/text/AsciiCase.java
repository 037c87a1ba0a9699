package org.apache.nifi.processors.iceberg.sql.function.text;

import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.expression.ValueErrors;
import org.jspecify.annotations.Nullable;

/** Changes the case of ASCII without decoding it. */
final class AsciiCase {
    private static final int LETTERS = 26;
    private static final int CASE_BIT = 0x20;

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
        byte[] data = new byte[(int) length];
        for (int row = 0; row < size; row++) {
            System.arraycopy(values.data(), values.start(row), data, starts[row], ends[row] - starts[row]);
        }
        int signs = 0;
        for (byte unit : data) {
            signs |= unit;
        }
        if (signs < 0) {
            return null;
        }
        for (int at = 0; at < data.length; at++) {
            // Both differences are negative only for a letter.
            data[at] = (byte) (data[at] ^ (((first - 1 - data[at]) & (data[at] - first - LETTERS)) >> 2 & CASE_BIT));
        }
        return new BytesVector(values.type(), size, values.nulls(), data, starts, ends);
    }
}
