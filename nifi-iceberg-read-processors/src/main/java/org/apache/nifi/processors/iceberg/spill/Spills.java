package org.apache.nifi.processors.iceberg.spill;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.LongConsumer;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.jspecify.annotations.Nullable;

/** The spill files of one run or one operator. Closing it removes those that are left. Safe for several threads. */
public final class Spills implements AutoCloseable {
    final SpillFolder folder;
    final Monitor monitor;

    private final @Nullable Spills parent;
    private final Set<SpillFile> open = new HashSet<>();
    private final Set<String> announced = new HashSet<>();
    private boolean closed;

    public Spills(SpillFolder folder, Monitor monitor) {
        this(folder, monitor, null);
    }

    private Spills(SpillFolder folder, Monitor monitor, @Nullable Spills parent) {
        this.folder = folder;
        this.monitor = monitor;
        this.parent = parent;
    }

    /** Files that end with these at the latest. */
    public Spills child() {
        return new Spills(folder, monitor, this);
    }

    /** @param onWrite is told the bytes of each write */
    public Spills child(LongConsumer onWrite) {
        Monitor counting = (event, amount, description) -> {
            onWrite.accept(amount);
            monitor.note(event, amount, description);
        };
        return new Spills(folder, counting, this);
    }

    public SpillFolder folder() {
        return folder;
    }

    /** @param purpose what is spilled, such as {@code "a join"} */
    public SpillFile create(String purpose) {
        SpillFile file = new SpillFile(this, purpose);
        try {
            add(file, purpose);
            return file;
        } catch (CancellationException ended) {
            file.close();
            throw ended;
        }
    }

    private void add(SpillFile file, String purpose) {
        boolean first;
        synchronized (this) {
            if (closed) {
                throw new CancellationException("The read has ended");
            }
            open.add(file);
            first = announced.add(purpose);
        }
        if (parent != null) {
            parent.add(file, purpose);
        } else if (first) {
            monitor.note(Monitor.Event.SPILL, 0, "Spilling %s to %s".formatted(purpose, folder));
        }
    }

    void remove(SpillFile file) {
        synchronized (this) {
            open.remove(file);
        }
        if (parent != null) {
            parent.remove(file);
        }
    }

    @Override
    public void close() {
        List<SpillFile> left;
        synchronized (this) {
            closed = true;
            left = List.copyOf(open);
        }
        left.forEach(SpillFile::close);
    }
}
