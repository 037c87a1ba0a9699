package org.apache.nifi.processors.iceberg.work;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Hands items from one thread to another, and makes the sender wait while they take too many bytes. */
public final class Channel<T> implements Source<T> {
    private final ToLongFunction<? super T> bytesOf;
    private final long capacity;
    private final Cancellation cancellation;
    private final Deque<Sized<T>> items = new ArrayDeque<>();
    private long bytes;
    private boolean ended;
    private boolean closed;

    private record Sized<T>(T item, long bytes) {}

    public Channel(ToLongFunction<? super T> bytesOf, long capacity, Cancellation cancellation) {
        this.bytesOf = bytesOf;
        this.capacity = capacity;
        this.cancellation = cancellation;
    }

    /** Returns false, and drops the item, once the receiver has closed the channel. */
    public boolean send(T item) {
        Sized<T> sized = new Sized<>(item, bytesOf.applyAsLong(item));
        synchronized (this) {
            while (bytes >= capacity && !closed) {
                pause();
            }
            if (closed) {
                return false;
            }
            items.add(sized);
            bytes += sized.bytes();
            notifyAll();
            return true;
        }
    }

    public synchronized void end() {
        ended = true;
        notifyAll();
    }

    @Override
    public synchronized @Nullable T next() {
        while (items.isEmpty() && !ended && !closed) {
            pause();
        }
        Sized<T> first = items.poll();
        if (first != null) {
            bytes -= first.bytes();
            notifyAll();
            return first.item();
        }

        return null;
    }

    private void pause() {
        cancellation.check();
        try {
            wait(Workers.POLL_MILLIS);
        } catch (InterruptedException interruption) {
            throw Workers.interrupted();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        items.clear();
        notifyAll();
    }
}
