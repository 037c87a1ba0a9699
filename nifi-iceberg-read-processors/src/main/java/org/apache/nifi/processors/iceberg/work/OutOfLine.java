package org.apache.nifi.processors.iceberg.work;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/**
 * A call that the JIT compiler does not inline, for the steps between a file, a page and a batch. It would otherwise compile a whole
 * scan as one method, for half a second of a core, and again each time that a new query takes a new branch anywhere in it.
 */
public final class OutOfLine {
    /** The compiler looks through a handle only if it is a constant, so this must not be final. */
    @SuppressWarnings("FieldCanBeFinal")
    private static MethodHandle run = handle();

    private OutOfLine() {}

    @FunctionalInterface
    public interface Step<T extends @Nullable Object, E extends Exception> {
        T run() throws E;
    }

    @SuppressWarnings("unchecked")
    public static <T extends @Nullable Object, E extends Exception> T call(Step<T, E> step) throws E {
        try {
            return (T) (Object) run.invokeExact(step);
        } catch (Error error) {
            throw error;
        } catch (Throwable thrown) {
            throw (E) thrown;
        }
    }

    private static MethodHandle handle() {
        try {
            return MethodHandles.lookup().findVirtual(Step.class, "run", MethodType.methodType(Object.class));
        } catch (ReflectiveOperationException impossible) {
            throw new LinkageError(impossible.getMessage(), impossible);
        }
    }
}
