package org.apache.nifi.processors.iceberg.flow.run;

import java.util.function.BooleanSupplier;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.Relationship;
import org.jspecify.annotations.Nullable;

/** Handles the requests of one run, each in a transaction of its own: incoming FlowFiles, or one request without any. */
public final class InputQueue implements Task {
    private final Run run;
    private final Handler handler;
    private final boolean connected;
    private final boolean source;
    private volatile @Nullable Request current;

    /** What to do for one request. Its task routes the input, if there is one, in the transaction that holds it. */
    @FunctionalInterface
    public interface Handler {
        Task begin(Transaction transaction, @Nullable FlowFile input);
    }

    private record Request(Transaction transaction, Task task) {}

    private InputQueue(Run run, boolean connected, Handler handler) {
        this.run = run;
        this.handler = handler;
        this.connected = connected;
        this.source = !connected || !run.context().hasNonLoopConnection();
    }

    /**
     * Handles every queued FlowFile, so that a schedule that suits a source does not ration them. With no connection from
     * elsewhere, it is {@link #none}.
     */
    public static Task drain(Run run, Handler handler) {
        return new InputQueue(run, run.context().hasIncomingConnection(), handler);
    }

    /** Handles one request that has no input, on the primary node alone. */
    public static Task none(Run run, Handler handler) {
        return new InputQueue(run, false, handler);
    }

    @Override
    public @Nullable Relationship advance() {
        Request request = current == null ? take() : current;
        current = request;
        if (request == null) {
            return null;
        }
        Relationship needed = request.task().advance();
        if (needed != null) {
            return needed;
        }
        request.transaction().commit();
        close();
        run.release();
        // A failure queue may be a loop that only this processor can drain, so NiFi decides when to go on.
        return source || !run.hasRoom(Relationships.FAILURE) ? null : Relationships.ORIGINAL;
    }

    private @Nullable Request take() {
        Transaction transaction = run.begin();
        try {
            FlowFile input = connected ? transaction.session().get() : null;
            if (input == null && !source) {
                transaction.close();
                return null;
            }
            if (source && input != null && isOwnDiagnosis(input)) {
                transaction.session().remove(input);
                input = null;
            }
            if (input == null) {
                run.requirePrimaryRole();
            }
            return new Request(transaction, handler.begin(transaction, input));
        } catch (RuntimeException | Error failure) {
            transaction.close();
            throw failure;
        }
    }

    /** A source's failure that comes back through a loop asks for another try, and is no request of its own. */
    private static boolean isOwnDiagnosis(FlowFile flowFile) {
        return flowFile.getSize() == 0 && flowFile.getAttribute(Attributes.ERROR_KIND) != null;
    }

    @Override
    public boolean isRestartable() {
        Request request = current;
        return request == null || request.task().isRestartable();
    }

    @Override
    public void giveWay(BooleanSupplier wanted) {
        Request request = current;
        if (request != null) {
            request.task().giveWay(wanted);
        }
    }

    @Override
    public void whilePaused() {
        Request request = current;
        if (request != null) {
            request.task().whilePaused();
        }
    }

    @Override
    public void close() {
        Request request = current;
        current = null;
        if (request != null) {
            try (Transaction unused = request.transaction()) {
                request.task().close();
            }
        }
    }
}
