package org.apache.nifi.processors.iceberg.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.DuckDb;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.junit.jupiter.api.Test;

/**
 * Runs random SQL on random tables with pushdown, without it, and in DuckDB. Each table takes {@value #PREDICATES}
 * predicates and {@value #QUERIES} other queries. Set {@code sql.tables} for more of them, and {@code sql.seed} for others.
 */
class DifferentialTest {
    private static final int PREDICATES = 80;
    private static final int QUERIES = 20;
    private static final int MOST_REPORTED = 25;

    private final List<String> mismatches = new ArrayList<>();
    private long skippedFiles;

    @Test
    void allThreeAgree() throws Exception {
        long first = Long.getLong("sql.seed", 0);
        try (DuckDb duck = new DuckDb()) {
            // Its rewrite of DATE_TRUNC comparisons gives TRUE or FALSE for NULL.
            duck.execute("SET disabled_optimizers = 'expression_rewriter'");
            for (long seed = first;
                    seed < first + Long.getLong("sql.tables", 4) && mismatches.size() < MOST_REPORTED;
                    seed++) {
                Random random = new Random(new SplittableRandom(seed).nextLong());
                RandomTable table = new RandomTable(random, duck);
                String zone = RandomTable.pick(random, List.of("UTC", "UTC", "America/New_York", "Asia/Kolkata"));
                duck.execute("SET TimeZone = '" + zone + "'");
                Queries queries =
                        Queries.on(table.table).at(ZoneId.of(zone), Queries.NOW).onThreads(1 + random.nextInt(2));
                RandomSql sql = new RandomSql(random, table.partitionColumn);
                String context =
                        "seed " + seed + ", " + zone + ", " + table.table.spec().fields() + ": ";
                checkPredicates(
                        Stream.generate(() -> sql.predicate("a"))
                                .limit(PREDICATES)
                                .toList(),
                        queries,
                        duck,
                        context);
                Stream.generate(sql::query).limit(QUERIES).forEach(query -> checkQuery(query, queries, duck, context));
            }
        }
        assertThat(mismatches)
                .withFailMessage(() -> String.join("\n", mismatches))
                .isEmpty();
        assertThat(skippedFiles).isPositive();
    }

    /** The two oracles evaluate all predicates in one query, as columns. */
    private void checkPredicates(List<String> predicates, Queries queries, DuckDb duck, String context) {
        String all = "SELECT id, " + String.join(", ", predicates) + " FROM t a ORDER BY id";
        List<List<Object>> theirs = duck.rows(all);
        List<List<Object>> plain = queries.run(SqlQuery.parse(all), false).rows();
        for (int index = 0; index < predicates.size(); index++) {
            int column = index + 1;
            String query = "SELECT id FROM t a WHERE " + predicates.get(index);
            compare(
                    context + "without pushdown, " + query,
                    () -> plain.stream()
                            .map(row -> Batches.row(row.getFirst(), row.get(column)))
                            .toList(),
                    theirs.stream()
                            .map(row -> Batches.row(row.getFirst(), row.get(column)))
                            .toList());
            compare(
                    context + query,
                    () -> pushed(queries, query),
                    plain.stream()
                            .filter(row -> Boolean.TRUE.equals(row.get(column)))
                            .map(row -> row.subList(0, 1))
                            .toList());
        }
    }

    private void checkQuery(String query, Queries queries, DuckDb duck, String context) {
        List<List<Object>> theirs = duck.rows(query);
        if (compare(
                context + "without pushdown, " + query,
                () -> queries.run(SqlQuery.parse(query), false).rows(),
                theirs)) {
            compare(context + query, () -> pushed(queries, query), theirs);
        }
    }

    private List<List<Object>> pushed(Queries queries, String query) {
        Queries.Answer answer = queries.run(query);
        answer.scans().forEach(scan -> skippedFiles += scan.metrics().skippedDataFiles());
        return answer.rows();
    }

    private boolean compare(String description, Supplier<List<List<Object>>> run, List<List<Object>> expected) {
        try {
            List<List<Object>> rows = run.get();
            if (DuckDb.same(rows, expected, false)) {
                return true;
            }
            mismatches.add(description + "\n  gave " + rows + "\n  not  " + expected);
        } catch (RuntimeException | AssertionError failure) {
            mismatches.add(description + "\n  threw " + failure);
        }
        return false;
    }
}
