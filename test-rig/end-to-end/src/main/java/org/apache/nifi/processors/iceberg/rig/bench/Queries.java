package org.apache.nifi.processors.iceberg.rig.bench;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.nifi.processors.iceberg.fixtures.SpillingQueries;
import org.apache.nifi.processors.iceberg.fixtures.TpchQueries;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Queue;
import org.jspecify.annotations.Nullable;

/** The jobs that run SQL on TPC-H at scale 2, in QueryIceberg and in DuckDB. */
final class Queries {
    static final String SCALE = "2";
    private static final String AMPLE = "100%";
    private static final double TOLERANCE = 1e-6;
    private static final int WORST_SHOWN = 6;
    private static final ObjectMapper JSON =
            new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
    private static final List<Map.Entry<String, String>> GROUPINGS = List.of(
            Map.entry("GROUP BY with CASE and string keys", """
                SELECT l_shipmode, l_shipinstruct, COUNT(*) AS lines,
                       SUM(CASE WHEN l_returnflag = 'R' THEN l_extendedprice * (1 - l_discount) ELSE 0 END) AS returned
                FROM lineitem WHERE l_commitdate < l_receiptdate GROUP BY l_shipmode, l_shipinstruct"""),
            Map.entry("GROUP BY with 20,000 groups", """
                SELECT l_suppkey, AVG(l_quantity) AS quantity, MAX(l_shipdate) AS latest
                FROM lineitem WHERE l_shipmode IN ('AIR', 'RAIL') GROUP BY l_suppkey"""),
            Map.entry("GROUP BY on a year, with LIKE", """
                SELECT EXTRACT(YEAR FROM l_shipdate) AS shipped, l_linestatus, SUM(l_tax) AS tax
                FROM lineitem WHERE l_comment LIKE '%regular%' GROUP BY EXTRACT(YEAR FROM l_shipdate), l_linestatus"""),
            Map.entry("GROUP BY on a formatted month", """
                SELECT STRFTIME(l_shipdate, '%Y-%m') AS shipped, COUNT(*) AS lines FROM lineitem GROUP BY 1"""),
            Map.entry("GROUP BY with decimal quotients", """
                SELECT l_shipmode, AVG(l_extendedprice / (1 + l_tax)) AS net FROM lineitem GROUP BY l_shipmode"""),
            Map.entry("GROUP BY with a median and COUNT(DISTINCT)", """
                SELECT l_shipmode, PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY l_extendedprice) AS median,
                       COUNT(DISTINCT l_suppkey) AS suppliers
                FROM lineitem GROUP BY l_shipmode"""),
            Map.entry("GROUP BY with 1.6 million groups", """
                SELECT l_partkey, l_suppkey, COUNT(*) AS lines
                FROM lineitem GROUP BY l_partkey, l_suppkey HAVING COUNT(*) > 20"""),
            Map.entry("COUNT with one filter", "SELECT COUNT(*) AS lines FROM lineitem WHERE l_quantity < 10"));

    private final BenchNiFi nifi;
    private final DuckDb duckDb;
    private final Rounds rounds;
    private final Table anyTable;

    Queries(BenchNiFi nifi, DuckDb duckDb, Function<String, Table> tables, List<String> names, Rounds rounds) {
        this.nifi = nifi;
        this.duckDb = duckDb;
        this.rounds = rounds;
        this.anyTable = tables.apply(names.getFirst());
        nifi.awaitWarmUp();
        duckDb.run("SET integer_division = true");
        names.forEach(name -> duckDb.run(
                "CREATE OR REPLACE VIEW " + name + " AS SELECT * FROM " + DuckDb.scan(tables.apply(name), false)));
    }

    /** Two short queries, whose times depend most on how much the JIT compiler has left to do. */
    List<Result> q1AndQ6(String when) throws IOException {
        return List.of(
                time("TPC-H Q1, " + when, TpchQueries.text(1), 1.25),
                time("TPC-H Q6, " + when, TpchQueries.text(6), 1.25));
    }

    List<Result> aggregations() throws IOException {
        List<Result> results = new ArrayList<>(q1AndQ6("before any other SQL"));
        for (Map.Entry<String, String> query : GROUPINGS) {
            results.add(other(query.getKey(), query.getValue()));
        }
        return results;
    }

    /** Any filter or GROUP BY that has no target of its own. */
    Result other(String job, String sql) throws IOException {
        return time(job, sql, 4);
    }

    /** Each query with a tenth of the memory that it needs or less, against itself with all of it. */
    List<Result> spilling() throws IOException {
        List<Result> results = new ArrayList<>();
        for (Map.Entry<String, String> query : SpillingQueries.ALL) {
            Timing spilled = time(query.getKey(), query.getValue(), "16 MB");
            Timing held = time(query.getKey(), query.getValue(), AMPLE);
            if (spilled.bytesSpilled() == 0 || held.bytesSpilled() > 0) {
                throw new IllegalStateException(query.getKey() + " must spill with little memory, and only then");
            }
            results.add(new Result(query.getKey() + ", spilling", spilled.seconds(), "In memory", held.seconds(), 3));
        }
        return results;
    }

