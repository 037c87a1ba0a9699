package org.apache.nifi.processors.iceberg.format;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Workers;
import org.jspecify.annotations.Nullable;

/** A format whose rows follow each other, so that runs of them can be encoded on several threads and written in order. */
abstract class BlockWriter implements RowWriter {
    /** Bounds the memory that a block takes, however wide its batch is. */
    private static final long BLOCK_BYTES = 2 << 20;

    private final String mimeType;
    private final Workers workers;
    private final Cancellation cancellation;
    /** Only arrays are kept. Old buffers would lie side by side, and their threads would fight over one cache line. */
    private final Queue<byte[]> spareArrays = new ConcurrentLinkedQueue<>();

    BlockWriter(String mimeType, Workers workers, Cancellation cancellation) {
        this.mimeType = mimeType;
        this.workers = workers;
        this.cancellation = cancellation;
    }

    abstract void writeHeader(OutputStream out) throws IOException;

    abstract ValueEncoder rowEncoder(Batch batch);

    /** The bytes that a row takes beyond its values. */
    int rowOverhead() {
        return 0;
    }

    void writeBlock(int rows, OutputBuffer encoded, OutputStream out) throws IOException {
        encoded.writeTo(out);
    }

    @Override
    public final Map<String, String> write(Source<Batch> rows, OutputStream out) throws IOException {
        writeHeader(out);
        try (Source<Block> blocks = workers.map(borrow(rows).flatMap(this::cut), this::encode, cancellation)) {
            for (Block block = blocks.next(); block != null; block = blocks.next()) {
                cancellation.check();
                writeBlock(block.rows(), block.encoded(), out);
                spareArrays.add(block.encoded().array());
            }
        }
        return Map.of(MIME_TYPE, mimeType);
    }

    private Source<Run> cut(Batch batch) {
        long bytes = batch.bytes() + (long) rowOverhead() * batch.size();
        int step = Math.max(1, Math.ceilDiv(batch.size(), (int) (bytes / BLOCK_BYTES + 1)));
        List<Run> runs = new ArrayList<>();
        for (int from = 0; from < batch.size(); from += step) {
            runs.add(new Run(batch, from, Math.min(from + step, batch.size())));
        }
        return Source.of(runs);
    }

    private Block encode(Run run) {
        OutputBuffer out = new OutputBuffer(Objects.requireNonNullElseGet(spareArrays.poll(), () -> new byte[1 << 12]));
        ValueEncoder encoder = rowEncoder(run.batch());
        for (int row = run.from(); row < run.to(); row++) {
            encoder.write(row, out);
        }
        return new Block(run.to() - run.from(), out);
    }

    /** The same items, in a stream that leaves the caller's open when it is closed. */
    private static Source<Batch> borrow(Source<Batch> rows) {
        return new Source<>() {
            @Override
            public @Nullable Batch next() {
                return rows.next();
            }

            @Override
            public void close() {}
        };
    }

    private record Run(Batch batch, int from, int to) {}

    private record Block(int rows, OutputBuffer encoded) {}
}
