package org.apache.nifi.processors.iceberg.rig.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Queue;
import org.apache.nifi.processors.iceberg.rig.server.Folders;

/** The jobs that turn the whole of lineitem into FlowFiles. */
final class Exports {
    private static final String SCALE = "0.5";
    private static final String TENFOLD_SCALE = "5";
    private static final String FILTER = "l_quantity < 46";

    private static final Map<String, String> JSON_LINES = Map.of("output-format", "json-lines");
    private static final Map<String, String> FILTERED_PARQUET = Map.of("output-format", "parquet", "filter", FILTER);

    private final BenchNiFi nifi;
    private final DuckDb duckDb;
    private final BenchTables tables;
    private final Path folder;
    private final Rounds rounds;
    private final Table lineitem;
    private final String allRows;

    Exports(BenchNiFi nifi, DuckDb duckDb, BenchTables tables, Path folder, Rounds rounds) {
        this.nifi = nifi;
        this.duckDb = duckDb;
        this.tables = tables;
        this.folder = folder;
        this.rounds = rounds;
        this.lineitem = tables.atScale(SCALE).table("lineitem");
        this.allRows = DuckDb.scan(lineitem, false);
    }

    List<Result> jsonLines() throws IOException {
        return List.of(
                new Result("Table to JSON Lines", localJsonLines(), "DuckDB's COPY", copy(allRows, "JSON"), 0.4));
    }

    List<Result> csv() throws IOException {
        double seconds =
                export(lineitem, group -> Map.of("output-format", "csv", "csv-neutralise-formulas", "false"), allRows);
        return List.of(new Result("Table to CSV", seconds, "DuckDB's COPY", copy(allRows, "CSV"), 0.5));
    }

    List<Result> parquet() throws IOException {
        String someRows = allRows + " WHERE " + FILTER;
        double whole = export(lineitem, group -> Map.of("output-format", "parquet"), allRows);
        double filtered = export(lineitem, group -> FILTERED_PARQUET, someRows);
        return List.of(
                new Result("Table to Parquet", whole, "DuckDB's COPY", copy(allRows, "PARQUET"), 0.25),
                new Result(
                        "Table to Parquet, filtered",
                        filtered,
                        "DuckDB's COPY",
                        copy(someRows, "PARQUET"),
                        1.5,
                        "The filter is `" + FILTER + "`, which keeps 90% of the rows."));
    }

    List<Result> avro() throws IOException {
        double seconds = export(lineitem, group -> Map.of("output-format", "avro"), allRows);
        double plain = export(
                lineitem,
                group -> Map.of(
                        "record-writer",
                        service(group, "AvroRecordSetWriter"),
                        "vectorised-reader",
                        "false",
                        "read-threads",
                        "1"),
                allRows);
        return List.of(
                new Result("Table to Avro", seconds, "plain reader and NiFi's Avro writer, one thread", plain, 0.2));
    }

    List<Result> recordWriter() throws IOException {
        double seconds =
                export(lineitem, group -> Map.of("record-writer", service(group, "JsonRecordSetWriter")), allRows);
        try (Group group = nifi.newGroup("writer alone")) {
            Processor get =
                    getIceberg(group, lineitem, Map.of("output-format", "avro", "filter", "l_orderkey <= 4000"));
            Queue sample = get.terminate("failure").queue("success");
            get.runOnce();
            Path file = Files.write(
                    folder.resolve("sample.avro"), sample.flowFiles().getFirst().bytes());
            long rows = BenchTables.dataFiles(lineitem).stream()
                    .mapToLong(DataFile::recordCount)
                    .sum();
            Processor alone = group.processor(
                    "WriteReadyRecords",
                    Map.of(
                            WriteReadyRecords.READER, service(group, "AvroReader"),
                            WriteReadyRecords.WRITER, service(group, "JsonRecordSetWriter"),
                            WriteReadyRecords.FILE, file.toString(),
                            WriteReadyRecords.COUNT, Long.toString(rows)));
            double aloneSeconds = nifi.time(alone, () -> {});
            if (!alone.counters().equals(Map.of(WriteReadyRecords.COUNT, rows * rounds.count()))) {
                throw new IllegalStateException("The writer alone did not write every row: " + alone.bulletins());
            }
            return List.of(new Result(
                    "Through NiFi's JSON writer",
                    seconds,
                    "that writer alone on ready records, one thread, output discarded",
                    aloneSeconds,
                    0.7));
        }
    }

