package org.apache.nifi.processors.iceberg.work;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** More ways to make, combine and consume a {@link Source}. */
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

    /** Reads a stream to its end, and closes it. */
    public static <T> void forEach(Source<T> source, Consumer<? super T> action) {
        try (source) {
            for (T item = source.next(); item != null; item = source.next()) {
                action.accept(item);
            }
        }
    }

    public static <T> Source<T> filter(Source<T> source, Predicate<? super T> wanted) {
        return source.map(item -> wanted.test(item) ? item : null);
    }

    /** Opens each stream when the one before it has ended. */
    public static <T> Source<T> concat(List<Supplier<Source<T>>> parts) {
        return Source.<Supplier<Source<T>>>of(parts).flatMap(Supplier::get);
    }

    /** Packs neighbours together up to a weight. An item that is heavier than that is alone. */
    public static <T> Source<List<T>> pack(Source<T> source, ToLongFunction<? super T> weightOf, long capacity) {
        return new Source<>() {
            private @Nullable T waiting;

            @Override
            public @Nullable List<T> next() {
                List<T> pack = new ArrayList<>();
                long room = capacity;
                for (waiting = waiting == null ? source.next() : waiting; waiting != null; waiting = source.next()) {
                    room -= weightOf.applyAsLong(waiting);
                    if (room < 0 && !pack.isEmpty()) {
                        break;
                    }
                    pack.add(waiting);
                }
                return pack.isEmpty() ? null : pack;
            }

            @Override
            public void close() {
                source.close();
            }
        };
    }
}
