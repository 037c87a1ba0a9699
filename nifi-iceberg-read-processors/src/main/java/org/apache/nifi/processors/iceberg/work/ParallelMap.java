package org.apache.nifi.processors.iceberg.work;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.RunnableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

final class ParallelMap<T, R> implements Source<R> {
    private final Workers workers;
    private final Source<T> input;
    private final Function<? super T, R> function;
    private final Cancellation cancellation;
    private final Deque<RunnableFuture<R>> running = new ArrayDeque<>();

    ParallelMap(Workers workers, Source<T> input, Function<? super T, R> function, Cancellation cancellation) {
        this.workers = workers;
        this.input = input;
        this.function = function;
        this.cancellation = cancellation;
    }

    @Override
    public @Nullable R next() {
        while (running.size() <= workers.parallelism()) {
            T item = input.next();
            if (item == null) {
                break;
            }
            running.add(workers.submit(() -> function.apply(item)));
        }
        RunnableFuture<R> first = running.poll();
        return first == null ? null : Workers.join(first, cancellation);
    }

    @Override
    public void close() {
        running.forEach(task -> task.cancel(false));
        running.clear();
        input.close();
    }
}
