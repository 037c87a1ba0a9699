package org.apache.nifi.processors.iceberg.flow.query;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.spill.SpillFile;
import org.apache.nifi.processors.iceberg.spill.Spills;
import org.apache.nifi.processors.iceberg.sql.context.QueryResult;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** The rows of a query. While nobody takes them, the rest can be moved to disk, so that the query ends and holds no memory. */
final class ParkedResult implements Source<Batch> {
    private final Types.StructType type;
    private final Spills spills;
    private final Deque<SpillFile.Block> blocks = new ArrayDeque<>();
    private @Nullable QueryResult running;
    private @Nullable SpillFile file;

    /** These come before and after the blocks, while the disk has not taken them. */
    private @Nullable Batch first;

    private @Nullable Batch unwritten;
    private @Nullable Throwable failure;

    ParkedResult(QueryResult result, Spills spills) {
        this.running = result;
        this.type = result.type();
        this.spills = spills;
    }

    /** Takes back the latest batch, or the rest of it. */
    void putBack(Batch batch) {
        first = batch;
    }

    /** Computes the next batch before it is asked for. Returns false, and ends the query, if there is none. */
    boolean computeNext() {
        first = next();
        return first != null;
    }

    private SpillFile.Block write(Batch batch) {
        file = file == null ? spills.create("the result of a paused query") : file;
        return file.write(batch);
    }

    /** Returns whether the query has ended. It leaves half of the disk to the queries that cannot do without. */
    boolean park(BooleanSupplier wanted) {
        if (first != null && spills.folder().isHalfEmpty()) {
            blocks.addFirst(write(first));
            first = null;
        }
        while (running != null
                && unwritten == null
                && wanted.getAsBoolean()
                && spills.folder().isHalfEmpty()) {
            try {
                unwritten = running.next();
            } catch (RuntimeException | Error thrown) {
                failure = thrown;
            }
            if (unwritten == null) {
                endQuery();
            } else {
                blocks.add(write(unwritten));
                unwritten = null;
            }
        }
        return running == null && first == null;
    }

    @Override
    public @Nullable Batch next() {
        Batch taken = first;
        first = null;
        if (taken != null) {
            return taken;
        }
        if (file != null && !blocks.isEmpty()) {
            return file.read(blocks.remove(), type);
        }
        closeFile();
        if (failure != null) {
            throw ExceptionUtils.asRuntimeException(failure);
        }
        Batch batch = unwritten != null || running == null ? unwritten : running.next();
        unwritten = null;
        if (batch == null) {
            endQuery();
        }
        return batch;
    }

    private void endQuery() {
        QueryResult ended = running;
        running = null;
        if (ended != null) {
            ended.close();
        }
    }

    private void closeFile() {
        if (file != null) {
            file.close();
            file = null;
        }
    }

    @Override
    public void close() {
        closeFile();
        endQuery();
    }
}
