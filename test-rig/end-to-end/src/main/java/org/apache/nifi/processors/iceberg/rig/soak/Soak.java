package org.apache.nifi.processors.iceberg.rig.soak;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.TokenIssuer;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.fixtures.storage.Fault;
import org.apache.nifi.processors.iceberg.fixtures.storage.FaultProxy;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.server.Folders;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.apache.nifi.processors.iceberg.rig.server.NiFiSettings;

/** The command {@code rig soak}. The property soak.minutes sets its length. */
public final class Soak {
    private static final Duration TICK = Duration.ofSeconds(3);
    private static final int TICKS_PER_RESTART = 3;
    private static final int TICKS_PER_FULL_RESTART = 40;
    private static final int TICKS_PER_REVOCATION = 25;
    private static final int SAMPLES = 30;
    private static final int KILLS = 3;
    private static final int LONGEST_MILLIS_BEFORE_KILL = 3000;
    private static final int REQUESTS_PER_FAULT = 10;
    private static final List<Fault> FAULTS =
            List.of(Fault.DROP, Fault.status(429), Fault.status(500), Fault.status(503), new Fault.Cut(40, false));

    private Soak() {}

    public static void main(String[] arguments) {
        List<String> problems =
                run(Folders.fresh(Path.of(arguments[0])), Duration.ofMinutes(Long.getLong("soak.minutes", 30)));
        problems.forEach(System.out::println);
        System.out.println(problems.isEmpty() ? "Resources stayed level, and the rows add up" : "The soak failed");
        System.exit(problems.isEmpty() ? 0 : 1);
    }

    private static List<String> run(Path folder, Duration length) {
        Random random = new Random(Long.getLong("soak.seed", 1));
        Warehouse warehouse = new Warehouse(folder.resolve("warehouse"));
        ChurningTable table = new ChurningTable(warehouse, random);
        String secret = UUID.randomUUID().toString();
        TokenIssuer tokens = new TokenIssuer("soak", secret, Duration.ofMinutes(1));
        try (RestCatalogServer catalog = new RestCatalogServer(warehouse.catalog());
                FaultProxy proxy = new FaultProxy(URI.create(catalog.uri()).getPort());
                NiFiServer nifi = NiFiServer.start(
                        folder.resolve("nifi"),
                        NiFiSettings.withBundle().withHeap("512m").startingQuickly())) {
            catalog.requireTokens(tokens);
            SoakFlow flow = new SoakFlow(
                    nifi.canvas().newGroup("Soak"),
                    Map.of(
                            "catalog-uri",
                            proxy.uri(),
                            "authentication",
                            "client-credentials",
                            "client-id",
                            "soak",
                            "client-secret",
                            secret,
                            "token-endpoint",
                            catalog.tokenEndpoint()));
            proxy.inject(request ->
                    random.nextInt(REQUESTS_PER_FAULT) == 0 ? FAULTS.get(random.nextInt(FAULTS.size())) : Fault.NONE);
            CrowdedFlow crowd = new CrowdedFlow(nifi.canvas().newGroup("Crowd"), warehouse);
            List<Resources> samples = new ArrayList<>();
            long started = System.nanoTime();
            for (int tick = 1; samples.size() < SAMPLES; tick++) {
                table.commit();
                crowd.disturb(random);
                if (tick % TICKS_PER_FULL_RESTART == 0) {
                    flow.restartAll();
                } else if (tick % TICKS_PER_RESTART == 0) {
                    flow.restartOne(random);
                } else if (tick % TICKS_PER_REVOCATION == 0) {
                    tokens.revokeAll(401);
                }
                Await.pause(TICK);
                if (System.nanoTime() - started > length.toNanos() / SAMPLES * (samples.size() + 1)) {
                    samples.add(Resources.of(nifi));
                    System.out.printf(
                            "%2d of %d: %d commits, %s%n", samples.size(), SAMPLES, table.commits(), samples.getLast());
                }
            }
            List<String> problems = new ArrayList<>(flow.settle(table));
            problems.addAll(Resources.growth(samples));
            // Last, since a restart would hide whatever has leaked.
            for (int kill = 0; kill < KILLS; kill++) {
                Await.until("the query to spill", crowd::hasSpilled);
                crowd.disturb(random);
                Await.pause(Duration.ofMillis(random.nextInt(LONGEST_MILLIS_BEFORE_KILL)));
                nifi.kill();
                nifi.restart();
            }
            problems.addAll(crowd.settle());
            System.out.printf("%d commits of %d rows gave %s%n", table.commits(), table.inserted(), flow.summary());
            return problems;
        }
    }
}
