package org.apache.nifi.processors.iceberg.flow;

import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.change.SplitReader;
import org.apache.nifi.processors.iceberg.read.SliceReader;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.work.Source;

/** The rows of a read's splits, in order, read ahead on several threads. */
final class SplitRows implements AutoCloseable {
    /** What each thread may hold ready. More would not speed up the output, which takes one split at a time. */
    private static final long READ_AHEAD_BYTES = 8L << 20;

    private final Run run;
    private final SliceReader slices;
    private final SplitReader reader;

    private record Numbered(long index, Split split, long rowsToSkip) {}

    SplitRows(Run run, BoundRead read, FileIO io, OutputSettings output) {
        this.run = run;
        slices = new SliceReader(read.table().table(), io, run.readOptions(output.vectorised(), run::check));
        reader = read.reader(slices, run::check);
    }

    Types.StructType type() {
        return reader.outputType();
    }

    /** @param rowsToSkip of the first split, whose index is {@code firstIndex} */
    RowFeed feed(Source<Split> splits, long firstIndex, long rowsToSkip) {
        AtomicLong indexes = new AtomicLong(firstIndex);
        Source<Numbered> numbered = splits.map(split -> {
            long index = indexes.getAndIncrement();
            return new Numbered(index, split, index == firstIndex ? rowsToSkip : 0);
        });
        return new RowFeed(run.workers()
                .readAhead(numbered, this::open, piece -> piece.rows().bytes(), READ_AHEAD_BYTES, run::check));
    }

    private Source<RowFeed.Piece> open(Numbered numbered) {
        String key = numbered.split().key();
        AtomicLong offsets = new AtomicLong();
        return reader.open(numbered.split()).map(rows -> {
            RowFeed.Piece piece = new RowFeed.Piece(numbered.index(), key, offsets.getAndAdd(rows.size()), rows);
            long delivered = numbered.rowsToSkip() - piece.offset();
            if (delivered >= rows.size()) {
                return null;
            }
            return delivered > 0 ? piece.from((int) delivered) : piece;
        });
    }

    @Override
    public void close() {
        slices.close();
    }
}
