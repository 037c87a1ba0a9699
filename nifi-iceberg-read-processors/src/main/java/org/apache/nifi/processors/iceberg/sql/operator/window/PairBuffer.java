package org.apache.nifi.processors.iceberg.sql.operator.window;

import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.work.Cancellation;

/** Collects pairs of numbers, and hands them on a batch at a time. */
final class PairBuffer {
    private final int[] firsts = new int[Batch.PREFERRED_ROWS];
    private final int[] seconds = new int[Batch.PREFERRED_ROWS];
    private final Cancellation cancellation;
    private final Receiver receiver;
    private int count;

    @FunctionalInterface
    interface Receiver {
        void accept(int[] firsts, int[] seconds, int count);
    }

    PairBuffer(Cancellation cancellation, Receiver receiver) {
        this.cancellation = cancellation;
        this.receiver = receiver;
    }

    void add(int first, int second) {
        firsts[count] = first;
        seconds[count++] = second;
        if (count == firsts.length) {
            flush();
        }
    }

    void flush() {
        cancellation.check();
        if (count > 0) {
            receiver.accept(firsts, seconds, count);
        }
        count = 0;
    }
}
