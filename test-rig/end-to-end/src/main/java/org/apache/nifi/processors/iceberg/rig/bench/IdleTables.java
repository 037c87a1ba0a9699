package org.apache.nifi.processors.iceberg.rig.bench;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.fixtures.storage.Fault;
import org.apache.nifi.processors.iceberg.fixtures.storage.FaultProxy;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Queue;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;
import org.apache.nifi.processors.iceberg.rig.server.Folders;

/** What a poll costs a follower of many tables that have not changed, and how soon a commit to one is out. */
final class IdleTables {
    private static final int TABLES = 1000;
    private static final Schema SCHEMA = new Schema(Types.NestedField.required(1, "id", Types.IntegerType.get()));

    private IdleTables() {}

    static Result poll(BenchNiFi nifi, Path folder, Rounds rounds) throws IOException {
        Warehouse warehouse = new Warehouse(Folders.fresh(folder));
        List<TableWriter> writers = IntStream.range(0, TABLES)
                .mapToObj(number -> new TableWriter(warehouse.create("t" + number, SCHEMA)))
                .toList();
        writers.forEach(writer -> writer.append(writer.row(0)));
        try (RestCatalogServer server = new RestCatalogServer(warehouse.catalog());
                FaultProxy proxy = new FaultProxy(URI.create(server.uri()).getPort());
                Group group = nifi.newGroup("Idle tables")) {
            Service catalog = group.service("IcebergRestCatalogService", Map.of("catalog-uri", proxy.uri()))
                    .enable();
            Processor get = group.processor(
                            "GetIceberg",
                            Map.of(
                                    "catalog-service",
                                    catalog.id(),
                                    "catalog-namespace",
                                    Warehouse.NAMESPACE,
                                    "table-pattern",
                                    ".*",
                                    "read-mode",
                                    "changes",
                                    "output-format",
                                    "json-lines"))
                    .runEvery("0 sec")
                    .yieldFor("0 sec");
            Queue output = get.queue("success");
            Queue failures = get.queue("failure");
            get.start();
            Await.until(
                    "every table's first rows", Duration.ofMinutes(5), () -> output.size() + failures.size() >= TABLES);
            removeManifests(folder);
            awaitPoll(proxy);
            double seconds = rounds.best(() -> awaitPoll(proxy), () -> awaitPoll(proxy));
            awaitPoll(proxy);
            List<FaultProxy.Request> poll = awaitPoll(proxy);
            TableWriter last = new TableWriter(warehouse.create("t0new", SCHEMA));
            last.append(last.row(1));
            awaitPoll(proxy);
            awaitPoll(proxy);
            if (output.size() != TABLES + 1 || failures.size() > 0) {
                throw new IllegalStateException("A poll read a manifest, or missed a commit: " + failures.flowFiles());
            }
            get.stop();
            double bare = rounds.best(() -> {}, () -> askEach(proxy));
            return new Result(
                    "A poll of 1,000 idle tables, in 256 MB",
                    seconds,
                    "asking the catalog for each",
                    bare,
                    Double.POSITIVE_INFINITY,
                    "A poll of 1,000 idle tables makes %d requests, of which %d are conditional, and reads no manifest."
                            .formatted(
                                    poll.size(),
                                    poll.stream()
                                            .filter(request -> request.header("If-None-Match")
                                                    .isPresent())
                                            .count()));
        }
    }

    /** A poll that read one would now fail. */
    private static void removeManifests(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".avro")).toList()) {
                Files.delete(file);
            }
        }
    }

    /** Waits for the next poll to begin, which it does by listing the tables. Returns the requests until then. */
    private static List<FaultProxy.Request> awaitPoll(FaultProxy proxy) {
        CompletableFuture<List<FaultProxy.Request>> before = new CompletableFuture<>();
        proxy.inject(request -> {
            if (!request.line().contains("/tables/")) {
                before.complete(proxy.requests());
            }
            return Fault.NONE;
        });
        return before.orTimeout(2, TimeUnit.MINUTES).join();
    }

    private static void askEach(FaultProxy proxy) {
        try (HttpClient client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .build()) {
            for (int number = 0; number < TABLES; number++) {
                URI table = URI.create(proxy.uri() + "/v1/namespaces/" + Warehouse.NAMESPACE + "/tables/t" + number);
                client.sendAsync(HttpRequest.newBuilder(table).build(), HttpResponse.BodyHandlers.discarding())
                        .join();
            }
        }
    }
}