    static List<Map.Entry<String, String>> tpch() {
        return IntStream.rangeClosed(1, TpchQueries.COUNT)
                .mapToObj(number -> Map.entry("Q" + number, TpchQueries.text(number)))
                .toList();
    }

    Result all(String job, List<Map.Entry<String, String>> queries, double target) throws IOException {
        List<Result> each = new ArrayList<>();
        for (Map.Entry<String, String> query : queries) {
            each.add(time(query.getKey(), query.getValue(), target));
            System.out.println("  " + Report.row(each.getLast()));
        }
        return together(job, each, target);
    }

    private static Result together(String job, List<Result> each, double target) {
        String note = each.stream()
                .sorted(Comparator.comparingDouble(Result::ratio).reversed())
                .limit(WORST_SHOWN)
                .map(query -> String.format(
                        Locale.ROOT, "%s %.2f / %.2f", query.job(), query.seconds(), query.referenceSeconds()))
                .collect(Collectors.joining(
                        ", ", job + ": the highest ratios, as seconds here and in DuckDB, are ", "."));
        return new Result(
                job + ", geometric mean",
                geometricMean(each, Result::seconds),
                "DuckDB",
                geometricMean(each, Result::referenceSeconds),
                target,
                note);
    }

    private static double geometricMean(List<Result> results, ToDoubleFunction<Result> seconds) {
        return Math.exp(
                results.stream().mapToDouble(seconds).map(Math::log).average().orElseThrow());
    }

    private record Timing(double seconds, long bytesSpilled) {}

    private Result time(String job, String sql, double target) throws IOException {
        return new Result(
                job, time(job, sql, AMPLE).seconds(), "DuckDB", rounds.best(() -> {}, () -> duckDb.run(sql)), target);
    }

    private Timing time(String job, String sql, String memoryLimit) throws IOException {
        try (Group group = nifi.newGroup(job)) {
            Processor query = group.processor("QueryIceberg", BenchTables.address(group, anyTable))
                    .set(Map.of("output-format", "json-lines", "query-memory-limit", memoryLimit, "result", sql));
            Queue output = query.queue("result");
            double seconds = nifi.time(query, output);
            check(job, rows(output.flowFiles()), duckDb.run(sql));
            return new Timing(seconds, query.counters().getOrDefault("Bytes spilled", 0L));
        }
    }

    private static List<List<@Nullable String>> rows(List<Delivery> flowFiles) throws IOException {
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (Delivery flowFile : flowFiles) {
            for (String line : flowFile.text().lines().toList()) {
                List<@Nullable String> row = new ArrayList<>();
                JSON.readTree(line).forEach(value -> row.add(value.isNull() ? null : value.asText()));
                rows.add(row);
            }
        }
        return rows;
    }

    /** In any order, since ties may fall either way. DuckDB gives averages and quotients as doubles. */
    private static void check(String job, List<List<@Nullable String>> actual, List<List<@Nullable String>> expected) {
        if (actual.size() != expected.size()) {
            throw new IllegalStateException(job + " gives " + actual.size() + " rows, and DuckDB " + expected.size());
        }
        List<List<Object>> unmatched = new LinkedList<>(sorted(expected));
        for (List<Object> row : sorted(actual)) {
            // Numbers that differ in their last digits may sort differently.
            List<Object> other = unmatched.stream()
                    .filter(candidate -> row.size() == candidate.size()
                            && IntStream.range(0, row.size())
                                    .allMatch(column -> agree(row.get(column), candidate.get(column))))
                    .findFirst()
                    .orElseThrow(() -> new IllegalStateException(
                            job + " gives " + row + " where DuckDB gives " + unmatched.getFirst()));
            unmatched.remove(other);
        }
    }

    private static List<List<Object>> sorted(List<List<@Nullable String>> rows) {
        return rows.stream()
                .map(row -> row.stream().map(Queries::parse).toList())
                .sorted(Comparator.comparing(Object::toString))
                .toList();
    }

    private static Object parse(@Nullable String text) {
        return text != null && text.matches("-?\\d+(\\.\\d+)?([eE][-+]?\\d+)?")
                ? new BigDecimal(text).stripTrailingZeros()
                : String.valueOf(text);
    }

    private static boolean agree(Object actual, Object expected) {
        return actual instanceof BigDecimal one && expected instanceof BigDecimal other
                ? one.subtract(other).abs().doubleValue() <= TOLERANCE
                : actual.equals(expected);
    }
}
