package org.apache.nifi.processors.iceberg.sql.operator.pipeline;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.apache.nifi.processors.iceberg.work.Workers;
import org.jspecify.annotations.Nullable;

/**
 * Parts that use what an operator holds. They may still be read after their stream is closed, so its workspace is closed when the last of them ends.
 */
public final class TrackedParts implements Source<Part> {
    private static final long POLL_MILLIS = 50;

    private final Source<Part> parts;
    private final Workspace space;
    private @Nullable Part last;
    private int unfinished;
    private boolean closed;
    private boolean incomplete;

    public TrackedParts(Source<Part> parts, Workspace space) {
        this.parts = parts;
        this.space = space;
    }

    /** Adds a part that is opened once all the others have been read to their end, and is empty if one was not. */
    public TrackedParts endingWith(Part part) {
        last = new Part() {
            @Override
            public Source<Batch> open() {
                return awaitOthers() ? part.open() : Sources.empty();
            }

            @Override
            public boolean followsOthers() {
                return true;
            }
        };
        return this;
    }

    @Override
    public @Nullable Part next() {
        Part part = parts.next();
        if (part == null) {
            part = last;
            last = null;
        }
        return part == null ? null : track(part);
    }

    private synchronized Part track(Part part) {
        unfinished++;
        return part.through(() -> {
            Source<Batch> batches = Source.of(List.of(part)).flatMap(Part::open);
            AtomicBoolean complete = new AtomicBoolean();
            Source<Batch> watched = Sources.generate(() -> {
                Batch batch = batches.next();
                complete.set(batch == null);
                return batch;
            });
            return Sources.whenClosed(Sources.whenClosed(watched, batches::close), () -> finished(complete.get()));
        });
    }

    private synchronized void finished(boolean complete) {
        unfinished--;
        incomplete |= !complete;
        notifyAll();
        releaseIfUnused();
    }

    private synchronized boolean awaitOthers() {
        while (unfinished > 1 && !incomplete) {
            space.check();
            try {
                wait(POLL_MILLIS);
            } catch (InterruptedException interruption) {
                throw Workers.interrupted();
            }
        }
        return !incomplete;
    }

    @Override
    public void close() {
        try (parts) {
            synchronized (this) {
                closed = true;
                releaseIfUnused();
            }
        }
    }

    private void releaseIfUnused() {
        if (closed && unfinished == 0) {
            space.close();
        }
    }
}
