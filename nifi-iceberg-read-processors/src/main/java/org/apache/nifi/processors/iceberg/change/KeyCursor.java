package org.apache.nifi.processors.iceberg.change;

import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.RowKeys;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** Gives the rows of a side one at a time, as keys, and notes where each file starts. */
final class KeyCursor implements AutoCloseable {
    private final int[] fileStarts;
    private final Source<Batch> batches;
    private @Nullable RowKeys keys;
    private int batchRows;
    private int inBatch;
    private int given;

    KeyCursor(ChangeSide side, Types.StructType columns) {
        fileStarts = new int[side.fileCount() + 1];
        batches = Source.<Integer>of(
                        IntStream.range(0, side.fileCount()).boxed().toList())
                .flatMap(file -> {
                    fileStarts[file] = given;
                    return side.open(file, columns);
                });
    }

    /** The key of the next row, or null at the end. */
    byte @Nullable [] next() {
        if (keys == null || inBatch == batchRows) {
            Batch batch = batches.next();
            if (batch == null) {
                fileStarts[fileStarts.length - 1] = given;
                return null;
            }
            if (given + batch.size() < 0) {
                throw IcebergReadException.unsupported("One commit rewrote more than " + Integer.MAX_VALUE
                        + " rows that can cancel each other, which is too many to compare");
            }
            keys = new RowKeys(batch.columns());
            batchRows = batch.size();
            inBatch = 0;
        }
        given++;
        return keys.key(inBatch++);
    }

    /** The number of the row that {@link #next} last gave. */
    int row() {
        return given - 1;
    }

    /** Complete once the rows have ended. */
    int[] fileStarts() {
        return fileStarts;
    }

    @Override
    public void close() {
        batches.close();
    }
}
