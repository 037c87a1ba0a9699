package org.apache.nifi.processors.iceberg.sql.operator.pipeline;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** Streams that {@link Source} does not make itself. */
public final class Sources {
    private Sources() {}

    public static <T> Source<T> empty() {
        return Source.of(List.of());
    }

    /** What the supplier gives until it first gives null. */
    public static <T> Source<T> generate(Supplier<@Nullable T> supplier) {
        return new Source<>() {
            private boolean ended;

            @Override
            public @Nullable T next() {
                T item = ended ? null : supplier.get();
                ended = item == null;
                return item;
            }

            @Override
            public void close() {}
        };
    }

    /** The same items, and an action that follows the first close. */
    public static <T> Source<T> whenClosed(Source<T> source, Runnable action) {
        return new Source<>() {
            private boolean closed;

            @Override
            public @Nullable T next() {
                return source.next();
            }

            @Override
            public void close() {
                if (!closed) {
                    closed = true;
                    try {
                        source.close();
                    } finally {
                        action.run();
                    }
                }
            }
        };
    }

    /** Zero up to the count, in steps. */
    public static Source<Integer> steps(int count, int step) {
        return Source.of(() -> IntStream.range(0, Math.ceilDiv(count, step))
                .map(number -> number * step)
                .iterator());
    }
}
