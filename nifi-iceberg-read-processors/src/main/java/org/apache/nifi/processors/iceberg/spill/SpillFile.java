package org.apache.nifi.processors.iceberg.spill;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.work.Monitor;

/** Blocks of bytes or of rows in a temporary file, which are read in any order. Safe for several threads. */
public final class SpillFile implements AutoCloseable {
    /** The JDK copies through a buffer outside the heap, of the size of the largest transfer, which each thread keeps. */
    private static final int LARGEST_TRANSFER = 256 << 10;

    private final Spills owner;
    private final String purpose;
    private final FileChannel channel;
    private long size;
    private boolean closed;

    /** @param rows 0 for a block of bytes */
    public record Block(long offset, int length, int rows) {}

    SpillFile(Spills owner, String purpose) {
        this.owner = owner;
        this.purpose = purpose;
        try {
            channel = owner.folder.open();
        } catch (IOException failure) {
            throw owner.folder.failure(purpose, failure);
        }
    }

    public Block write(byte[] bytes, int length) {
        return write(bytes, length, 0);
    }

    public Block write(Batch batch) {
        return write(batch, IntStream.range(0, batch.size()).toArray(), 0, batch.size());
    }

    /** Writes the rows at the positions {@code from} up to {@code to}. */
    public Block write(Batch batch, int[] rows, int from, int to) {
        ByteBuffer encoded = BatchEncoder.encode(batch, Arrays.copyOfRange(rows, from, to));
        return write(encoded.array(), encoded.position(), to - from);
    }

    private Block write(byte[] bytes, int length, int rows) {
        try {
            long offset = claim(length);
            for (int done = 0; done < length; ) {
                done += channel.write(
                        ByteBuffer.wrap(bytes, done, Math.min(LARGEST_TRANSFER, length - done)), offset + done);
            }
            owner.monitor.note(Monitor.Event.SPILL, length, null);
            return new Block(offset, length, rows);
        } catch (IOException failure) {
            throw owner.folder.failure(purpose, failure);
        }
    }

    private synchronized long claim(int length) throws IOException {
        if (closed) {
            throw new ClosedChannelException();
        }
        owner.folder.take(length);
        size += length;
        return size - length;
    }

    /** The block's bytes, and a word to spare, so that the last value can be read eight bytes at a time. */
    public byte[] read(Block block) {
        byte[] bytes = new byte[block.length() + Long.BYTES];
        read(block.offset(), bytes, 0, block.length());
        return bytes;
    }

    public void read(long offset, byte[] target, int at, int length) {
        try {
            for (int done = 0; done < length; ) {
                int count = channel.read(
                        ByteBuffer.wrap(target, at + done, Math.min(LARGEST_TRANSFER, length - done)), offset + done);
                if (count < 0) {
                    throw new EOFException("the file is cut short");
                }
                done += count;
            }
        } catch (IOException failure) {
            throw owner.folder.failure(purpose, failure);
        }
    }

    /** @param type has the types of the columns that were written */
    public Batch read(Block block, Types.StructType type) {
        return BatchDecoder.decode(read(block), 0, type, block.rows());
    }

    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        owner.folder.giveBack(size);
        owner.remove(this);
        IOUtils.closeQuietly(channel);
    }
}
