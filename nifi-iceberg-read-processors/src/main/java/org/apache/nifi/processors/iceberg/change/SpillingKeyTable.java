package org.apache.nifi.processors.iceberg.change;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.zip.CRC32C;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.spill.SpillFile;
import org.jspecify.annotations.Nullable;

/**
 * Brings together the rows that have equal keys, in a bounded heap. When it is full it moves its contents to disk, divided by hash, and later takes up each part in a table of its own. Keys are always compared in full.
 */
final class SpillingKeyTable implements AutoCloseable {
    private static final int BITS_PER_LEVEL = 5;
    private static final int LEVELS = Integer.SIZE / BITS_PER_LEVEL;
    private static final int ENTRY_BYTES = 136;
    private static final int MARK_BYTES = 8;
    private static final int RESERVED_STEP = 256 << 10;
    private static final String PURPOSE = "the comparison of a commit's rows";

    private final Mode mode;
    private final long budget;
    private final int level;
    private final Resources resources;
    private final Map<Key, Occurrences> entries = new HashMap<>();
    private final Map<Integer, SpilledKeys> files = new TreeMap<>();
    private final MemoryAccount memory;
    private @Nullable SpillFile disk;
    private final CRC32C checksum = new CRC32C();
    private long bytes;

    enum Mode {
        /** A row and one of the other side take each other out. */
        CANCEL,
        COLLECT
    }

    /** Comparable, so that keys whose hashes collide still cost only a logarithm. */
    private static final class Key implements Comparable<Key> {
        private final byte[] bytes;
        private final int hash;

        Key(byte[] bytes, int hash) {
            this.bytes = bytes;
            this.hash = hash;
        }

        @Override
        public int hashCode() {
            return hash;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key key && Arrays.equals(bytes, key.bytes);
        }

        @Override
        public int compareTo(Key other) {
            return Arrays.compare(bytes, other.bytes);
        }
    }

    SpillingKeyTable(Mode mode, long budget, Resources resources) {
        this(mode, budget, 0, resources);
    }

    private SpillingKeyTable(Mode mode, long budget, int level, Resources resources) {
        this.mode = mode;
        this.budget = budget;
        this.level = level;
        this.memory = resources.memory().essential(PURPOSE);
        this.resources = resources;
    }

    /** Returns true if the row cancelled another at once. */
    boolean add(byte[] keyBytes, int mark) {
        checksum.reset();
        checksum.update(keyBytes);
        Key key = new Key(keyBytes, (int) checksum.getValue());
        Occurrences rows = entries.get(key);
        if (rows == null) {
            rows = new Occurrences();
            entries.put(key, rows);
            bytes += ENTRY_BYTES + keyBytes.length;
        } else if (mode == Mode.CANCEL && Occurrences.isGain(rows.get(0)) != Occurrences.isGain(mark)) {
            rows.removeLatest();
            bytes -= MARK_BYTES;
            if (rows.isEmpty()) {
                entries.remove(key);
                bytes -= ENTRY_BYTES + keyBytes.length;
            }
            return true;
        }
        rows.add(mark);
        bytes += MARK_BYTES;
        // No division helps with one key, or once the hash is used up.
        if (bytes > budget && entries.size() > 1 && level < LEVELS) {
            spill();
        } else if (bytes > memory.bytes()) {
            memory.resize(Math.min(bytes, 2 * budget + keyBytes.length) + RESERVED_STEP);
        }
        return false;
    }

    private void spill() {
        SpillFile target = disk == null ? resources.spills().create(PURPOSE) : disk;
        disk = target;
        entries.forEach((key, rows) -> {
            int part = (key.hash << (level * BITS_PER_LEVEL)) >>> (Integer.SIZE - BITS_PER_LEVEL);
            files.computeIfAbsent(part, unused -> new SpilledKeys(target)).write(key.bytes, rows);
        });
        files.values().forEach(SpilledKeys::flush);
        entries.clear();
        memory.resize(0);
        bytes = 0;
    }

    /** Shows each key that is left, with all its rows. */
    void drain(BiConsumer<byte[], Occurrences> action) {
        if (files.isEmpty()) {
            entries.forEach((key, rows) -> action.accept(key.bytes, rows));
            return;
        }
        spill();
        for (SpilledKeys file : files.values()) {
            try (SpillingKeyTable part = new SpillingKeyTable(mode, budget, level + 1, resources)) {
                file.read(part::add, resources);
                part.drain(action);
            }
        }
    }

    @Override
    public void close() {
        memory.close();
        if (disk != null) {
            disk.close();
        }
    }
}
