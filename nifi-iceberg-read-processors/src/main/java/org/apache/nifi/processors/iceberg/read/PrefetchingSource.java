package org.apache.nifi.processors.iceberg.read;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** Passes items on unchanged, and announces each a few items before it is given. */
final class PrefetchingSource<T> implements Source<T> {
    private static final int DISTANCE = 16;

    private final Source<T> items;
    private final Consumer<T> announce;
    private final Consumer<List<T>> withdraw;
    private final Deque<T> announced = new ArrayDeque<>();

    /** @param withdraw is told of announced items that will not be given after all */
    PrefetchingSource(Source<T> items, Consumer<T> announce, Consumer<List<T>> withdraw) {
        this.items = items;
        this.announce = announce;
        this.withdraw = withdraw;
    }

    @Override
    public @Nullable T next() {
        while (announced.size() < DISTANCE) {
            T item = items.next();
            if (item == null) {
                break;
            }
            announced.add(item);
            announce.accept(item);
        }
        return announced.poll();
    }

    @Override
    public void close() {
        try (items) {
            withdraw.accept(List.copyOf(announced));
            announced.clear();
        }
    }
}
