package org.apache.nifi.processors.iceberg.rig.bench;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.fixtures.storage.PostgresServer;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Queue;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;
import org.apache.nifi.processors.iceberg.rig.server.Artifacts;
import org.apache.nifi.processors.iceberg.rig.server.Folders;
import org.apache.nifi.processors.iceberg.rig.server.StandardProcessors;
import org.postgresql.PGConnection;

/** LookupRecord on a million records, with this bundle's service and with NiFi's own. */
final class Lookups {
    private static final int MILLION = 1_000_000;

    /** A query for each of a million records would take many minutes. */
    private static final int DATABASE_RECORDS = MILLION / 20;

    private static final int COMMIT_ROWS = 100;
    private static final Schema SCHEMA = new Schema(
            List.of(
                    Types.NestedField.required(1, "id", Types.LongType.get()),
                    Types.NestedField.optional(2, "name", Types.StringType.get()),
                    Types.NestedField.optional(3, "city", Types.StringType.get()),
                    Types.NestedField.optional(4, "credit", Types.IntegerType.get())),
            Set.of(1));

    private final Path folder;
    private final Warehouse warehouse;

    Lookups(Path folder) {
        this.folder = Folders.fresh(folder);
        this.warehouse = new Warehouse(folder.resolve("warehouse"));
    }

    /** The seconds of the lookups, and the heap that the loaded service holds. */
    private record Measure(double seconds, long heapMegabytes) {}

    List<Result> run(Supplier<BenchNiFi> large, Supplier<BenchNiFi> small) throws IOException, SQLException {
        create(warehouse, "million", MILLION);
        Table ten = create(warehouse, "ten_million", 10 * MILLION);
        List<Result> results = new ArrayList<>();
        double inHeap;
        try (BenchNiFi nifi = large.get()) {
            StandardProcessors.install(nifi.server(), folder);
            results.addAll(besideNiFisOwn(nifi));
            inHeap = measure(nifi, 10 * MILLION, MILLION, group -> iceberg(group, "ten_million", "1 hour"))
                    .seconds();
            results.add(refresh(nifi, ten));
        }
        try (BenchNiFi nifi = small.get()) {
            StandardProcessors.install(nifi.server(), folder);
            double onDisk = measure(nifi, 10 * MILLION, MILLION, group -> iceberg(group, "ten_million", "1 hour"))
                    .seconds();
            results.add(new Result("Lookups in 10 million rows, in 256 MB", onDisk, "the same in memory", inHeap, 5));
        }
        return results;
    }

