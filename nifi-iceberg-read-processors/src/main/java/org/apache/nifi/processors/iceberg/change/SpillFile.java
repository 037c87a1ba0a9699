package org.apache.nifi.processors.iceberg.change;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.function.ObjIntConsumer;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Workers;

/** Keys and their rows in a temporary file that only its owner can read. It is written, then read once. */
final class SpillFile implements AutoCloseable {
    private static final int BUFFER_BYTES = 32 << 10;

    private final FileChannel channel;
    private final DataOutputStream out;
    private long keys;

    SpillFile() {
        try {
            // On POSIX systems this unlinks the file at once, so that a crash leaves nothing behind.
            channel = FileChannel.open(
                    Files.createTempFile("iceberg-changes-", ".tmp"),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        } catch (IOException failure) {
            throw failure(failure);
        }
        out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel), BUFFER_BYTES));
    }

    void write(byte[] key, Occurrences rows) {
        try {
            out.writeInt(key.length);
            out.write(key);
            out.writeLong(rows.count());
        } catch (IOException failure) {
            throw failure(failure);
        }
        rows.forEach(this::writeMark);
        keys++;
    }

    private void writeMark(int mark) {
        try {
            out.writeInt(mark);
        } catch (IOException failure) {
            throw failure(failure);
        }
    }

    void read(ObjIntConsumer<byte[]> keyAndMark, Cancellation cancellation) {
        try {
            out.flush();
            DataInputStream in = new DataInputStream(
                    new BufferedInputStream(Channels.newInputStream(channel.position(0)), BUFFER_BYTES));
            for (long done = 0; done < keys; done++) {
                if (done % Batch.PREFERRED_ROWS == 0) {
                    cancellation.check();
                }
                byte[] key = new byte[in.readInt()];
                in.readFully(key);
                for (long marks = in.readLong(); marks > 0; marks--) {
                    keyAndMark.accept(key, in.readInt());
                }
            }
        } catch (IOException failure) {
            throw failure(failure);
        }
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException failure) {
            throw failure(failure);
        }
    }

    private static RuntimeException failure(IOException cause) {
        if (Thread.currentThread().isInterrupted()) {
            return Workers.interrupted();
        }
        return new IcebergReadException(
                ErrorKind.TRANSIENT,
                "Cannot keep the rows of a large commit in " + System.getProperty("java.io.tmpdir") + ": " + cause,
                cause);
    }
}
