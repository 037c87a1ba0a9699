package org.apache.nifi.processors.iceberg.flow.state;

import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.flow.run.Transaction;
import org.jspecify.annotations.Nullable;

/** Where one table's cursor is kept, for the length of one run. */
public final class CursorStore {
    private final @Nullable ClusterState state;
    private final Supplier<@Nullable StoredCursor> reader;
    private final Function<@Nullable StoredCursor, Map<String, String>> wholeState;

    /** @param wholeState the processor's state with this cursor in it, or without any for this table */
    CursorStore(
            @Nullable ClusterState state,
            Supplier<@Nullable StoredCursor> reader,
            Function<@Nullable StoredCursor, Map<String, String>> wholeState) {
        this.state = state;
        this.reader = reader;
        this.wholeState = wholeState;
    }

    /** For a processor that reads one table, whose cursor is the whole state. */
    public static CursorStore open(ProcessContext context) {
        ClusterState state = new ClusterState(context);
        if (CursorBook.isOne(state.values())) {
            throw IcebergReadException.configuration(
                    "The processor's state holds the cursors of many tables. Set Table Pattern to this table's name in place of Table Name, or clear the state");
        }
        return new CursorStore(
                state,
                () -> StoredCursor.fromState(state.values()),
                cursor -> cursor == null ? Map.of() : cursor.toState());
    }

    /** For a read that starts from the beginning each time. */
    public static CursorStore none() {
        return new CursorStore(null, () -> null, cursor -> Map.of());
    }

    public @Nullable StoredCursor load() {
        return reader.get();
    }

    /** Stores a cursor apart from any FlowFile. */
    public void write(Run run, StoredCursor cursor) {
        if (state != null) {
            state.write(run, wholeState.apply(cursor));
        }
    }

    /** Commits the transaction together with the cursor, or with none. */
    public void commit(Transaction transaction, @Nullable StoredCursor cursor) {
        if (state == null) {
            transaction.commit();
        } else {
            state.commit(transaction, wholeState.apply(cursor));
        }
    }
}
