package org.apache.nifi.processors.iceberg.sql.operator.window;

import org.apache.nifi.processors.iceberg.work.Cancellation;

/** Collects pairs of numbers, and hands them on a page at a time. */
final class PairBuffer {
    private final int[] firsts;
    private final int[] seconds;
    private final Cancellation cancellation;
    private final Receiver receiver;
    private int count;

    @FunctionalInterface
    interface Receiver {
        void accept(int[] firsts, int[] seconds, int count);
    }

    PairBuffer(WindowRows rows, Receiver receiver) {
        this.firsts = new int[rows.pageRows()];
        this.seconds = new int[rows.pageRows()];
        this.cancellation = rows.cancellation();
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
