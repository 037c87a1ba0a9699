package org.apache.nifi.processors.iceberg.sql.operator.pipeline;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.spill.SpillFile;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.work.Source;

/** Rows that are read again later. They are in the heap while there is room, and on disk after that. Safe for several threads. */
public final class HeldRows implements Execution.Sink, AutoCloseable {
    private static final int BATCHES_PER_PART = 16;

    private final Workspace space;
    private final List<Piece> pieces = new ArrayList<>();

    private record Piece(int part, Supplier<Batch> rows) {}

    /** @param space is closed with the rows */
    public HeldRows(Workspace space) {
        this.space = space;
    }

    @Override
    public void accept(Batch batch, int part) {
        Supplier<Batch> rows;
        // The operators that read them need room too.
        if (space.mayTake(2 * batch.bytes() + space.memory().bytes())) {
            RowBuffer buffer =
                    new RowBuffer(batch.columns().stream().map(Vector::type).toList(), space.memory(), space);
            buffer.add(batch.columns(), batch.size());
            Batch copy = buffer.finish();
            rows = () -> copy;
        } else {
            SpillFile file = space.file();
            SpillFile.Block block = file.write(batch);
            Types.StructType type =
                    Vectors.struct(batch.columns().stream().map(Vector::type).toList());
            rows = () -> file.read(block, type);
        }
        synchronized (this) {
            pieces.add(new Piece(part, rows));
        }
    }

    public synchronized boolean isEmpty() {
        return pieces.isEmpty();
    }

    /** In the order of the parts that they came in. */
    public synchronized Source<Part> parts() {
        pieces.sort(Comparator.comparingInt(Piece::part));
        return Operator.inParts(
                List.copyOf(pieces), BATCHES_PER_PART, piece -> piece.rows().get(), space);
    }

    @Override
    public void close() {
        space.close();
    }
}
