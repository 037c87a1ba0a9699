package org.apache.nifi.processors.iceberg.batch;

import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;

/** Tells how many bytes each row takes, so that operators which repeat or reorder rows keep their batches small. */
public final class RowSizes {
    /** The bytes at which a batch is full. */
    public static final long BATCH_BYTES = 4 << 20;

    public static final int WIDE_DECIMAL = 76;
    private static final long SMALL_ROW = BATCH_BYTES / Batch.PREFERRED_ROWS;

    private final List<Vector> columns;
    private final long largestRow;
    private final boolean large;
    private long mean;

    public RowSizes(List<Vector> columns) {
        this.columns = columns;
        this.largestRow = columns.stream().mapToLong(RowSizes::largest).sum();
        this.large = largestRow > SMALL_ROW;
    }

    /** False if any batch of the usual number of these rows is small enough. */
    public boolean isLarge() {
        return large;
    }

    /** No row is larger. */
    public long largestRow() {
        return largestRow;
    }

    /** At least 1. */
    public long mean() {
        if (mean == 0) {
            mean = 1
                    + columns.stream()
                            .mapToLong(column -> column.bytes() / Math.max(1, column.size()))
                            .sum();
        }
        return mean;
    }

    public long of(int row) {
        long bytes = 0;
        for (Vector column : columns) {
            bytes += of(column, row);
        }
        return bytes;
    }

    /** The rows of the measured batch at the positions {@code from} up to {@code to}, in batches of a good size. */
    public Source<Batch> gather(Batch batch, IntUnaryOperator rowAt, int from, int to, Cancellation cancellation) {
        int[] position = {from};
        return Sources.generate(() -> {
            cancellation.check();
            int[] rows = new int[Math.min(Batch.PREFERRED_ROWS, to - position[0])];
            int count = 0;
            long bytes = 0;
            while (count < rows.length && bytes < BATCH_BYTES) {
                int row = rowAt.applyAsInt(position[0]++);
                rows[count++] = row;
                bytes += large ? of(row) : 0;
            }
            return count == 0 ? null : batch.take(rows, count);
        });
    }

    /** The batch, in pieces if it is too large. */
    public static Source<Batch> split(Batch batch, Cancellation cancellation) {
        if (batch.size() > 0 && batch.size() <= Batch.PREFERRED_ROWS && batch.bytes() <= BATCH_BYTES) {
            return Source.of(List.of(batch));
        }
        return new RowSizes(batch.columns()).gather(batch, row -> row, 0, batch.size(), cancellation);
    }

    private static long largest(Vector column) {
        if (column instanceof LongVector || column instanceof DoubleVector || column instanceof BooleanVector) {
            return Long.BYTES;
        }
        long largest = 0;
        for (int row = 0; row < column.size(); row++) {
            largest = Math.max(largest, of(column, row));
        }
        return largest;
    }

    public static long of(Vector column, int row) {
        if (column instanceof BytesVector bytes) {
            return Long.BYTES + (long) bytes.length(row);
        }
        return switch (column) {
            case WideDecimalVector decimals -> WIDE_DECIMAL;
            case StructVector struct ->
                1 + struct.fields().stream().mapToLong(field -> of(field, row)).sum();
            case ListVector list -> ofRange(list.elements(), list.offsets(), row);
            case MapVector map -> ofRange(map.keys(), map.offsets(), row) + ofRange(map.values(), map.offsets(), row);
            default -> Long.BYTES;
        };
    }

    private static long ofRange(Vector children, int[] offsets, int row) {
        long bytes = Integer.BYTES;
        for (int child = offsets[row]; child < offsets[row + 1]; child++) {
            bytes += of(children, child);
        }
        return bytes;
    }
}
