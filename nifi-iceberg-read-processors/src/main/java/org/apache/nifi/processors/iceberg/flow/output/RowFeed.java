package org.apache.nifi.processors.iceberg.flow.output;

import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Rows;
import org.apache.nifi.processors.iceberg.work.PeekingSource;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** Cuts a stream of rows into the portions of FlowFiles, and knows where in the stream the next portion starts. */
public final class RowFeed implements AutoCloseable {
    private final PeekingSource<Piece> pieces;

    /** @param offset how many rows of its split come before these */
    public record Piece(long splitIndex, String splitKey, long offset, Rows rows) {
        public static Piece of(Rows rows) {
            return new Piece(0, "", 0, rows);
        }

        public Piece from(int row) {
            Batch batch = (Batch) rows;
            return new Piece(splitIndex, splitKey, offset + row, batch.slice(row, batch.size()));
        }
    }

    public RowFeed(Source<Piece> pieces) {
        this.pieces = new PeekingSource<>(pieces);
    }

    /** The piece that the next portion starts with, or null at the end. */
    public @Nullable Piece peek() {
        return pieces.peek();
    }

    public @Nullable Piece takePeeked() {
        return pieces.takePeeked();
    }

    /** The next rows, at most so many. Null at the end, or if the next rows are undecoded and do not fit. */
    @Nullable
    Rows take(long most) {
        Piece piece = most == 0 ? null : pieces.peek();
        if (piece == null) {
            return null;
        }
        if (piece.rows().size() <= most) {
            pieces.next();
            return piece.rows();
        }
        if (piece.rows() instanceof Batch batch) {
            pieces.putBack(piece.from((int) most));
            return batch.slice(0, (int) most);
        }
        return null;
    }

    @Override
    public void close() {
        pieces.close();
    }
}
