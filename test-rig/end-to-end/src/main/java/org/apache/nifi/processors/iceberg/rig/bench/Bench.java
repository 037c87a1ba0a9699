package org.apache.nifi.processors.iceberg.rig.bench;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.nifi.processors.iceberg.fixtures.SpillingQueries;
import org.apache.nifi.processors.iceberg.fixtures.TpcdsTables;
import org.apache.nifi.processors.iceberg.fixtures.TpchQueries;
import org.apache.nifi.processors.iceberg.fixtures.TpchTables;
import org.apache.nifi.processors.iceberg.rig.server.Artifacts;
import org.apache.nifi.processors.iceberg.rig.server.Folders;

/** {@code rig bench}. It ends with status 1 if a job fails or gives other rows than DuckDB, but not for a missed target. */
public final class Bench {
    private static final String SMALL_HEAP = "256m";
    private static final String SMALL_HEAP_JOB = "tenfold";
    private static final String SMALL_HEAP_SQL_JOB = "small-heap-sql";
    private static final String LARGE_HEAP = "6g";
    private static final String SPILL_JOB = "spill";
    private static final String FIRST_JOB = "first-query";
    private static final String IDLE_JOB = "idle-tables";
    private static final String LOOKUP_JOB = "lookup";
    private static final List<String> JOBS = List.of(
            "csv",
            "json-lines",
            "deletes",
            "s3",
            "parquet",
            "avro",
            "record-writer",
            "aggregations",
            "tpch",
            "everyday",
            "tpcds",
            "q1-q6",
            "point-queries",
            SMALL_HEAP_JOB,
            FIRST_JOB);

    /** Each takes many minutes, and runs only when it is named. */
    private static final List<String> LONG_JOBS = List.of(SPILL_JOB, SMALL_HEAP_SQL_JOB, IDLE_JOB, LOOKUP_JOB);

    private final BenchOptions options;
    private final DuckDb duckDb;
    private final BenchTables tables;
    private final List<Result> results = new ArrayList<>();
    private final List<String> failed = new ArrayList<>();

    private Bench(BenchOptions options, DuckDb duckDb) {
        this.options = options;
        this.duckDb = duckDb;
        this.tables = new BenchTables(options.data());
    }

