package org.apache.nifi.processors.iceberg.sql.operator.join;

import java.util.List;
import java.util.Objects;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.spill.SpillFile;
import org.apache.nifi.processors.iceberg.spill.SpilledRows;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RowBuffer;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Workspace;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.jspecify.annotations.Nullable;

/** Reads an input of a join into memory for as long as it fits. If it does not, its rows can still be read as parts. */
final class BuildAttempt implements AutoCloseable {
    private static final int BLOCKS_PER_PART = 64;

    private final HashJoin join;
    private final Source<Part> parts;
    private final Workspace space;
    private final List<RowBuffer> buffers;
    private volatile @Nullable SpilledRows overflow;

    BuildAttempt(HashJoin join, Source<Part> parts, Workspace space) {
        this.join = join;
        this.parts = Sources.whenClosed(parts, () -> {});
        this.space = space;
        try {
            Source<Part> whileFitting = Sources.generate(() -> overflow == null ? parts.next() : null);
            buffers = space.run().drain(whileFitting, Collector::new).stream()
                    .map(collector -> collector.buffer)
                    .toList();
        } catch (RuntimeException | Error failure) {
            parts.close();
            throw failure;
        }
        if (overflow != null) {
            buffers.forEach(this::spill);
        }
    }

    private final class Collector implements Execution.Sink {
        private final RowBuffer buffer = new RowBuffer(join.keptTypes(), space.memory(), space);

        @Override
        public void accept(Batch batch, int part) {
            // The build is held while the operators above work, so it leaves them some room.
            long more = batch.bytes()
                    + space.run().parallelism() * join.indexBytes(buffer)
                    + space.memory().bytes() / 4;
            if (overflow == null && space.mayTake(more)) {
                buffer.accept(join.kept(batch), part);
            } else {
                spill(buffer);
                overflow(batch).add(batch);
            }
        }
    }

    private void spill(RowBuffer buffer) {
        buffer.drain(kept -> overflow(join.unkept(kept)).add(join.unkept(kept)));
    }

    private synchronized SpilledRows overflow(Batch sample) {
        SpilledRows rows = overflow == null ? new SpilledRows(space.file(), sample.type()) : overflow;
        overflow = rows;
        return rows;
    }

    /** Null if the rows did not fit. */
    HashJoin.@Nullable Built built() {
        if (overflow != null) {
            return null;
        }
        parts.close();
        return join.new Built(RowBuffer.join(buffers, join.keptTypes(), space.memory(), space), space.memory());
    }

    /** All rows of an input that did not fit: those that were spilled, and the parts that were not begun. */
    Source<Part> parts() {
        SpilledRows rows = Objects.requireNonNull(overflow);
        Source<Part> spilled = Sources.pack(Source.<SpillFile.Block>of(rows.blocks()), block -> 1, BLOCKS_PER_PART)
                .<Part>map(blocks -> () -> Source.<SpillFile.Block>of(blocks).map(rows::read));
        return Sources.whenClosed(Sources.concat(List.of(() -> spilled, () -> parts)), this::close);
    }

    @Override
    public void close() {
        parts.close();
    }
}
