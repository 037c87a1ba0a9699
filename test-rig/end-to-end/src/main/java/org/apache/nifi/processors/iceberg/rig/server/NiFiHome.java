package org.apache.nifi.processors.iceberg.rig.server;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Properties;
import java.util.UUID;
import org.apache.nifi.processors.iceberg.rig.extension.EmitFlowFile;
import org.apache.nifi.processors.iceberg.rig.extension.SaveFlowFile;
import org.apache.nifi.processors.iceberg.rig.extension.TrustingService;

/** The folder that one NiFi runs in. */
final class NiFiHome {
    static final String ZOOKEEPER_PROPERTY = "nifi.zookeeper.connect.string";

    /** The nodes of a cluster must share it. */
    private static final String SENSITIVE_PROPERTIES_KEY = UUID.randomUUID().toString();

    private final Path folder;

    NiFiHome(Path folder, NiFiSettings settings, int webPort) {
        this.folder = Folders.fresh(folder);
        Properties properties = Resources.properties("nifi.properties");
        properties.setProperty("nifi.nar.library.directory", Artifacts.nifiLib().toString());
        properties.setProperty("nifi.web.http.port", Integer.toString(webPort));
        properties.setProperty("nifi.sensitive.props.key", SENSITIVE_PROPERTIES_KEY);
        properties.putAll(settings.properties());
        try {
            writeConfiguration(properties);
            Files.createDirectories(autoloadFolder());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        NarFiles.pack(
                autoloadFolder(),
                new NarId("nifi-iceberg-rig-nar", Artifacts.version()),
                new NarId("nifi-standard-services-api-nar", Artifacts.nifiVersion()),
                EmitFlowFile.class,
                SaveFlowFile.class,
                TrustingService.class);
        settings.nars().forEach(this::drop);
    }

    Path folder() {
        return folder;
    }

    /** The NAR appears whole, so that NiFi never loads half of it. */
    void drop(Path nar) {
        try {
            Path copy = Files.copy(nar, folder.resolve(nar.getFileName()), StandardCopyOption.COPY_ATTRIBUTES);
            Files.move(copy, autoloadFolder().resolve(nar.getFileName()), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private Path autoloadFolder() {
        return folder.resolve("extensions");
    }

    private void writeConfiguration(Properties properties) throws IOException {
        Path conf = Files.createDirectories(folder.resolve("conf"));
        try (OutputStream stream = Files.newOutputStream(conf.resolve("nifi.properties"))) {
            properties.store(stream, null);
        }
        Files.writeString(conf.resolve("logback.xml"), Resources.text("logback.xml"));
        Files.writeString(
                conf.resolve("state-management.xml"),
                Resources.text("state-management.xml")
                        .replace("ZOOKEEPER_ADDRESS", properties.getProperty(ZOOKEEPER_PROPERTY, "")));
    }
}
