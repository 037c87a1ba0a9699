package org.apache.nifi.processors.iceberg.rig;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;

/** A table that a thread keeps committing to: appends, and merges that also delete a row of the commit before. */
final class BusyTable implements AutoCloseable {
    private static final int ROWS_IN_A_COMMIT = 400;
    /** A run of an hour needs a longer one, or the tables grow until the writers take all of the machine. */
    private static final Duration PAUSE = Duration.ofMillis(Integer.getInteger("rig.commit.millis", 500));

    private final NumberedTable numbers;
    private final Set<Change> committed = ConcurrentHashMap.newKeySet();
    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final CompletableFuture<Void> writing;
    private volatile boolean stopped;

    private final String name;

    record Change(String table, String type, long id) {}

    BusyTable(Path folder) {
        this(folder, NumberedTable.NAME);
    }

    BusyTable(Path folder, String name) {
        this.name = name;
        numbers = new NumberedTable(folder, name);
        writing = CompletableFuture.runAsync(this::write, thread);
    }

    Warehouse warehouse() {
        return numbers.warehouse();
    }

    Set<Change> committed() {
        return Set.copyOf(committed);
    }

    /** Throws what the writer threw. */
    void stopWriting() {
        stopped = true;
        writing.join();
    }

    @Override
    public void close() {
        stopped = true;
        thread.close();
    }

    private void write() {
        DataFile previous = null;
        for (int commit = 1; !stopped; commit++) {
            long firstId = numbers.rows();
            DataFile file = numbers.write(FileFormat.PARQUET, ROWS_IN_A_COMMIT);
            if (commit % 3 == 0) {
                DeleteFile deletes = new TableWriter(numbers.table()).positionDeletes(previous, 0);
                numbers.table().newRowDelta().addRows(file).addDeletes(deletes).commit();
                committed.add(new Change(name, "DELETE", firstId - ROWS_IN_A_COMMIT));
            } else {
                numbers.table().newAppend().appendFile(file).commit();
            }
            LongStream.range(firstId, numbers.rows()).forEach(id -> committed.add(new Change(name, "INSERT", id)));
            previous = file;
            Await.pause(PAUSE);
        }
    }
}
