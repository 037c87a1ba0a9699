package org.apache.nifi.processors.iceberg.rig;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.apache.nifi.processors.iceberg.rig.server.NiFiSettings;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;

/**
 * Gives a test the one Apache NiFi that all tests share, and a process group that is removed after the test. Its heap is 256 MB unless the property rig.heap says otherwise, and it ends on the first OutOfMemoryError.
 */
final class SharedNiFi implements ParameterResolver, TestExecutionExceptionHandler {
    static final Path FOLDER = Path.of("target", "nifi");

    private static final ExtensionContext.Namespace NAMESPACE = ExtensionContext.Namespace.create(SharedNiFi.class);
    private static final int COMPLAINTS_SHOWN = 3;

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return Set.of(NiFiServer.class, Group.class)
                .contains(parameter.getParameter().getType());
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        NiFiServer nifi = nifi(context);
        if (parameter.getParameter().getType() == NiFiServer.class) {
            return nifi;
        }
        return context.getStore(NAMESPACE)
                .getOrComputeIfAbsent(
                        context.getUniqueId(), unused -> nifi.canvas().newGroup(context.getDisplayName()), Group.class);
    }

    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
        NiFiServer nifi = nifi(context);
        List<String> complaints = nifi.log()
                .lines()
                .filter(line -> line.contains(" ERROR ") || line.contains("OutOfMemoryError"))
                .toList();
        failure.addSuppressed(new AssertionError("The last errors in " + nifi.logFile() + ":\n"
                + String.join(
                        "\n",
                        complaints.subList(Math.max(0, complaints.size() - COMPLAINTS_SHOWN), complaints.size()))));
        throw failure;
    }

    private static NiFiServer nifi(ExtensionContext context) {
        return context.getRoot()
                .getStore(NAMESPACE)
                .getOrComputeIfAbsent(
                        NiFiServer.class,
                        unused -> NiFiServer.start(
                                FOLDER.resolve("shared"),
                                NiFiSettings.withBundle()
                                        .withHeap(System.getProperty("rig.heap", "256m"))
                                        .startingQuickly()),
                        NiFiServer.class);
    }
}
