package org.apache.nifi.processors.iceberg.work;

import org.jspecify.annotations.Nullable;

/** A stream whose next item can be seen before it is taken, or replaced by what is left of it. */
public final class PeekingSource<T> implements Source<T> {
    private final Source<T> source;
    private @Nullable T ahead;

    public PeekingSource(Source<T> source) {
        this.source = source;
    }

    public @Nullable T peek() {
        if (ahead == null) {
            ahead = source.next();
        }
        return ahead;
    }

    /** Takes the next item only if it has been seen. */
    public @Nullable T takePeeked() {
        T item = ahead;
        ahead = null;
        return item;
    }

    public void putBack(T rest) {
        ahead = rest;
    }

    @Override
    public @Nullable T next() {
        T item = peek();
        ahead = null;
        return item;
    }

    @Override
    public void close() {
        source.close();
    }
}