    List<Result> deletes() throws IOException {
        String keptRows = DuckDb.scan(lineitem, true) + " WHERE " + BenchTables.KEPT_ROWS;

        double vectors = export(tables.withDeletes(tables.atScale(SCALE), 3), group -> JSON_LINES, keptRows);
        double positions = export(tables.withDeletes(tables.atScale(SCALE), 2), group -> JSON_LINES, keptRows);
        double clean = localJsonLines();
        return List.of(
                new Result("JSON Lines, 5% deleted by vectors", vectors, "the clean table", clean, 1.3),
                new Result("JSON Lines, 5% deleted by positions", positions, "the clean table", clean, 1.3));
    }

    List<Result> s3() throws IOException {

        try (DelayedTable remote = new DelayedTable(folder.resolve("s3"), lineitem)) {
            double seconds = export(
                    lineitem,
                    group -> Map.of("catalog-service", remote.catalog(group), "output-format", "json-lines"),
                    allRows);
            String note = "A read from S3 makes %d requests. MinIO and the proxy that delays them share NiFi's cores."
                    .formatted(remote.requests() / rounds.count());
            return List.of(new Result(
                    "JSON Lines from S3, 30 ms a request", seconds, "the local read", localJsonLines(), 1.5, note));
        }
    }

    List<Result> tenfold() throws IOException {
        return List.of(tenfold("Filtered Parquet, ten times the rows"));
    }

    List<Result> tenfoldInSmallHeap() throws IOException {
        Result times = tenfold("The same in a heap of 256 MB");
        // Ten reads of the small table give as many samples as one of the large.
        String note =
                "With a heap of 256 MB, NiFi's live heap peaks at %d MB for 3 million rows and %d MB for 30 million."
                        .formatted(liveMegabytes(lineitem, 10), liveMegabytes(largeLineitem(), 1));
        return List.of(new Result(
                times.job(), times.seconds(), times.reference(), times.referenceSeconds(), times.target(), note));
    }

    private Result tenfold(String job) throws IOException {
        Table large = largeLineitem();
        double largeSeconds = export(large, group -> FILTERED_PARQUET, DuckDb.scan(large, false) + " WHERE " + FILTER);
        double smallSeconds = export(lineitem, group -> FILTERED_PARQUET, allRows + " WHERE " + FILTER);
        return new Result(job, largeSeconds, "3 million rows", smallSeconds, 10.5);
    }

    private Table largeLineitem() {
        return tables.atScale(TENFOLD_SCALE).table("lineitem");
    }

    /** In runs of their own, since the collections that find the live heap take time. */
    private long liveMegabytes(Table table, int reads) {
        try (Group group = nifi.newGroup("heap")) {
            Processor get = getIceberg(group, table, FILTERED_PARQUET).terminate("success", "failure");
            Processor sampler = group.processor("SampleLiveHeap", Map.of())
                    .runEvery("400 ms")
                    .start();
            for (int read = 0; read < reads; read++) {
                get.runOnce();
            }
            if (!get.bulletins().isEmpty()) {
                throw new IllegalStateException("The read failed: " + get.bulletins());
            }
            return Objects.requireNonNull(sampler.stop().counters().get(SampleLiveHeap.COUNTER)) >> 20;
        }
    }

    /** As a reference it is timed anew, and last, so that it is at least as warm as what it is compared with. */
    private double localJsonLines() throws IOException {
        return export(lineitem, group -> JSON_LINES, allRows);
    }

    /** @param expected the rows that the export must hold, in DuckDB's SQL */
    private double export(Table table, Function<Group, Map<String, String>> properties, String expected)
            throws IOException {
        try (Group group = nifi.newGroup("export")) {
            Processor get = getIceberg(group, table, properties.apply(group));
            Queue output = get.queue("success");
            double seconds = nifi.time(get, output);
            new ExportedRows(duckDb, table.schema(), folder.resolve("exported")).check(output.flowFiles(), expected);
            return seconds;
        }
    }

    private static Processor getIceberg(Group group, Table table, Map<String, String> properties) {
        return group.processor("GetIceberg", BenchTables.address(group, table)).set(properties);
    }

    private static String service(Group group, String type) {
        return group.service(type, Map.of()).enable().id();
    }

    private double copy(String rows, String format) throws IOException {
        Path target = folder.resolve("duckdb");
        nifi.awaitQuiet();
        double seconds = rounds.best(
                () -> Folders.fresh(target),
                () -> duckDb.run("COPY (SELECT * FROM %s) TO %s (FORMAT %s)"
                        .formatted(rows, DuckDb.quoted(target.resolve("copy")), format)));
        Folders.delete(target);
        return seconds;
    }
}
