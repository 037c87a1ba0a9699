package org.apache.nifi.processors.iceberg.change;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.apache.nifi.processors.iceberg.spill.SpillFile;
import org.apache.nifi.processors.iceberg.work.Cancellation;

/** Keys and their rows in a spill file that holds others too. They are written, then read once. */
final class SpilledKeys {
    private static final int BLOCK_BYTES = 32 << 10;

    private final SpillFile file;
    private final List<SpillFile.Block> blocks = new ArrayList<>();
    private ByteBuffer pending = ByteBuffer.allocate(BLOCK_BYTES);

    SpilledKeys(SpillFile file) {
        this.file = file;
    }

    /** A key with many rows is written again in each block. */
    void write(byte[] key, Occurrences rows) {
        int[] countAt = {-1};
        rows.forEach(mark -> {
            if (countAt[0] < 0 || pending.remaining() < Integer.BYTES) {
                makeRoom(key.length + 3 * Integer.BYTES);
                countAt[0] = pending.putInt(key.length).put(key).position();
                pending.putInt(0);
            }
            pending.putInt(mark).putInt(countAt[0], pending.getInt(countAt[0]) + 1);
        });
    }

    private void makeRoom(int bytes) {
        if (pending.remaining() < bytes) {
            flush();
            pending = ByteBuffer.allocate(BLOCK_BYTES + bytes);
        }
    }

    void flush() {
        if (pending.position() > 0) {
            blocks.add(file.write(pending.array(), pending.position()));
        }
        pending = ByteBuffer.allocate(0);
    }

    void read(ObjIntConsumer<byte[]> keyAndMark, Cancellation cancellation) {
        for (SpillFile.Block block : blocks) {
            cancellation.check();
            ByteBuffer in = ByteBuffer.wrap(file.read(block), 0, block.length());
            while (in.hasRemaining()) {
                byte[] key = new byte[in.getInt()];
                for (int marks = in.get(key).getInt(); marks > 0; marks--) {
                    keyAndMark.accept(key, in.getInt());
                }
            }
        }
    }
}
