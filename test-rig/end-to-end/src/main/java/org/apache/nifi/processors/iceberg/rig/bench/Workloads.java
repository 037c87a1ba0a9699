package org.apache.nifi.processors.iceberg.rig.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.nifi.processors.iceberg.rig.server.Artifacts;

/** The queries that the benchmark times beside TPC-H, by their names. */
final class Workloads {
    /** What people ask of a table every day, on TPC-H's tables. */
    static final List<Map.Entry<String, String>> EVERYDAY = List.of(
            Map.entry("latest row of each key", """
                    SELECT COUNT(*) AS n, MAX(o_comment) AS comment FROM (
                    SELECT *, ROW_NUMBER() OVER (PARTITION BY o_custkey ORDER BY o_orderdate DESC, o_orderkey) AS place FROM orders) WHERE place = 1"""),
            Map.entry("running total", """
                    SELECT MAX(total) AS most FROM (SELECT SUM(o_totalprice) OVER (PARTITION BY o_custkey ORDER BY o_orderdate, o_orderkey) AS total FROM orders)"""),
            Map.entry(
                    "top rows",
                    "SELECT * FROM lineitem ORDER BY l_extendedprice DESC, l_orderkey, l_linenumber LIMIT 100"),
            Map.entry("newest rows", "SELECT * FROM lineitem ORDER BY l_orderkey DESC, l_linenumber LIMIT 10"),
            Map.entry(
                    "distinct numbers", "SELECT l_shipmode, COUNT(DISTINCT l_orderkey) AS n FROM lineitem GROUP BY 1"),
            Map.entry("distinct strings", "SELECT COUNT(DISTINCT o_comment) AS n FROM orders"),
            Map.entry("text search", "SELECT COUNT(*) AS n FROM lineitem WHERE l_comment ILIKE '%FURIOUSLY BOLD%'"),
            Map.entry(
                    "regular expression",
                    "SELECT COUNT(*) AS n FROM orders WHERE REGEXP_MATCHES(o_comment, 'spec[a-z]+ dep')"),
            Map.entry(
                    "NOT EXISTS",
                    "SELECT COUNT(*) AS n FROM customer WHERE NOT EXISTS (SELECT 1 FROM orders WHERE o_custkey = c_custkey)"),
            Map.entry(
                    "NOT IN",
                    "SELECT COUNT(*) AS n FROM orders WHERE o_orderkey NOT IN (SELECT l_orderkey FROM lineitem WHERE l_quantity > 45)"),
            Map.entry("one row by key", "SELECT * FROM orders WHERE o_orderkey = 4000001"));

    private Workloads() {}

    /** As Spark's tests have them. DuckDB cannot run two, which name a column that the generator lacks and an alias that it reserves. */
    static List<Map.Entry<String, String>> tpcds() throws IOException {
        List<Map.Entry<String, String>> queries = new ArrayList<>();
        try (Stream<Path> files = Files.list(Artifacts.tpcdsQueries())) {
            for (Path file : files.sorted().toList()) {
                queries.add(Map.entry(
                        file.getFileName().toString().replace(".sql", ""),
                        Files.readString(file)
                                .replace('`', '"')
                                .replaceAll("(?i)INTERVAL (\\d+) days", "INTERVAL '$1' DAY")));
            }
        }
        queries.removeIf(query -> query.getKey().matches("q30|q90"));
        return queries;
    }
}
