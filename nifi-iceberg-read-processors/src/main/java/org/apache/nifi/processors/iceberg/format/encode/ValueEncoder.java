package org.apache.nifi.processors.iceberg.format.encode;

import org.apache.nifi.processors.iceberg.batch.Vector;

/** Encodes the rows of one vector. It may keep scratch space, so it serves one thread. */
@FunctionalInterface
public interface ValueEncoder {
    void write(int row, OutputBuffer out);

    /** Writes the given bytes in place of each NULL of the vector. */
    default ValueEncoder orIfNull(Vector vector, byte[] absent) {
        boolean[] nulls = vector.nulls();
        if (nulls == null) {
            return this;
        }
        return (row, out) -> {
            if (nulls[row]) {
                out.put(absent);
            } else {
                write(row, out);
            }
        };
    }
}