    private List<Result> besideNiFisOwn(BenchNiFi nifi) throws IOException, SQLException {
        Path csv = folder.resolve("million.csv");
        Files.write(csv, (Iterable<String>)
                Stream.concat(
                        Stream.of("id,name,city,credit"),
                        LongStream.range(0, MILLION)
                                .mapToObj(id -> valuesOf(id).stream()
                                        .map(String::valueOf)
                                        .collect(Collectors.joining(","))))::iterator);
        nifi.server()
                .drop(Artifacts.nifiLib()
                        .resolveSibling("lookup-services")
                        .resolve("nifi-lookup-services-nar-" + Artifacts.nifiVersion() + ".nar"));
        nifi.server().canvas().awaitType("CSVRecordLookupService", Artifacts.nifiVersion());
        // NiFi's own code takes most of the time, and whichever service came first would pay for its compilation.
        measure(nifi, MILLION, MILLION / 2, group -> iceberg(group, "million", "1 hour"));
        Measure ours = measure(nifi, MILLION, MILLION, group -> iceberg(group, "million", "1 hour"));
        Measure file = measure(
                nifi,
                MILLION,
                MILLION,
                group -> List.of(group.service(
                        "CSVRecordLookupService", Map.of("csv-file", csv.toString(), "lookup-key-column", "id"))));
        try (PostgresServer postgres = new PostgresServer();
                Connection database = DriverManager.getConnection(postgres.url());
                Statement statement = database.createStatement();
                InputStream rows = Files.newInputStream(csv)) {
            statement.execute("CREATE TABLE million (id BIGINT PRIMARY KEY, name TEXT, city TEXT, credit INTEGER)");
            database.unwrap(PGConnection.class).getCopyAPI().copyIn("COPY million FROM STDIN CSV HEADER", rows);
            Measure queried = measure(nifi, MILLION, DATABASE_RECORDS, group -> {
                Service pool = group.service(
                        "DBCPConnectionPool",
                        Map.of(
                                "Database Connection URL",
                                postgres.url(),
                                "Database Driver Class Name",
                                "org.postgresql.Driver",
                                "database-driver-locations",
                                Artifacts.jarOf(PGConnection.class).toString()));
                return List.of(
                        pool,
                        group.service(
                                "DatabaseRecordLookupService",
                                Map.of(
                                        "dbrecord-lookup-dbcp-service",
                                        pool.id(),
                                        "dbrecord-lookup-table-name",
                                        "million",
                                        "dbrecord-lookup-key-column",
                                        "id")));
            });
            return List.of(
                    new Result(
                            "A million lookups in a million rows",
                            ours.seconds(),
                            "CSVRecordLookupService",
                            file.seconds(),
                            1,
                            "A million rows take %d MB of heap in IcebergLookupService, and %d MB in CSVRecordLookupService."
                                    .formatted(ours.heapMegabytes(), file.heapMegabytes())),
                    new Result(
                            "A million lookups in a million rows",
                            ours.seconds(),
                            "DatabaseRecordLookupService on PostgreSQL",
                            queried.seconds() * MILLION / DATABASE_RECORDS,
                            0.1,
                            "DatabaseRecordLookupService is timed on %,d records, and its time is scaled up."
                                    .formatted(DATABASE_RECORDS)));
        }
    }

    private static List<Object> valuesOf(long id) {
        return List.of(id, "Customer " + id, "City " + id % 1000, (int) (id % 9973));
    }

    static Table create(Warehouse warehouse, String name, int rows) {
        Table table = warehouse.create(name, SCHEMA);
        TableWriter writer = new TableWriter(table);
        for (long first = 0; first < rows; first += MILLION) {
            writer.append(LongStream.range(first, first + MILLION)
                    .mapToObj(id -> writer.row(valuesOf(id).toArray()))::iterator);
        }
        return table;
    }

    private List<Service> iceberg(Group group, String table, String interval) {
        Service catalog =
                group.service("IcebergHadoopCatalogService", Map.of("warehouse-location", warehouse.location()));
        return List.of(
                catalog,
                group.service(
                        "IcebergLookupService",
                        Map.of(
                                "catalog-service",
                                catalog.id(),
                                "table-name",
                                Warehouse.NAMESPACE + "." + table,
                                "columns",
                                "name, city, credit",
                                "refresh-interval",
                                interval,
                                "max-staleness",
                                "1 day")));
    }

