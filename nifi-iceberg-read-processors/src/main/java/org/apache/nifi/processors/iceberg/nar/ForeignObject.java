package org.apache.nifi.processors.iceberg.nar;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.ClassUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.jspecify.annotations.Nullable;

/** An object of another NAR, whose classes have the names of ours but are not ours. */
public record ForeignObject(Object target) {
    public static boolean implementsInterface(Object object, String name) {
        return ClassUtils.getAllInterfaces(object.getClass()).stream()
                .anyMatch(type -> type.getName().equals(name));
    }

    /** Calls a method that returns an object. */
    public ForeignObject get(String name, Object... arguments) {
        return new ForeignObject(Objects.requireNonNull(call(name, arguments), () -> name + " returned null"));
    }

    public @Nullable Object call(String name, Object... arguments) {
        Method method = method(name, arguments)
                .orElseThrow(
                        () -> IcebergReadException.unsupported(target.getClass().getName() + " has no method " + name));
        // NiFi's proxies switch the context loader themselves, and decide by the caller's what to wrap.
        ClassLoader loader = Proxy.isProxyClass(target.getClass())
                ? ForeignObject.class.getClassLoader()
                : target.getClass().getClassLoader();
        return ContextLoader.<@Nullable Object>with(loader, () -> invoke(method, target, arguments));
    }

    /** The method as a public type declares it, since the object's own class may be hidden. */
    public Optional<Method> method(String name, Object... arguments) {
        Stream<Class<?>> classes = Stream.iterate(target.getClass(), Objects::nonNull, Class::getSuperclass);
        return Stream.concat(ClassUtils.getAllInterfaces(target.getClass()).stream(), classes)
                .filter(type -> Modifier.isPublic(type.getModifiers()))
                .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
                .filter(method -> method.getName().equals(name) && Modifier.isPublic(method.getModifiers()))
                .filter(method ->
                        ClassUtils.isAssignable(ClassUtils.toClass(arguments), method.getParameterTypes(), true))
                .findFirst();
    }

    /** Calls a static method of a class that this object's class can see. */
    public Object create(String className, String name, Object... arguments) {
        try {
            Class<?> type = Class.forName(className, true, target.getClass().getClassLoader());
            return Objects.requireNonNull(invoke(
                    Optional.ofNullable(
                                    MethodUtils.getMatchingAccessibleMethod(type, name, ClassUtils.toClass(arguments)))
                            .orElseThrow(NoSuchMethodException::new),
                    null,
                    arguments));
        } catch (ReflectiveOperationException failure) {
            throw new IcebergReadException(ErrorKind.UNSUPPORTED, "Cannot call " + className + "." + name, failure);
        }
    }

    private static @Nullable Object invoke(Method method, @Nullable Object receiver, Object... arguments) {
        try {
            return method.invoke(receiver, arguments);
        } catch (InvocationTargetException thrown) {
            throw switch (thrown.getCause()) {
                case RuntimeException unchecked -> unchecked;
                case IOException broken -> new UncheckedIOException(broken);
                case null, default -> Failures.explain(thrown);
            };
        } catch (IllegalAccessException failure) {
            throw new IcebergReadException(ErrorKind.UNSUPPORTED, "Cannot call " + method, failure);
        }
    }
}
