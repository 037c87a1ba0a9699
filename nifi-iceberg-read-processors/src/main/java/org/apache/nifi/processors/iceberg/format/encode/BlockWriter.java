package org.apache.nifi.processors.iceberg.format.encode;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Function;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.work.OrderedPipeline;
import org.apache.nifi.processors.iceberg.work.Source;

/** A format whose rows follow each other, so that runs of them can be encoded on several threads and written in order. */
public abstract class BlockWriter implements RowWriter {
    /** A block stays in the processor's cache until it is written, unless it has so many columns that it would have few rows. */
    private static final int SMALLEST_BLOCK = 512 << 10;

    private static final int LARGEST_BLOCK = 2 << 20;
    private static final int BYTES_PER_COLUMN = 8 << 10;

    private final String mimeType;
    private final List<ColumnEncoding> columns;
    private final ByteRuns rowEnd;
    private final long rowOverhead;
    private final Resources resources;

    /** @param rowEnd follows the last column */
    public BlockWriter(String mimeType, List<ColumnEncoding> columns, String rowEnd, Resources resources) {
        this.mimeType = mimeType;
        this.columns = columns;
        this.rowEnd = ByteRuns.of(rowEnd.getBytes(StandardCharsets.US_ASCII));
        this.rowOverhead =
                columns.stream().mapToLong(ColumnEncoding::bytesBefore).sum();
        this.resources = resources;
    }

    public abstract void writeHeader(OutputStream out) throws IOException;

    public void writeBlock(int rows, OutputBuffer encoded, OutputStream out) throws IOException {
        encoded.writeTo(out);
    }

    @Override
    public final Map<String, String> write(Source<Batch> rows, OutputStream out) throws IOException {
        writeHeader(out);
        try (MemoryAccount memory = resources.memory().essential("encoding large values")) {
            OrderedPipeline.run(rows.flatMap(this::cut), new Blocks(out, memory), resources.workers(), resources);
        } catch (UncheckedIOException failure) {
            throw failure.getCause();
        }
        return Map.of(MIME_TYPE, mimeType);
    }

    private Source<Run> cut(Batch batch) {
        long bytes = batch.bytes() + rowOverhead * batch.size();
        long blockBytes = Math.clamp((long) BYTES_PER_COLUMN * columns.size(), SMALLEST_BLOCK, LARGEST_BLOCK);
        int step = Math.max(1, Math.ceilDiv(batch.size(), (int) (bytes / blockBytes + 1)));
        List<Run> runs = new ArrayList<>();
        for (int from = 0; from < batch.size(); from += step) {
            runs.add(new Run(batch, from, Math.min(from + step, batch.size())));
        }
        return Source.of(runs);
    }

    private record Run(Batch batch, int from, int to) {
        /** What its block holds if that is larger than usual. It has room for Base64, so that a large value is not copied as the array grows. */
        long reserved() {
            long bytes =
                    batch.bytes() > 2 * LARGEST_BLOCK ? batch.slice(from, to).bytes() : 0;
            return bytes > 2 * LARGEST_BLOCK ? bytes / 10 * 14 : 0;
        }
    }

    /** @param reserved what a block that is larger than usual holds */
    private record Block(int rows, OutputBuffer encoded, long reserved) {}

    private final class Blocks implements OrderedPipeline.Job<Run, Block> {
        private final OutputStream out;
        /** Only arrays are kept. Old buffers would lie side by side, and their threads would fight over one cache line. */
        private final Deque<byte[]> spareArrays = new ConcurrentLinkedDeque<>();

        private final MemoryAccount memory;

        Blocks(OutputStream out, MemoryAccount memory) {
            this.memory = memory;
            this.out = out;
        }

        @Override
        public Function<Run, Block> newPreparer() {
            ColumnarRowEncoder slots = new ColumnarRowEncoder();
            List<Function<Vector, ColumnarRowEncoder.Column>> encoders =
                    columns.stream().map(ColumnEncoding::newEncoder).toList();
            return run -> {
                Batch batch = run.batch();
                List<ColumnarRowEncoder.Column> parts = new ArrayList<>();
                for (int column = 0; column < columns.size(); column++) {
                    parts.add(encoders.get(column).apply(batch.column(column)));
                }
                parts.add(rows -> rows.append(rowEnd));
                long reserved = run.reserved();
                memory.reserve(reserved);
                OutputBuffer encoded = reserved > 0
                        ? new OutputBuffer(memory.arrayLength(reserved))
                        : new OutputBuffer(Objects.requireNonNullElseGet(spareArrays.poll(), () -> new byte[1 << 12]));
                slots.encode(parts, run.from(), run.to(), encoded);
                return new Block(run.to() - run.from(), encoded, reserved);
            };
        }

        @Override
        public long bytesOf(Block block) {
            return block.encoded().array().length;
        }

        @Override
        public void finish(Block block) {
            try {
                writeBlock(block.rows(), block.encoded(), out);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
            if (block.reserved() == 0) {
                spareArrays.push(block.encoded().array());
            }
            memory.release(block.reserved());
        }
    }
}