    /** @param services those to enable, of which the last looks up */
    private Measure measure(BenchNiFi nifi, int rows, int records, Function<Group, List<Service>> services)
            throws IOException {
        Path keys = folder.resolve("keys.csv");
        Files.write(keys, (Iterable<String>) Stream.concat(
                Stream.of("id"), new Random(1).longs(records, 0, rows).mapToObj(Long::toString))::iterator);
        try (Group group = nifi.newGroup("Lookups")) {
            List<Service> enabled = services.apply(group);
            Processor source = group.processor(
                    "GetFile",
                    Map.of(
                            "Input Directory",
                            folder.toString(),
                            "File Filter",
                            "keys\\.csv",
                            "Keep Source File",
                            "true",
                            "Recurse Subdirectories",
                            "false"));
            Processor lookup = group.processor(
                    "LookupRecord",
                    Map.of(
                            "record-reader",
                            group.service(
                                            "CSVReader",
                                            Map.of(
                                                    "schema-access-strategy",
                                                    "schema-text-property",
                                                    "schema-text",
                                                    "{\"type\":\"record\",\"name\":\"r\",\"fields\":[{\"name\":\"id\",\"type\":\"long\"}]}",
                                                    "Skip Header Line",
                                                    "true"))
                                    .enable()
                                    .id(),
                            "record-writer",
                            group.service("JsonRecordSetWriter", Map.of("output-grouping", "output-oneline"))
                                    .enable()
                                    .id(),
                            "lookup-service",
                            enabled.getLast().id(),
                            "result-record-path",
                            "/",
                            "result-contents",
                            "record-fields",
                            "key",
                            "/id"));
            source.connect("success", lookup);
            Queue failures = lookup.queue("failure");
            Queue output = lookup.queue("success");
            long before = liveMegabytes(group);
            enabled.forEach(Service::enable);
            Runnable refill = () -> {
                output.empty();
                source.runOnce();
            };
            // The first round of each waits for the table to load.
            double seconds = nifi.time(lookup, refill);
            if (failures.size() > 0) {
                throw new IllegalStateException("The lookups failed: " + lookup.bulletins());
            }
            check(output.flowFiles().getFirst(), records);
            return new Measure(seconds, liveMegabytes(group) - before);
        }
    }

    private static void check(Delivery output, int records) {
        long right = output.jsonRows().stream()
                .filter(row -> {
                    List<Object> values = valuesOf(row.path("id").asLong());
                    return row.path("name").asText().equals(values.get(1))
                            && row.path("city").asText().equals(values.get(2))
                            && values.get(3).equals(row.path("credit").asInt(-1));
                })
                .count();
        if (right != records) {
            throw new IllegalStateException("Only " + right + " records were enriched rightly");
        }
    }

    private static long liveMegabytes(Group group) {
        Processor sampler = group.processor("SampleLiveHeap", Map.of()).runOnce();
        return sampler.counters().getOrDefault(SampleLiveHeap.COUNTER, 0L) >> 20;
    }

    /** By the times that the service logs. The commits write rows again, through position deletes, as Spark's MERGE does. */
    private Result refresh(BenchNiFi nifi, Table table) {
        try (Group group = nifi.newGroup("Refresh")) {
            List<Service> services = iceberg(group, "ten_million", "1 sec");
            services.forEach(Service::enable);
            double load = logged(nifi, services.getLast(), table);
            DataFile file = StreamSupport.stream(
                            table.newScan().includeColumnStats().planFiles().spliterator(), false)
                    .map(FileScanTask::file)
                    .filter(each -> Conversions.<Long>fromByteBuffer(
                                    Types.LongType.get(), each.lowerBounds().get(1))
                            == 0)
                    .findFirst()
                    .orElseThrow();
            TableWriter writer = new TableWriter(table);
            double best = Double.POSITIVE_INFINITY;
            for (int round = 0; round < 3; round++) {
                long[] ids = LongStream.iterate(round, id -> id + MILLION / COMMIT_ROWS)
                        .limit(COMMIT_ROWS)
                        .toArray();
                RowDelta merge = table.newRowDelta().addDeletes(writer.positionDeletes(file, ids));
                writer.write(Arrays.stream(ids)
                                .mapToObj(id -> writer.row(valuesOf(id).toArray()))
                                .toList())
                        .forEach(merge::addRows);
                merge.commit();
                best = Math.min(best, logged(nifi, services.getLast(), table));
            }
            return new Result("A refresh after a commit of 100 rows to 10 million", best, "the first load", load, 0.02);
        }
    }

    private static double logged(BenchNiFi nifi, Service service, Table table) {
        Pattern line = Pattern.compile(service.id() + ".* in (\\d+) ms, and serves \\d+ rows of snapshot "
                + table.currentSnapshot().snapshotId());
        return Await.value(
                "the service to refresh",
                () -> line.matcher(nifi.server().log())
                        .results()
                        .findFirst()
                        .map(found -> Long.parseLong(found.group(1)) / 1e3));
    }
}
