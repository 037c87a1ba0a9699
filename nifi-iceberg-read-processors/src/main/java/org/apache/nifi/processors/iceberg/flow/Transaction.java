package org.apache.nifi.processors.iceberg.flow;

import java.util.Map;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processors.iceberg.read.ReadCounters;
import org.jspecify.annotations.Nullable;

/** One session of a run. Closing it undoes whatever it did not commit. */
final class Transaction implements AutoCloseable {
    private final ProcessSession session;
    private final Run run;
    private final ReadCounters counters;
    private boolean committed;

    Transaction(ProcessSession session, Run run, ReadCounters counters) {
        this.session = session;
        this.run = run;
        this.counters = counters;
    }

    ProcessSession session() {
        return session;
    }

    /** Commits unless the run must end: a node that has lost the primary role must not write after the new one read. */
    void commit() {
        run.check();
        count("Files read", counters.files.sumThenReset());
        count("Bytes read", counters.bytes.sumThenReset());
        count("Files left to the plain reader", counters.fallbacks.sumThenReset());
        session.commitAsync();
        committed = true;
    }

    void count(String counter, long amount) {
        if (amount != 0) {
            session.adjustCounter(counter, amount, false);
        }
    }

    /** Routes an input, without what an earlier failure left on it. */
    void pass(FlowFile input, Relationship relationship) {
        session.transfer(session.removeAllAttributes(input, Attributes.OF_FAILURES), relationship);
    }

    /** Routes the input with its diagnosis, or a new FlowFile if there is no input. */
    void fail(@Nullable FlowFile input, Map<String, String> diagnosis, Relationship relationship) {
        FlowFile failed = input == null ? session.create() : session.penalize(input);
        session.transfer(session.putAllAttributes(failed, diagnosis), relationship);
    }

    @Override
    public void close() {
        if (!committed) {
            session.rollback();
        }
    }
}
