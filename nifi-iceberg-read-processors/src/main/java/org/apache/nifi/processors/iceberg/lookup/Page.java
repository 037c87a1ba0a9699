package org.apache.nifi.processors.iceberg.lookup;

import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.spill.BatchDecoder;
import org.apache.nifi.processors.iceberg.spill.BatchEncoder;

/** A few rows that are decoded together: their number, their keys' hashes in ascending order, and the rows themselves. */
final class Page {
    private final ByteBuffer bytes;
    private final int start;

    Page(byte[] bytes, int start) {
        this.bytes = ByteBuffer.wrap(bytes);
        this.start = start;
    }

    static byte[] encode(int[] hashes, Batch rows) {
        ByteBuffer values = BatchEncoder.encode(
                        rows, IntStream.range(0, rows.size()).toArray())
                .flip();
        ByteBuffer page = ByteBuffer.allocate(Integer.BYTES * (1 + rows.size()) + values.limit())
                .putInt(rows.size());
        for (int row = 0; row < rows.size(); row++) {
            page.putInt(hashes[row]);
        }
        return page.put(values).array();
    }

    int size() {
        return bytes.getInt(start);
    }

    int hash(int row) {
        return bytes.getInt(start + Integer.BYTES * (1 + row));
    }

    Batch rows(Types.StructType type) {
        return BatchDecoder.decode(bytes.array(), start + Integer.BYTES * (1 + size()), type, size());
    }
}
