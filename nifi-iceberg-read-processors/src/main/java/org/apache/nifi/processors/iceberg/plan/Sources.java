package org.apache.nifi.processors.iceberg.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** Steps that planning adds to a {@link Source}. */
final class Sources {
    private Sources() {}

    /** Reads a stream to its end, and closes it. */
    static <T> void forEach(Source<T> source, Consumer<? super T> action) {
        try (source) {
            for (T item = source.next(); item != null; item = source.next()) {
                action.accept(item);
            }
        }
    }

    static <T> Source<T> filter(Source<T> source, Predicate<? super T> wanted) {
        return source.map(item -> wanted.test(item) ? item : null);
    }

    /** Opens each stream when the one before it has ended. */
    static <T> Source<T> concat(List<Supplier<Source<T>>> parts) {
        return Source.<Supplier<Source<T>>>of(parts).flatMap(Supplier::get);
    }

    /** Packs neighbours together up to a weight. An item that is heavier than that is alone. */
    static <T> Source<List<T>> pack(Source<T> source, ToLongFunction<? super T> weightOf, long capacity) {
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
