package org.apache.nifi.processors.iceberg.flow.state;

import java.io.IOException;
import java.util.Map;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.flow.run.Transaction;
import org.jspecify.annotations.Nullable;

/** A reader's cursor in NiFi's cluster state, for the length of one run. */
public final class CursorStore {
    private final boolean kept;
    private Map<String, String> state = Map.of();

    private CursorStore(boolean kept) {
        this.kept = kept;
    }

    /** Reads the state afresh, since another node may have been the primary one. */
    public static CursorStore open(Run run) {
        CursorStore store = new CursorStore(true);
        try {
            store.state =
                    run.context().getStateManager().getState(Scope.CLUSTER).toMap();
        } catch (IOException failure) {
            throw unavailable(failure);
        }
        return store;
    }

    /** For a read that starts from the beginning each time. */
    public static CursorStore none() {
        return new CursorStore(false);
    }

    public @Nullable StoredCursor load() {
        return StoredCursor.fromState(state);
    }

    /** Stores a cursor ahead of any FlowFile. */
    public void writeAhead(Run run, StoredCursor cursor) {
        if (kept) {
            run.check();
            try {
                run.context().getStateManager().setState(cursor.toState(), Scope.CLUSTER);
            } catch (IOException failure) {
                throw unavailable(failure);
            }
            state = cursor.toState();
        }
    }

    /** Commits the transaction together with the cursor, or with none. NiFi stores the FlowFiles first. */
    public void commit(Transaction transaction, @Nullable StoredCursor cursor) {
        Map<String, String> next = cursor == null || !kept ? Map.of() : cursor.toState();
        if (!next.equals(state)) {
            try {
                transaction.session().setState(next, Scope.CLUSTER);
            } catch (IOException failure) {
                throw unavailable(failure);
            }
        }
        transaction.commit();
        state = next;
    }

    private static IcebergReadException unavailable(IOException failure) {
        return new IcebergReadException(
                ErrorKind.TRANSIENT,
                "Cannot reach NiFi's state provider: "
                        + Failures.explain(failure).getMessage(),
                failure);
    }
}
