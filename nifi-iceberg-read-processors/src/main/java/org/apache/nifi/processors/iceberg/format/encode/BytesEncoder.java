package org.apache.nifi.processors.iceberg.format.encode;

import java.nio.charset.StandardCharsets;
import org.apache.nifi.processors.iceberg.batch.BytesVector;

/** Encodes one range of bytes. */
@FunctionalInterface
public interface BytesEncoder {
    void write(byte[] data, int start, int end, OutputBuffer out);

    default void write(String text, OutputBuffer out) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        write(bytes, 0, bytes.length, out);
    }

    default ValueEncoder over(BytesVector vector) {
        byte[] data = vector.data();
        return (row, out) -> write(data, vector.start(row), vector.end(row), out);
    }
}
