package org.apache.nifi.processors.iceberg.memory;

import java.util.Arrays;
import java.util.concurrent.CancellationException;
import java.util.function.IntFunction;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.jspecify.annotations.Nullable;

/**
 * What one holder of rows has taken from the pool. Closing an account gives back all that it and its children hold.
 * Safe for several threads.
 */
public final class MemoryAccount implements AutoCloseable {
    private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

    private final MemoryPool pool;
    private final @Nullable MemoryAccount parent;
    private final String purpose;
    private long bytes;
    private boolean closed;

    public MemoryAccount(MemoryPool pool) {
        this(pool, null, "a query");
    }

    private MemoryAccount(MemoryPool pool, @Nullable MemoryAccount parent, String purpose) {
        this.pool = pool;
        this.parent = parent;
        this.purpose = purpose;
    }

    /** @param childPurpose how an error names the holder, such as {@code "a join"} */
    public MemoryAccount child(String childPurpose) {
        return new MemoryAccount(pool, this, childPurpose);
    }

    public MemoryAccount child() {
        return child(purpose);
    }

    public synchronized long bytes() {
        return bytes;
    }

    /** Called before the memory is allocated. Throws if the pool does not have it. A negative amount is released. */
    public void reserve(long amount) {
        if (amount < 0) {
            release(-amount);
        } else {
            reserve(amount, purpose);
        }
    }

    private synchronized void reserve(long amount, String holder) {
        if (closed) {
            throw new CancellationException("The query has ended");
        }
        if (parent == null) {
            pool.reserve(amount, bytes, holder);
        } else {
            parent.reserve(amount, holder);
        }
        bytes += amount;
    }

    public synchronized void release(long amount) {
        if (closed) {
            return;
        }
        bytes -= amount;
        if (parent == null) {
            pool.release(amount);
        } else {
            parent.release(amount);
        }
    }

    public int[] ints(long length) {
        return new int[reserveArray(length, Integer.BYTES)];
    }

    public long[] longs(long length) {
        return new long[reserveArray(length, Long.BYTES)];
    }

    public boolean[] booleans(long length) {
        return new boolean[reserveArray(length, 1)];
    }

    /** The array if it is long enough, or else a copy of that length. The array was reserved here. */
    public byte[] grow(byte[] array, long length) {
        return grow(array, array.length, length, 1, size -> Arrays.copyOf(array, size));
    }

    public boolean[] grow(boolean[] array, long length) {
        return grow(array, array.length, length, 1, size -> Arrays.copyOf(array, size));
    }

    public int[] grow(int[] array, long length) {
        return grow(array, array.length, length, Integer.BYTES, size -> Arrays.copyOf(array, size));
    }

    public long[] grow(long[] array, long length) {
        return grow(array, array.length, length, Long.BYTES, size -> Arrays.copyOf(array, size));
    }

    public double[] grow(double[] array, long length) {
        return grow(array, array.length, length, Double.BYTES, size -> Arrays.copyOf(array, size));
    }

    public <T extends @Nullable Object> T[] grow(T[] array, long length) {
        return grow(array, array.length, length, Long.BYTES, size -> Arrays.copyOf(array, size));
    }

    private <A> A grow(A array, int oldLength, long length, int elementBytes, IntFunction<A> copy) {
        if (length <= oldLength) {
            return array;
        }
        A grown = copy.apply(reserveArray(length, elementBytes));
        release((long) oldLength * elementBytes);
        return grown;
    }

    private int reserveArray(long length, int elementBytes) {
        reserve(length * elementBytes);
        return arrayLength(length);
    }

    /** The length, if Java has arrays so long. */
    public int arrayLength(long length) {
        if (length > LONGEST_ARRAY) {
            throw IcebergReadException.unsupported("The query holds too much in " + purpose
                    + ": whatever the Query Memory Limit, one column can take 2 GB at most");
        }
        return (int) length;
    }

    @Override
    public synchronized void close() {
        release(bytes);
        closed = true;
    }
}