    public static void main(String[] arguments) throws IOException, SQLException {
        System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "error");
        BenchOptions options;
        try {
            options = BenchOptions.parse(List.of(arguments), JOBS, LONG_JOBS);
        } catch (IllegalArgumentException wrong) {
            System.err.println("rig: " + wrong.getMessage());
            System.exit(2);
            return;
        }
        try (DuckDb duckDb = new DuckDb()) {
            System.exit(new Bench(options, duckDb).run() ? 0 : 1);
        }
    }

    private boolean run() throws IOException {
        System.out.println(
                "Tables are in " + options.data() + ". Missing ones are written first, which takes minutes.");
        Folders.fresh(options.folder());
        runInUsualHeap();
        if (options.jobs().contains(SMALL_HEAP_JOB)) {
            try (BenchNiFi nifi = start("small-nifi", SMALL_HEAP)) {
                record(SMALL_HEAP_JOB, () -> exports(nifi).tenfoldInSmallHeap());
            }
        }
        if (options.jobs().contains(FIRST_JOB)) {
            record(
                    FIRST_JOB,
                    () -> List.of(new Result(
                            "The first query after a start, TPC-H Q3",
                            firstQuery(List.of()),
                            "the same without the warm-up",
                            firstQuery(List.of(BenchNiFi.NO_WARM_UP)),
                            Double.POSITIVE_INFINITY)));
        }
        if (options.jobs().contains(SMALL_HEAP_SQL_JOB)) {
            try (BenchNiFi nifi = start("small-sql-nifi", SMALL_HEAP)) {
                record(
                        SMALL_HEAP_SQL_JOB,
                        () -> List.of(
                                queries(nifi)
                                        .all(
                                                "All 22 TPC-H queries in 256 MB",
                                                Queries.tpch(),
                                                Double.POSITIVE_INFINITY),
                                new Queries(
                                                nifi,
                                                duckDb,
                                                tables.atScale("5")::table,
                                                List.of("lineitem"),
                                                options.rounds())
                                        .all(
                                                "Seven queries that hold 30 million rows, in 256 MB",
                                                SpillingQueries.ALL,
                                                Double.POSITIVE_INFINITY)));
            }
        }
        if (options.jobs().contains(IDLE_JOB)) {
            try (BenchNiFi nifi = start("idle-nifi", SMALL_HEAP)) {
                record(
                        IDLE_JOB,
                        () -> List.of(IdleTables.poll(nifi, options.folder().resolve("idle"), options.rounds())));
            }
        }
        if (options.jobs().contains(SPILL_JOB)) {
            try (BenchNiFi nifi = start("large-nifi", LARGE_HEAP)) {
                record(SPILL_JOB, () -> queries(nifi).spilling());
            }
        }
        if (options.jobs().contains(LOOKUP_JOB)) {
            record(
                    LOOKUP_JOB,
                    () -> new Lookups(options.folder().resolve("lookup"))
                            .run(() -> start("lookup-nifi", LARGE_HEAP), () -> start("small-lookup-nifi", SMALL_HEAP)));
        }
        Report report = new Report(setting(), results);
        System.out.println("\n" + report.markdown());
        Files.writeString(options.folder().resolve("results.md"), report.markdown());
        Files.writeString(options.folder().resolve("results.svg"), report.chart());
        if (!failed.isEmpty()) {
            System.out.println("FAILED: " + String.join(", ", failed));
            return false;
        }
        if (options.docs().isPresent()) {
            report.writeInto(options.docs().get());
        }
        return true;
    }

    private void runInUsualHeap() {
        try (BenchNiFi nifi = start("nifi", options.heap())) {
            for (String job : options.jobs()) {
                record(job, () -> run(job, nifi));
            }
            for (int index = 0; index < options.queries().size(); index++) {
                String name = "Query " + (index + 1);
                String sql = options.queries().get(index);
                record(name, () -> List.of(queries(nifi).other(name, sql)));
            }
        }
    }

    private double firstQuery(List<String> jvmOptions) throws IOException {
        try (BenchNiFi nifi = new BenchNiFi(
                options.folder().resolve("fresh-nifi"),
                options.heap(),
                Stream.concat(options.jvmOptions().stream(), jvmOptions.stream())
                        .toList(),
                new Rounds(1))) {
            return queries(nifi).other("The first query", TpchQueries.text(3)).seconds();
        }
    }

    private BenchNiFi start(String name, String heap) {
        return new BenchNiFi(options.folder().resolve(name), heap, options.jvmOptions(), options.rounds());
    }

    private interface Job {
        List<Result> run() throws IOException, SQLException;
    }

    private void record(String name, Job job) {
        try {
            for (Result result : job.run()) {
                System.out.println(Report.row(result));
                results.add(result);
            }
        } catch (IOException | SQLException | RuntimeException failure) {
            System.out.println(name + " failed: " + failure);
            failed.add(name);
        }
    }

    private Exports exports(BenchNiFi nifi) {
        return new Exports(nifi, duckDb, tables, options.folder(), options.rounds());
    }

    private Queries queries(BenchNiFi nifi) {
        return new Queries(nifi, duckDb, tables.atScale(Queries.SCALE)::table, TpchTables.NAMES, options.rounds());
    }

    private List<Result> run(String job, BenchNiFi nifi) throws IOException {
        Exports exports = exports(nifi);
        return switch (job) {
            case "csv" -> exports.csv();
            case "json-lines" -> exports.jsonLines();
            case "deletes" -> exports.deletes();
            case "s3" -> exports.s3();
            case "parquet" -> exports.parquet();
            case "avro" -> exports.avro();
            case "record-writer" -> exports.recordWriter();
            case "aggregations" -> queries(nifi).aggregations();
            case "tpch" -> List.of(queries(nifi).all("All 22 TPC-H queries", Queries.tpch(), 6));
            case "everyday" -> List.of(queries(nifi).all("Eleven everyday queries", Workloads.EVERYDAY, 1.5));
            case "tpcds" ->
                List.of(new Queries(nifi, duckDb, tables.tpcds()::table, TpcdsTables.NAMES, options.rounds())
                        .all("101 TPC-DS queries", Workloads.tpcds(), 1.25));
            case "q1-q6" -> queries(nifi).q1AndQ6("after the queries above");
            case "point-queries" -> new PointQueries(nifi, duckDb, tables, options.folder(), options.rounds()).run();
            case SMALL_HEAP_JOB -> exports.tenfold();
            default -> List.of();
        };
    }

    private String setting() throws IOException {
        Path processors = Path.of("/proc/cpuinfo");
        String model = (Files.exists(processors) ? Files.readAllLines(processors) : List.<String>of())
                .stream()
                        .filter(line -> line.startsWith("model name"))
                        .map(line -> line.substring(line.indexOf(':') + 1).strip())
                        .findFirst()
                        .orElse(System.getProperty("os.arch"));
        return "Measured on %d cores (%s) with %d GB of memory: %s, Java %s, NiFi %s with a heap of %s, DuckDB %s. Best of %d."
                .formatted(
                        Runtime.getRuntime().availableProcessors(),
                        model,
                        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
                                        .getTotalMemorySize()
                                >> 30,
                        System.getProperty("os.name"),
                        Runtime.version().feature(),
                        Artifacts.nifiVersion(),
                        options.heap(),
                        duckDb.run("SELECT version()").getFirst().getFirst(),
                        options.rounds().count());
    }
}
