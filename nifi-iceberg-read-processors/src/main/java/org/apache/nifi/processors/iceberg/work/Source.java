package org.apache.nifi.processors.iceberg.work;

import java.util.Iterator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A stream that its consumer pulls from, on one thread at a time, and closes. Failures are unchecked. */
public interface Source<T> extends AutoCloseable {
    /** The next item, or null at the end and ever after. */
    @Nullable
    T next();

    @Override
    void close();

    static <T> Source<T> of(Iterable<? extends T> items) {
        Iterator<? extends T> iterator = items.iterator();
        return new Source<>() {
            @Override
            public @Nullable T next() {
                return iterator.hasNext() ? iterator.next() : null;
            }

            @Override
            public void close() {}
        };
    }

    /** Applies a function to each item, and leaves out those for which it returns null. */
    default <R> Source<R> map(Function<? super T, @Nullable R> function) {
        Source<T> input = this;
        return new Source<>() {
            @Override
            public @Nullable R next() {
                for (T item = input.next(); item != null; item = input.next()) {
                    R result = function.apply(item);
                    if (result != null) {
                        return result;
                    }
                }
                return null;
            }

            @Override
            public void close() {
                input.close();
            }
        };
    }

    /** Opens one stream for each item, one after the other, on the consumer's thread. */
    default <R> Source<R> flatMap(Function<? super T, Source<R>> open) {
        return new Concatenation<>(this, open);
    }
}
