package org.apache.nifi.processors.iceberg.rig.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import org.apache.iceberg.Table;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Queue;

/** One query for each FlowFile, for one row by its key, in a table of ten million rows that is sorted by that key. */
record PointQueries(BenchNiFi nifi, DuckDb duckDb, BenchTables tables, Path folder, Rounds rounds) {
    private static final int ROWS = 10_000_000;
    private static final int LOCAL_REQUESTS = 5000;
    private static final int REMOTE_REQUESTS = 100;
    private static final int CHECKED = 20;

    List<Result> run() throws IOException {
        Table table = tables.customers(ROWS);
        nifi.awaitWarmUp();
        double local = time(table, LOCAL_REQUESTS, group -> Map.of());
        duckDb.run("CREATE OR REPLACE VIEW customers AS SELECT * FROM " + DuckDb.scan(table, false));
        // It is timed on a tenth of the queries.
        double theirs = 10
                * rounds.best(
                        () -> {},
                        () -> new Random()
                                .longs(LOCAL_REQUESTS / 10, 0, ROWS)
                                .forEach(key -> duckDb.run("SELECT * FROM customers WHERE id = " + key)));
        try (DelayedTable remote = new DelayedTable(folder.resolve("s3"), table)) {
            double seconds = time(table, REMOTE_REQUESTS, group -> Map.of("catalog-service", remote.catalog(group)));
            return List.of(
                    new Result(
                            "5,000 queries for one row of 10 million",
                            local,
                            "DuckDB",
                            theirs,
                            Double.POSITIVE_INFINITY,
                            String.format(
                                    Locale.ROOT,
                                    "Queries for one row run at %.0f a second on one thread, each with a FlowFile in and two out.",
                                    LOCAL_REQUESTS / local)),
                    new Result(
                            "100 of them on S3, 30 ms a request",
                            seconds,
                            "two round trips each",
                            2 * REMOTE_REQUESTS * DelayedTable.DELAY.toMillis() / 1e3,
                            1));
        }
    }

    private double time(Table table, int requests, Function<Group, Map<String, String>> catalog) {
        try (Group group = nifi.newGroup("Point queries")) {
            Processor keys =
                    group.processor("EmitKeys", Map.of(EmitKeys.COUNT, "" + requests, EmitKeys.BOUND, "" + ROWS));
            Processor query = group.processor("QueryIceberg", BenchTables.address(group, table))
                    .set(catalog.apply(group))
                    .set(Map.of("output-format", "json-lines", "result", "SELECT * FROM THIS_TABLE WHERE id = ?"))
                    .terminate("original", "failure");
            keys.connect("success", query);
            Queue output = query.queue("result");
            double seconds = nifi.time(query, () -> {
                output.empty();
                keys.runOnce();
            });
            int answers = output.size();
            output.empty();
            keys.set(Map.of(EmitKeys.COUNT, "" + CHECKED)).runOnce();
            query.runOnce();
            if (answers != requests
                    || !output.await(CHECKED).stream()
                            .allMatch(answer -> answer.jsonRows().size() == 1
                                    && answer.jsonRows()
                                            .getFirst()
                                            .path("name")
                                            .asText()
                                            .equals("Customer " + answer.attribute("sql.args.1.value")))) {
                throw new IllegalStateException("Not every request has got its row: " + query.bulletins());
            }
            return seconds;
        }
    }
}
