package org.apache.nifi.processors.iceberg.flow;

import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** A stream whose next item can be seen before it is taken, or replaced by what is left of it. */
final class Lookahead<T> implements Source<T> {
    private final Source<T> source;
    private @Nullable T ahead;

    Lookahead(Source<T> source) {
        this.source = source;
    }

    @Nullable
    T peek() {
        if (ahead == null) {
            ahead = source.next();
        }
        return ahead;
    }

    void putBack(T rest) {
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
