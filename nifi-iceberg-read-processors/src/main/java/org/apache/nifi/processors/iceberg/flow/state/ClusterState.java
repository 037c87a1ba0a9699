package org.apache.nifi.processors.iceberg.flow.state;

import java.io.IOException;
import java.util.Map;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.flow.run.Transaction;

/** A processor's state, as one run knows it. It is read afresh for each run, since another node may have been the primary one. */
final class ClusterState {
    private Map<String, String> values;

    ClusterState(ProcessContext context) {
        try {
            values = context.getStateManager().getState(Scope.CLUSTER).toMap();
        } catch (IOException failure) {
            throw unavailable(failure);
        }
    }

    Map<String, String> values() {
        return values;
    }

    /** Stores it at once, apart from any FlowFile. */
    void write(Run run, Map<String, String> next) {
        if (!next.equals(values)) {
            run.check();
            try {
                run.context().getStateManager().setState(next, Scope.CLUSTER);
            } catch (IOException failure) {
                throw unavailable(failure);
            }
            values = next;
        }
    }

    /** NiFi stores the FlowFiles first. */
    void commit(Transaction transaction, Map<String, String> next) {
        if (!next.equals(values)) {
            try {
                transaction.session().setState(next, Scope.CLUSTER);
            } catch (IOException failure) {
                throw unavailable(failure);
            }
        }
        transaction.commit();
        values = next;
    }

    private static IcebergReadException unavailable(IOException failure) {
        return new IcebergReadException(
                ErrorKind.TRANSIENT,
                "Cannot reach NiFi's state provider: "
                        + Failures.explain(failure).getMessage(),
                failure);
    }
}
