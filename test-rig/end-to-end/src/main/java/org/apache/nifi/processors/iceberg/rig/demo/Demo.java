package org.apache.nifi.processors.iceberg.rig.demo;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.nifi.processors.iceberg.rig.canvas.Canvas;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.server.Artifacts;
import org.apache.nifi.processors.iceberg.rig.server.Folders;
import org.apache.nifi.processors.iceberg.rig.server.NiFiCluster;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.apache.nifi.processors.iceberg.rig.server.NiFiSettings;
import org.apache.nifi.processors.iceberg.rig.server.StandardProcessors;

/** Takes a folder to work in, and the options of test-rig/rig demo. */
public final class Demo {
    private static final Set<String> OPTIONS = Set.of("--keep", "--cluster", "--s3", "--hive", "--mirror");

    private final Path folder;
    private final List<String> options;
    private final PrintStream out = System.out;

    private Demo(Path folder, List<String> options) {
        this.folder = folder;
        this.options = options;
    }

    public static void main(String[] arguments) throws InterruptedException, IOException, SQLException {
        List<String> options = List.of(arguments).subList(1, arguments.length);
        if (!OPTIONS.containsAll(options)) {
            System.err.println("The demo's options are " + new TreeSet<>(OPTIONS) + ", not " + options);
            System.exit(2);
        }
        Demo demo = new Demo(Folders.fresh(Path.of(arguments[0])), options);
        if (options.contains("--mirror")) {
            System.exit(demo.mirror() ? 0 : 1);
        }
        demo.run();
    }

    private boolean mirror() throws InterruptedException, IOException, SQLException {
        out.println("Starting NiFi " + Artifacts.nifiVersion() + ", a REST catalog and PostgreSQL");
        try (NiFiServer nifi = NiFiServer.start(
                folder.resolve("nifi"), NiFiSettings.withBundle().startingQuickly())) {
            boolean equal = MirrorTour.show(nifi, folder, out);
            keepIfAsked(nifi);
            return equal;
        }
    }

    private void run() throws InterruptedException, IOException {

        try (DemoCatalog catalog = startCatalog()) {
            out.println("Seeding demo.airlines, demo.flights and demo.gates");
            DemoTables tables = DemoTables.seed(catalog.catalog());
            if (options.contains("--cluster")) {
                onCluster(catalog);
            } else {
                onOneNode(catalog, tables);
            }
        }
    }

    private DemoCatalog startCatalog() {
        if (options.contains("--hive")) {
            out.println("Starting a KDC, and HDFS and a Hive Metastore with Kerberos");
            HiveDemoCatalog hive = new HiveDemoCatalog(folder);
            out.println(hive.description());
            return hive;
        }
        out.println("Starting a REST catalog");
        if (options.contains("--s3")) {
            out.println("Starting MinIO. The catalog wants OAuth2 tokens, and vends credentials for it");
            return new S3DemoCatalog(folder);
        }
        return new LocalDemoCatalog(folder.resolve("warehouse"));
    }

    private void onOneNode(DemoCatalog catalog, DemoTables tables) throws InterruptedException, IOException {
        out.println("Starting NiFi " + Artifacts.nifiVersion() + " in " + folder.resolve("nifi"));
        try (NiFiServer nifi = NiFiServer.start(
                folder.resolve("nifi"), catalog.prepare(NiFiSettings.bare().startingQuickly(), folder))) {
            Tour.show(install(List.of(nifi)), catalog, tables, out);
            StandardProcessors.install(nifi, folder);
            EnrichmentTour.show(nifi.canvas().newGroup("Iceberg demo: enrichment"), catalog, out);
            keepIfAsked(nifi);
            out.println("\nStopping NiFi and the catalog");
        }
    }

    private void onCluster(DemoCatalog catalog) throws InterruptedException {
        out.println("Starting ZooKeeper and two nodes of NiFi " + Artifacts.nifiVersion() + " in " + folder);
        try (NiFiCluster cluster =
                NiFiCluster.start(folder, catalog.prepare(NiFiSettings.bare().startingQuickly(), folder))) {
            ClusterTour.show(install(cluster.nodes()), catalog, out);
            keepIfAsked(cluster.primary());
        }
    }

    private Group install(List<NiFiServer> nodes) {
        for (Path nar : List.of(Artifacts.stubNar(), Artifacts.readNar())) {
            out.println("Dropping " + nar.getFileName() + " into the autoload folder");
            nodes.forEach(node -> node.drop(nar));
        }
        // In a cluster the palette has only what every node has.
        Canvas canvas = nodes.getFirst().canvas();
        canvas.awaitType("GetIceberg", Artifacts.version());
        out.println("Building the flow over NiFi's REST API");
        return canvas.newGroup("Iceberg demo");
    }

    /** The launcher waits for the last of these lines. */
    private void keepIfAsked(NiFiServer nifi) throws InterruptedException {
        if (options.contains("--keep")) {
            out.println("\nThe canvas is at " + nifi.canvasUrl());
            out.println("Stop it with: test-rig/rig stop");
            Thread.currentThread().join();
        }
    }
}
