package org.apache.nifi.processors.iceberg.flow.run;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.jspecify.annotations.Nullable;

/** One session of a run. Closing it undoes whatever it did not commit. */
public final class Transaction implements AutoCloseable {
    private final ProcessSession session;
    private final Run run;

    private boolean committed;

    Transaction(ProcessSession session, Run run) {
        this.session = session;
        this.run = run;
    }

    public ProcessSession session() {
        return session;
    }

    /** Commits unless the run must end: a node that has lost the primary role must not write after the new one read. */
    public void commit() {
        run.check();
        run.count(session);
        session.commitAsync();
        committed = true;
    }

    public void count(String counter, long amount) {
        if (amount != 0) {
            session.adjustCounter(counter, amount, false);
        }
    }

    /** A child of an input that this transaction holds, without the attributes that describe only the input. */
    public FlowFile childOf(FlowFile input) {
        Set<String> own = new HashSet<>(input.getAttributes().keySet());
        own.removeAll(Attributes.inheritedFrom(input).keySet());
        own.remove(CoreAttributes.UUID.key());
        return session.removeAllAttributes(session.create(input), own);
    }

    /**
     * Copies a FlowFile from another transaction into a child of the input, and ends that transaction. A migrated
     * FlowFile would be no child to NiFi's retries, which would then lose it or repeat it.
     */
    public FlowFile adopt(Transaction other, FlowFile flowFile, FlowFile input) {
        FlowFile child = childOf(input);
        try {
            try (InputStream content = other.session.read(flowFile)) {
                child = session.importFrom(content, child);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
            Map<String, String> attributes = new HashMap<>(flowFile.getAttributes());
            attributes.remove(CoreAttributes.UUID.key());
            other.session.remove(flowFile);
            other.commit();
            return session.putAllAttributes(child, attributes);
        } catch (RuntimeException failure) {
            session.remove(child);
            throw failure;
        }
    }

    /** Routes an input, as it was before any earlier failure. */
    public void pass(FlowFile input, Relationship relationship) {
        session.transfer(withoutDiagnosis(input), relationship);
    }

    /** Routes the input with its diagnosis, or a new FlowFile if there is no input. */
    public void fail(@Nullable FlowFile input, Map<String, String> diagnosis, Relationship relationship) {
        FlowFile failed = input == null ? session.create() : session.penalize(withoutDiagnosis(input));
        if (diagnosis.containsKey(Attributes.FRAGMENT_ID)) {
            // The input's own place in a set would now read as that of a complete result.
            failed = rename(failed, "", Attributes.INPUT_PREFIX);
        }
        session.transfer(session.putAllAttributes(failed, diagnosis), relationship);
    }

    private FlowFile withoutDiagnosis(FlowFile input) {
        boolean namesResult = input.getAttribute(Attributes.ROWS_DELIVERED) != null;
        FlowFile clean = session.removeAllAttributes(input, Attributes.OF_FAILURES);
        return namesResult
                ? rename(session.removeAttribute(clean, Attributes.FRAGMENT_ID), Attributes.INPUT_PREFIX, "")
                : clean;
    }

    /** Moves the fragment attributes from one prefix to another. */
    private FlowFile rename(FlowFile flowFile, String from, String to) {
        FlowFile renamed = flowFile;
        for (String name : Attributes.OF_FRAGMENTS) {
            String value = renamed.getAttribute(from + name);
            if (value != null) {
                renamed = session.putAttribute(session.removeAttribute(renamed, from + name), to + name, value);
            }
        }
        return renamed;
    }

    @Override
    public void close() {
        if (!committed) {
            session.rollback();
        }
    }
}
