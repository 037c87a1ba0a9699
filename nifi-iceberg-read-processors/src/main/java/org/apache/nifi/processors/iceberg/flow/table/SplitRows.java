package org.apache.nifi.processors.iceberg.flow.table;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Rows;
import org.apache.nifi.processors.iceberg.change.SplitReader;
import org.apache.nifi.processors.iceberg.flow.output.FlowFileEncoder;
import org.apache.nifi.processors.iceberg.flow.output.OutputFormat;
import org.apache.nifi.processors.iceberg.flow.output.OutputSettings;
import org.apache.nifi.processors.iceberg.flow.output.RowFeed;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.read.SliceReader;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.split.RowSplit;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.work.ReadAhead;
import org.apache.nifi.processors.iceberg.work.Source;

/** The rows of a read's splits, in order, read ahead on several threads. */
final class SplitRows implements AutoCloseable {
    /** What each thread may hold ready. More would not speed up the output, which takes one split at a time. */
    private static final long READ_AHEAD_BYTES = 8L << 20;

    private final FileIO io;
    private final long mostRows;
    private final boolean mayCopy;
    private final ReadOptions options;
    private final SliceReader slices;
    private final SplitReader reader;

    private record Numbered(long index, Split split, long rowsToSkip) {}

    SplitRows(Run run, BoundRead read, FileIO io, OutputSettings output) {

        this.io = io;
        mostRows = output.mostRows();
        mayCopy = output.format() instanceof OutputFormat.Parquet && read.keepsRowsAsStored();
        options = run.readOptions(output.vectorised());
        slices = new SliceReader(read.table(), io, options);
        reader = read.reader(slices, options.resources());
    }

    Types.StructType type() {
        return reader.outputType();
    }

    /** Whether rows may come as whole row groups, which leave a FlowFile short of its limit. */
    boolean mayCopy() {
        return mayCopy;
    }

    /** @param rowsToSkip of the first split, whose index is {@code firstIndex} */
    RowFeed feed(Source<Split> splits, long firstIndex, long rowsToSkip, FlowFileEncoder encoder) {
        AtomicLong indexes = new AtomicLong(firstIndex);
        Source<Numbered> numbered = (mayCopy ? splits : reader.prefetching(splits)).map(split -> {
            long index = indexes.getAndIncrement();
            return new Numbered(index, split, index == firstIndex ? rowsToSkip : 0);
        });
        ReadAhead.Job<Numbered, RowFeed.Piece> job = new ReadAhead.Job<>() {
            @Override
            public Source<RowFeed.Piece> open(Numbered split) {
                return piecesOf(split, encoder);
            }

            @Override
            public long bytesOf(RowFeed.Piece piece) {
                return piece.rows().bytes();
            }
        };
        return new RowFeed(options.resources().readAhead(numbered, job, READ_AHEAD_BYTES, options.cancellation()));
    }

    private Source<RowFeed.Piece> piecesOf(Numbered numbered, FlowFileEncoder encoder) {
        String key = numbered.split().key();
        AtomicLong offsets = new AtomicLong();
        Source<Rows> all = mayCopy && numbered.rowsToSkip() == 0 && numbered.split() instanceof RowSplit split
                ? Source.<FileSlice>of(split.slices()).flatMap(slice -> copy(slice, encoder))
                : decode(numbered.split());
        return all.map(rows -> {
            RowFeed.Piece piece = new RowFeed.Piece(numbered.index(), key, offsets.getAndAdd(rows.size()), rows);
            long delivered = numbered.rowsToSkip() - piece.offset();
            if (delivered >= rows.size()) {
                return null;
            }
            return delivered > 0 ? piece.from((int) delivered) : piece;
        });
    }

    private Source<Rows> copy(FileSlice slice, FlowFileEncoder encoder) {
        Optional<List<Rows>> groups =
                encoder.undecoded(slice, io).filter(all -> all.stream().allMatch(group -> group.size() <= mostRows));
        if (groups.isEmpty()) {
            return decode(new RowSplit(List.of(slice)));
        }
        options.counters().files.increment();
        options.counters().bytes.add(slice.bytes());
        return Source.of(groups.get());
    }

    private Source<Rows> decode(Split split) {
        return reader.open(split).<Rows>map(Batch::detached);
    }

    @Override
    public void close() {
        reader.close();
        slices.close();
    }
}
