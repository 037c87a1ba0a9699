package org.apache.nifi.processors.iceberg.sql.operator.pipeline;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;

/** Keeps copies of batches, counted against the memory limit, and joins them into one. For one thread. */
public final class RowBuffer implements Execution.Sink {
    private static final long VECTOR_OVERHEAD = 112;

    private final List<Type> types;
    private final MemoryAccount memory;
    private final Cancellation cancellation;
    private final List<Piece> pieces = new ArrayList<>();
    private long size;

    private record Piece(int part, List<Vector> columns) {}

    public RowBuffer(List<Type> types, MemoryAccount memory, Cancellation cancellation) {
        this.types = types;
        this.memory = memory;
        this.cancellation = cancellation;
    }

    /** Reads all parts on several threads, and gives their rows in order. */
    public static Batch collect(Source<Part> parts, List<Type> types, MemoryAccount memory, Execution run) {
        RowBuffer all = new RowBuffer(types, memory, run);
        run.drain(parts, () -> new RowBuffer(types, memory, run)).forEach(all::addAll);
        all.pieces.sort(Comparator.comparingInt(Piece::part));
        return all.finish();
    }

    /** Takes over the rows of a buffer whose account is this one's, or a child of it that stays open. */
    public void addAll(RowBuffer other) {
        pieces.addAll(other.pieces);
        size += other.size;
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
        List<Vector> copies = new ArrayList<>(types.size());
        for (int column = 0; column < types.size(); column++) {
            copies.add(copy(column, List.of(columns.get(column))));
        }
        pieces.add(new Piece(part, copies));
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
