package org.apache.nifi.processors.iceberg.work;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

final class Concatenation<T, R> implements Source<R> {
    private final Source<T> parts;
    private final Function<? super T, Source<R>> open;
    private @Nullable Source<R> current;

    Concatenation(Source<T> parts, Function<? super T, Source<R>> open) {
        this.parts = parts;
        this.open = open;
    }

    @Override
    public @Nullable R next() {
        while (true) {
            if (current == null) {
                T part = parts.next();
                if (part == null) {
                    return null;
                }
                current = open.apply(part);
            }
            R item = current.next();
            if (item != null) {
                return item;
            }
            closeCurrent();
        }
    }

    private void closeCurrent() {
        Source<R> finished = current;
        current = null;
        if (finished != null) {
            finished.close();
        }
    }

    @Override
    public void close() {
        try (parts) {
            closeCurrent();
        }
    }
}
