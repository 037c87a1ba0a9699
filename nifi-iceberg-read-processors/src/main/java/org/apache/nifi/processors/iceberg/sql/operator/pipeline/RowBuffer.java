package org.apache.nifi.processors.iceberg.sql.operator.pipeline;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.work.Cancellation;

/** Keeps copies of batches, counted against the memory limit, and joins them into one. For one thread. */
public final class RowBuffer implements Execution.Sink {
    private static final long VECTOR_OVERHEAD = 112;

    private final List<Type> types;
    private final MemoryAccount memory;
    private final Cancellation cancellation;
    private final List<Piece> pieces = new ArrayList<>();
    private long size;

    private final long[] columnBytes;

    private record Piece(int part, Deque<Vector> columns, int rows) {}

    public RowBuffer(List<Type> types, MemoryAccount memory, Cancellation cancellation) {
        this.types = types;
        this.columnBytes = new long[types.size()];
        this.memory = memory;
        this.cancellation = cancellation;
    }

    /** The rows of the buffers of several threads, in the order of their parts. Their accounts are this one, or its children. */
    public static Batch join(
            List<RowBuffer> buffers, List<Type> types, MemoryAccount memory, Cancellation cancellation) {
        RowBuffer all = new RowBuffer(types, memory, cancellation);
        for (RowBuffer buffer : buffers) {
            all.pieces.addAll(buffer.pieces);
            all.size += buffer.size;
        }
        all.pieces.sort(Comparator.comparingInt(Piece::part));
        return all.finish();
    }

    @Override
    public void accept(Batch batch, int part) {
        add(batch.columns(), batch.size(), part);
    }

    public void add(List<Vector> columns, int rows) {
        add(columns, rows, 0);
    }

    private void add(List<Vector> columns, int rows, int part) {
        size += rows;
        if (types.isEmpty()) {
            return;
        }
        Deque<Vector> copies = new ArrayDeque<>(types.size());
        for (int column = 0; column < types.size(); column++) {
            copies.add(copy(column, List.of(columns.get(column))));
            columnBytes[column] += copies.getLast().bytes();
        }
        pieces.add(new Piece(part, copies, rows));
    }

    private Vector copy(int column, List<Vector> vectors) {
        long bytes = VectorCopies.bytes(vectors);
        memory.reserve(bytes + VECTOR_OVERHEAD);
        memory.arrayLength(bytes);
        Vector copy = VectorCopies.concatenate(types.get(column), vectors);
        memory.reserve(copy.bytes() - bytes);
        return copy;
    }

    public long size() {
        return size;
    }

    /** What {@link #finish} takes for a moment. */
    public long finishingBytes() {
        return Arrays.stream(columnBytes).max().orElse(0);
    }

    /** Gives the rows as they came, and releases them. The buffer is empty afterwards. */
    public void drain(Consumer<Batch> action) {
        for (int index = 0; index < pieces.size(); index++) {
            Piece piece = pieces.get(index);
            action.accept(Vectors.batch(List.copyOf(piece.columns()), piece.rows()));
            memory.release(piece.columns().stream()
                    .mapToLong(vector -> vector.bytes() + VECTOR_OVERHEAD)
                    .sum());
            piece.columns().clear();
        }
        for (long left = types.isEmpty() ? size : 0; left > 0; left -= Batch.PREFERRED_ROWS) {
            action.accept(Vectors.batch(List.of(), (int) Math.min(left, Batch.PREFERRED_ROWS)));
        }
        pieces.clear();
        Arrays.fill(columnBytes, 0);
        size = 0;
    }

    /** All rows as one batch, which stays reserved. The buffer is not used again. */
    public Batch finish() {
        int rows = memory.arrayLength(size);
        List<Vector> columns = new ArrayList<>();
        // Column by column, so that only one of them is ever held twice.
        for (int column = 0; column < types.size(); column++) {
            cancellation.check();
            List<Vector> vectors = new ArrayList<>(pieces.size());
            pieces.forEach(piece -> vectors.add(piece.columns().removeFirst()));
            if (vectors.size() == 1) {
                columns.add(vectors.getFirst());
            } else {
                columns.add(copy(column, vectors));
                memory.release(vectors.stream()
                        .mapToLong(vector -> vector.bytes() + VECTOR_OVERHEAD)
                        .sum());
            }
        }
        return Vectors.batch(columns, rows);
    }
}
