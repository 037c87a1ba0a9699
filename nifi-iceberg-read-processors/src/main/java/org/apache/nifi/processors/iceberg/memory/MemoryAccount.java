package org.apache.nifi.processors.iceberg.memory;

import java.util.Arrays;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.jspecify.annotations.Nullable;

/**
 * What one holder has taken from its run's lease. Closing an account gives back all that it and its children hold. Safe for
 * several threads.
 */
public final class MemoryAccount implements AutoCloseable {
    private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;
    private static final long REGION_BYTES =
            Math.clamp(Long.highestOneBit(Runtime.getRuntime().maxMemory() / 1024 - 1), 1 << 20, 32 << 20);

    /** A lease that exceeds the whole budget is refused once its other threads have given nothing back for so long. */
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** What is only faster with more takes no more than this part of the room. */
    private static final int SPARE_SHARE = 4;

    private final MemoryLease lease;
    private final MemoryBudget budget;
    private final boolean elastic;
    private final @Nullable MemoryAccount parent;
    private final @Nullable MemoryPool pool;
    private final String purpose;
    private volatile long bytes;
    private volatile long mostBytes;
    private boolean closed;

    MemoryAccount(MemoryLease lease, boolean elastic) {
        this(lease, elastic, null, null, "a read");
    }

    private MemoryAccount(
            MemoryLease lease,
            boolean elastic,
            @Nullable MemoryAccount parent,
            @Nullable MemoryPool pool,
            String purpose) {
        this.lease = lease;
        this.budget = lease.budget;
        this.elastic = elastic;
        this.parent = parent;
        this.pool = pool;
        this.purpose = purpose;
    }

    /** @param childPurpose how an error names the holder, such as {@code "a join"} */
    public MemoryAccount child(String childPurpose) {
        return new MemoryAccount(lease, elastic, this, pool, childPurpose);
    }

    public MemoryAccount child() {
        return child(purpose);
    }

    /** A child that has no room beyond the pool's. */
    public MemoryAccount within(MemoryPool limited) {
        return new MemoryAccount(lease, elastic, this, limited, purpose);
    }

    public String purpose() {
        return purpose;
    }

    public long bytes() {
        return bytes;
    }

    /** The most that it has held at one time. */
    public long mostBytes() {
        return mostBytes;
    }

    /** The most room that it could ever have. */
    public long mostRoom() {
        return Math.min(budget.elasticLimit(), pool == null ? Long.MAX_VALUE : pool.limitBytes());
    }

    /** What it can take now without making another wait. It may be negative. */
    public long room() {
        return Math.min(budget.room(lease), pool == null ? Long.MAX_VALUE : pool.limitBytes() - pool.usedBytes());
    }

    /** Whether it can take so much, if need be at the cost of caches. */
    public boolean hasRoom(long amount) {
        if (pool != null && amount > pool.limitBytes() - pool.usedBytes()) {
            return false;
        }
        if (amount <= budget.room(lease) || (budget.evictCaches() && amount <= budget.room(lease))) {
            return true;
        }
        budget.refused(lease, amount);
        return false;
    }

    /** Takes the amount only if it is there. It never waits. */
    public boolean tryReserve(long amount) {
        synchronized (budget) {
            boolean granted = !isClosed() && (amount <= 0 || amount <= room());
            if (granted) {
                add(amount);
            }
            return granted;
        }
    }

    /** Takes as much of the amount as can be spared, and returns that. It never waits. */
    public long reserveUpTo(long amount) {
        synchronized (budget) {
            long granted = isClosed() ? 0 : Math.clamp(room() / SPARE_SHARE, 0, amount);
            add(granted);
            return granted;
        }
    }

    /**
     * Called before the memory is allocated. Waits while others hold the budget, and throws if the run alone would exceed it. A
     * negative amount is released.
     */
    public void reserve(long amount) {
        if (amount <= 0) {
            release(-amount);
            return;
        }
        long[] lastRelease = {-1, 0};
        budget.await(lease, amount, purpose, waited -> {
            if (isClosed()) {
                throw new CancellationException("The read has ended");
            }
            long growth = lease.growthBy(amount, elastic);
            if (budget.grants(lease, growth, waited)) {
                add(amount);
                return true;
            }
            if (lease.releases != lastRelease[0]) {
                lastRelease[0] = lease.releases;
                lastRelease[1] = waited;
            }
            if (bytes + amount > budget.limit()
                    || (lease.charged() + growth > budget.limit() && waited - lastRelease[1] > PATIENCE_NANOS)) {
                throw tooLarge(lease.charged() + growth);
            }
            return false;
        });
    }

    /** Reserves or releases, so that it holds the amount. For one thread at a time. */
    public void resize(long amount) {
        reserve(amount - bytes);
    }

    private IcebergReadException tooLarge(long needed) {
        return IcebergReadException.configuration(
                "With %s the read needs more than %s of memory, and the bundle's whole budget is %s. Give NiFi more heap, or raise %s"
                        .formatted(
                                purpose, Sizes.inWords(needed), Sizes.inWords(budget.limit()), MemoryBudget.SETTING));
    }

    public void release(long amount) {
        synchronized (budget) {
            add(-amount);
        }
    }

    /** For an account without children. */
    public void releaseAll() {
        synchronized (budget) {
            add(-bytes);
        }
    }

    private boolean isClosed() {
        return closed || (parent != null && parent.isClosed());
    }

    private void add(long amount) {
        if (closed) {
            return;
        }
        bytes = bytes + amount;
        mostBytes = Math.max(mostBytes, bytes);
        if (pool != null && (parent == null || parent.pool == null)) {
            pool.add(amount);
        }
        if (parent != null) {
            parent.add(amount);
        } else {
            budget.change(lease, 0, elastic ? 0 : amount, elastic ? amount : 0);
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
        releaseArray(oldLength, elementBytes);
        return grown;
    }

    private int reserveArray(long length, int elementBytes) {
        reserve(heapOfArray(length * elementBytes));
        return arrayLength(length);
    }

    /** For an array that was made here. */
    public void releaseArray(long length, int elementBytes) {
        release(heapOfArray(length * elementBytes));
    }

    /** G1 gives a large array whole regions, so one whose size is a power of two can take twice that. */
    private static long heapOfArray(long bytes) {
        return bytes < REGION_BYTES / 2 ? bytes : (bytes / REGION_BYTES + 1) * REGION_BYTES;
    }

    /** The length, if Java has arrays so long. */
    public int arrayLength(long length) {
        if (length > LONGEST_ARRAY) {
            throw IcebergReadException.unsupported(
                    "The query holds too much in " + purpose + ": whatever the heap, one column can take 2 GB at most");
        }
        return (int) length;
    }

    @Override
    public void close() {
        synchronized (budget) {
            add(-bytes);
            closed = true;
            budget.removeCache(this);
        }
    }
}
