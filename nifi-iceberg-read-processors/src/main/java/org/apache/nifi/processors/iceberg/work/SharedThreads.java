package org.apache.nifi.processors.iceberg.work;

import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads that all processors share. Each ends after a moment without work, so an idle bundle has none. */
public final class SharedThreads {
    private static final int CORES = Runtime.getRuntime().availableProcessors();
    private static final long IDLE_MILLIS = 1500;
    private static final String PREFETCH = "Iceberg prefetch";
    private static final String CALL = "Iceberg call";

    /** Decode, compute and encode. One read keeps a thread for each core decoding while as many encode. */
    static final Executor WORKERS = bounded("Iceberg worker", 2 * CORES);

    /** Fetch from remote storage what is not needed yet. */
    static final Executor PREFETCHERS = bounded(PREFETCH, Math.max(16, 4 * CORES));

    /**
     * Do what another thread is waiting for, so there are no more of them than of the threads that wait. A bound would let
     * one server that hangs hold up the calls to all others.
     */
    public static final Executor CALLS = new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, IDLE_MILLIS, TimeUnit.MILLISECONDS, new SynchronousQueue<>(), named(CALL));

    /** Go on with paused reads. */
    public static final ThreadPoolExecutor RESUMERS = bounded("Iceberg resumed read", Math.max(4, CORES));

    public static final ScheduledExecutorService TIMER = timer();

    private SharedThreads() {}

    /** Whether this is a thread that nobody waits for once its run has ended. */
    static boolean mayBlock() {
        String name = Thread.currentThread().getName();
        return name.equals(PREFETCH) || name.equals(CALL);
    }

    private static ThreadPoolExecutor bounded(String name, int threads) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                threads, threads, IDLE_MILLIS, TimeUnit.MILLISECONDS, new LinkedBlockingQueue<>(), named(name));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    private static ScheduledExecutorService timer() {
        ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, named("Iceberg timer"));
        timer.setKeepAliveTime(IDLE_MILLIS, TimeUnit.MILLISECONDS);
        timer.allowCoreThreadTimeOut(true);
        timer.setRemoveOnCancelPolicy(true);
        return timer;
    }

    private static ThreadFactory named(String name) {
        return task -> {
            Thread thread = Thread.ofPlatform()
                    .name(name)
                    .daemon()
                    .inheritInheritableThreadLocals(false)
                    .unstarted(task);
            // Iceberg and Hadoop find classes through this loader, and NiFi sets it only on its own threads.
            thread.setContextClassLoader(SharedThreads.class.getClassLoader());
            return thread;
        };
    }
}
