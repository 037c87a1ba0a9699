package org.apache.nifi.processors.iceberg.memory;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.apache.nifi.processors.iceberg.work.Workers;
import org.jspecify.annotations.Nullable;

/**
 * The heap that all runs of the bundle share. A run is admitted with a floor that covers an ordinary read, so that it seldom
 * waits once it has begun. What can do with less, such as a sort or a read-ahead, asks for room first and never takes the last
 * quarter. What cannot, such as a large page, waits. One lease at a time may overdraw, so that waiters cannot deadlock.
 *
 * <p>Its lock also guards its leases and their accounts.
 */
public final class MemoryBudget {
    public static final String SETTING = "nifi.iceberg.memory.limit";

    /** About what NiFi itself needs, with the classes and plans of this bundle. */
    private static final long LEFT_TO_NIFI = 160L << 20;

    private static final long LEAST_BUDGET = 32L << 20;
    private static final long POLL_MILLIS = 50;
    private static final long NOTED_AFTER_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long OVERDRAFT_AFTER_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long OVERDUE_AFTER_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long CONTENDED_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static @Nullable MemoryBudget shared;

    private final long limit;
    private final Deque<MemoryLease> admissions = new ArrayDeque<>();
    private final Map<MemoryAccount, Runnable> caches = new LinkedHashMap<>();
    private long used;
    private long elastic;
    private long floors;
    private int admitted;

    /** What the waiters would take. */
    private volatile long wanted;

    private long contendedUntil = System.nanoTime();
    private @Nullable MemoryLease overdrawn;

    public MemoryBudget(long limit) {
        this.limit = limit;
    }

    /** The budget of this JVM. */
    public static synchronized MemoryBudget shared() {
        if (shared == null) {
            long heap = Runtime.getRuntime().maxMemory();
            String setting = System.getProperty(SETTING);
            shared = new MemoryBudget(Math.max(
                    LEAST_BUDGET,
                    setting == null ? Math.min(heap / 2, heap - LEFT_TO_NIFI) : Sizes.parse(SETTING, setting, heap)));
        }
        return shared;
    }

    public long limit() {
        return limit;
    }

    public synchronized long used() {
        return used;
    }

    /** Whether any run is waiting for memory. */
    public boolean isShort() {
        return wanted > 0;
    }

    /** Whether no run is reading, or waiting to. */
    public synchronized boolean isIdle() {
        return admitted == 0 && wanted == 0;
    }

    public MemoryLease lease(Cancellation cancellation, Monitor monitor) {
        return new MemoryLease(this, cancellation, monitor);
    }

    synchronized void addCache(MemoryAccount cache, Runnable evict) {
        caches.put(cache, evict);
    }

    synchronized void removeCache(MemoryAccount cache) {
        caches.remove(cache);
    }

    /** Not under the lock, since a cache has one of its own. Returns whether any held something. */
    boolean evictCaches() {
        List<Runnable> evictions;
        synchronized (this) {
            evictions = caches.entrySet().stream()
                    .filter(cache -> cache.getKey().bytes() > 0)
                    .map(Map.Entry::getValue)
                    .toList();
        }
        evictions.forEach(Runnable::run);
        return !evictions.isEmpty();
    }

    /** What a lease may still take for something that can do with less. */
    synchronized long room(MemoryLease lease) {
        long room = Math.min(elasticLimit() - elastic, limit - used - wanted);
        return System.nanoTime() < contendedUntil ? Math.min(room, fairShare() - lease.elastic) : room;
    }

    long elasticLimit() {
        return limit / 4 * 3;
    }

    private long fairShare() {
        return elasticLimit() / Math.max(1, admitted);
    }

    /** Makes the leases that hold more than their share give way to one that holds less. */
    synchronized void refused(MemoryLease lease, long bytes) {
        if (lease.elastic + bytes < fairShare()) {
            contendedUntil = System.nanoTime() + CONTENDED_NANOS;
        }
    }

    /** First come, first served. Floors take half of the budget at most, until one has waited long. */
    void admit(MemoryLease lease, long floor) {
        synchronized (this) {
            admissions.add(lease);
        }
        try {
            await(lease, floor, "a new read", waited -> {
                boolean fits = used + floor <= limit && (floors + floor <= limit / 2 || waited > OVERDUE_AFTER_NANOS);
                boolean granted = admissions.peek() == lease && (fits || admitted == 0);
                if (granted) {
                    change(lease, floor, 0, 0);
                }
                return granted;
            });
        } finally {
            synchronized (this) {
                admissions.remove(lease);
                notifyAll();
            }
        }
    }

    /** Whether the lease may have so much more now, after it has waited so long. */
    boolean grants(MemoryLease lease, long growth, long waitedNanos) {
        if (growth <= 0 || used + growth <= limit) {
            return true;
        }
        boolean vacant = overdrawn == null || overdrawn == lease || used <= limit;
        if (lease.charged() + growth <= limit
                && vacant
                && (overdrawn == lease || waitedNanos > OVERDRAFT_AFTER_NANOS)) {
            overdrawn = lease;
            return true;
        }
        return false;
    }

    /** Tries under the lock until the attempt succeeds. It is told how long it has waited. */
    void await(MemoryLease lease, long bytes, String what, LongPredicate attempt) {
        synchronized (this) {
            if (attempt.test(0)) {
                return;
            }
            wanted = wanted + bytes;
        }
        long started = System.nanoTime();
        boolean noted = false;
        try {
            while (true) {
                evictCaches();
                long waited = System.nanoTime() - started;
                synchronized (this) {
                    if (attempt.test(waited)) {
                        return;
                    }
                    wait(POLL_MILLIS);
                }
                lease.addWait(System.nanoTime() - started - waited);
                if (!noted && waited > NOTED_AFTER_NANOS) {
                    noted = true;
                    lease.monitor.note(
                            Monitor.Event.MEMORY_WAIT,
                            1,
                            "Waiting for %s of memory for %s. The bundle's budget is %s"
                                    .formatted(Sizes.inWords(bytes), what, Sizes.inWords(limit)));
                }
                lease.cancellation.check();
            }
        } catch (InterruptedException interruption) {
            throw Workers.interrupted();
        } finally {
            synchronized (this) {
                wanted = wanted - bytes;
            }
        }
    }

    synchronized void change(MemoryLease lease, long floorChange, long essentialChange, long elasticChange) {
        long before = lease.charged();
        admitted -= lease.floor > 0 ? 1 : 0;
        lease.floor += floorChange;
        lease.essential = lease.essential + essentialChange;
        lease.elastic += elasticChange;
        admitted += lease.floor > 0 ? 1 : 0;
        floors += floorChange;
        elastic += elasticChange;
        used += lease.charged() - before;
        if (lease.charged() < before) {
            lease.releases++;
            if (overdrawn == lease && lease.floor == 0) {
                overdrawn = null;
            }
            if (wanted > 0) {
                notifyAll();
            }
        }
    }
}
