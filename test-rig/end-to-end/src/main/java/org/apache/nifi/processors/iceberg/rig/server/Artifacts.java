package org.apache.nifi.processors.iceberg.rig.server;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Properties;

/** What the build made, and where it put it. */
public final class Artifacts {
    private static final Properties BUILT = Resources.properties("artifacts.properties");

    private Artifacts() {}

    public static String version() {
        return value("version");
    }

    public static String nifiVersion() {
        return value("nifi.version");
    }

    public static Path nifiLib() {
        return existing("nifi.lib");
    }

    public static Path stubNar() {
        return existing("stub.nar");
    }

    public static Path readNar() {
        return existing("read.nar");
    }

    /** Only {@code rig bench} fetches them. */
    public static Path tpcdsQueries() {
        return existing("tpcds.queries");
    }

    /** A flow definition of the manual. */
    public static Path flow(String name) {
        return existing("flows").resolve(name + ".json");
    }

    public static Path jarOf(Class<?> type) {
        return Path.of(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }

    private static Path existing(String name) {
        Path path = Path.of(value(name));
        if (!Files.exists(path)) {
            throw new IllegalStateException(path + " is missing. Build it with: test-rig/rig build");
        }
        return path;
    }

    private static String value(String name) {
        return Objects.requireNonNull(BUILT.getProperty(name), name);
    }
}
