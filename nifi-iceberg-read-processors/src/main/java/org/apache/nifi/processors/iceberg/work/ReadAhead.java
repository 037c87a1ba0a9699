package org.apache.nifi.processors.iceberg.work;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

final class ReadAhead<T, R> implements Source<R> {
    private final Workers workers;
    private final Source<T> parts;
    private final Function<? super T, Source<R>> open;
    private final ToLongFunction<? super R> bytesOf;
    private final long bytesPerPart;
    private final Cancellation cancellation;
    private final Deque<Channel<R>> running = new ArrayDeque<>();

    ReadAhead(
            Workers workers,
            Source<T> parts,
            Function<? super T, Source<R>> open,
            ToLongFunction<? super R> bytesOf,
            long bytesPerPart,
            Cancellation cancellation) {
        this.workers = workers;
        this.parts = parts;
        this.open = open;
        this.bytesOf = bytesOf;
        this.bytesPerPart = bytesPerPart;
        this.cancellation = cancellation;
    }

    @Override
    public @Nullable R next() {
        while (true) {
            startParts();
            Channel<R> first = running.peek();
            if (first == null) {
                return null;
            }
            R item = first.next();
            if (item != null) {
                return item;
            }
            running.remove();
        }
    }

    private void startParts() {
        while (running.size() < workers.parallelism()) {
            T part = parts.next();
            if (part == null) {
                return;
            }
            Channel<R> channel = new Channel<>(bytesOf, bytesPerPart, cancellation);
            running.add(channel);
            workers.submit(() -> channel.fillFrom(() -> open.apply(part)));
        }
    }

    @Override
    public void close() {
        running.forEach(Channel::close);
        running.clear();
        parts.close();
    }
}
