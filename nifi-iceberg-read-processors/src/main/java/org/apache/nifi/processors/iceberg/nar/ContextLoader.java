package org.apache.nifi.processors.iceberg.nar;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Iceberg, Hadoop and the AWS SDK find classes through the thread's context loader, which NiFi sets only on its own calls. */
public final class ContextLoader {
    private ContextLoader() {}

    public static <T> T ours(Supplier<T> work) {
        return with(ContextLoader.class.getClassLoader(), work);
    }

    public static <T extends @Nullable Object> T with(ClassLoader loader, Supplier<T> work) {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try {
            return work.get();
        } finally {
            thread.setContextClassLoader(before);
        }
    }
}
