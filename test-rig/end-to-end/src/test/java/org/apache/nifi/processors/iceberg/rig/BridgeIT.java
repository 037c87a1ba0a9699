package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.apache.avro.Schema;
import org.apache.hc.client5.http.HttpRoute;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http2.H2Error;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.StoredWarehouse;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;
import org.apache.nifi.processors.iceberg.rig.server.Artifacts;
import org.apache.nifi.processors.iceberg.rig.server.NarFiles;
import org.apache.nifi.processors.iceberg.rig.server.NarId;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.apache.nifi.services.iceberg.IcebergCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The bridge, to a service that has Apache NiFi's interface, its chain of NARs and its older Iceberg. */
@ExtendWith(SharedNiFi.class)
class BridgeIT {
    private static final String VERSION = "2.7.0";
    private static final String LIBRARIES = "META-INF/bundled-dependencies/";

    @Test
    void readsThroughAnotherNarsCatalog(Group group, NiFiServer nifi, @TempDir Path folder) throws Exception {
        install(nifi, folder);
        try (StoredWarehouse warehouse = new StoredWarehouse(
                        folder, OlderCatalog.ROOT, (location, content) -> store(folder, location, content));
                RestCatalogServer server = new RestCatalogServer(warehouse.catalog())) {
            warehouse.createNumbers(TableIdentifier.of("db", "numbers"), 3, 1000);
            Service older = group.service("OlderCatalog", Map.of("uri", server.uri(), "folder", folder.toString()))
                    .enable();
            Service bridge = group.service(
                    "IcebergCatalogBridgeService",
                    Map.of("iceberg-catalog", older.id(), "verification-table", "db.numbers"));
            assertThat(bridge.verify()).allMatch(step -> step.outcome().equals("SUCCESSFUL"));

            Processor get =
                    NumbersFlow.reader(group, "GetIceberg", bridge.enable()).set("table-name", "NUMBERS");
            NumbersFlow.assertReadsEveryRowOnce(get, 3000);
            assertThat(nifi.log()).contains("The bridged service runs on Iceberg 1.10.0");
        }
    }

    private static void store(Path folder, String location, byte[] content) {
        try {
            Files.write(
                    folder.resolve(
                            location.substring(OlderCatalog.ROOT.length()).replace('/', '_')),
                    content);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static void install(NiFiServer nifi, Path folder) throws Exception {
        NarId api = new NarId("nifi-iceberg-service-api-nar", VERSION);
        Path classes = NarFiles.pack(
                folder, api, new NarId("nifi-standard-shared-nar", Artifacts.nifiVersion()), IcebergCatalog.class);
        try (Stream<Path> iceberg = Files.list(Path.of("target", "older-iceberg"))) {
            Stream<Path> needed = Stream.of(Schema.class, HttpRoute.class, HttpHost.class, H2Error.class)
                    .map(Artifacts::jarOf);
            nifi.drop(withLibraries(classes, Stream.concat(iceberg, needed).toList()));
        }
        nifi.drop(NarFiles.pack(folder, new NarId("nifi-iceberg-rest-catalog-nar", VERSION), api, OlderCatalog.class));
        nifi.canvas().awaitType("OlderCatalog", VERSION);
    }

    private static Path withLibraries(Path nar, List<Path> jars) throws IOException {
        Path copy = Files.createDirectory(nar.resolveSibling("complete")).resolve(nar.getFileName());
        try (ZipInputStream in = new ZipInputStream(Files.newInputStream(nar));
                ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(copy))) {
            for (ZipEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
                out.putNextEntry(new ZipEntry(entry.getName()));
                in.transferTo(out);
            }
            out.putNextEntry(new ZipEntry(LIBRARIES));
            for (Path jar : jars) {
                out.putNextEntry(new ZipEntry(LIBRARIES + jar.getFileName()));
                Files.copy(jar, out);
            }
        }
        return copy;
    }
}
