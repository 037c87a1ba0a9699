package org.apache.nifi.processors.iceberg.flow.query;

import java.util.List;
import java.util.stream.Stream;

/** SQL that makes tables with the usual kinds of column, and puts the usual operators to work on them. */
final class SampleQueries {
    /**
     * The JIT compiler turns to a method after some thousand calls. The table {@code many} gets the code that runs once for each file,
     * page or batch that far.
     */
    static final List<Table> TABLES = List.of(new Table("t", 80_000, 1), new Table("many", 8_000, 160));

    /** @param rows of each file */
    record Table(String name, int rows, int files) {
        String sql() {
            return ROWS.formatted(rows);
        }
    }

    private static final String ROWS = """
            SELECT n AS id, n / 5 AS basket, CAST(MOD(r, 3000) AS INTEGER) AS item, NULLIF(MOD(r, 40), 7) * 1000 + MOD(r, 997) AS buyer,
                   DATE '2020-01-01' + CAST(MOD(r, 1499) AS INTEGER) AS sold, CAST(MOD(r, 9000000) / 100.0 AS DECIMAL(12, 2)) AS price,
                   CAST(MOD(r, 13) / 100.0 AS DECIMAL(5, 2)) AS rate, CAST(NULLIF(MOD(r, 101), 0) AS DECIMAL(7, 2)) AS amount,
                   CAST(r AS DOUBLE) AS weight, 'kind ' || MOD(r, 7) AS kind, 'region ' || NULLIF(MOD(n / 3, 5), 0) AS region,
                   CAST(MOD(n / 9 * n / 9000, 3) AS VARCHAR) AS status, 'a note, on ' || r || ' of ' || n AS note
            FROM (SELECT CAST(n AS BIGINT) AS n, MOD(MOD(n * 2654435761, 4294967291) * n, 2147483647) AS r
                  FROM UNNEST(SEQUENCE(1, %d)) AS numbers(n))""";

    /** These spend their time in the code that every query runs. */
    static final List<String> SCANS = List.of(
            "SELECT COUNT(*), SUM(price * rate) FROM many WHERE sold BETWEEN DATE '2021-01-01' AND DATE '2021-06-30' AND amount > 50",
            """
            SELECT kind, region, SUM(price), AVG(price * (1 + rate)), SUM(price - amount), MAX(sold), COUNT(*) FROM many
            WHERE item > 10 GROUP BY kind, region ORDER BY 1, 2""",
            """
            SELECT status, kind, AVG(rate), SUM(price * (1 - rate) * 3), MIN(item) FROM many
            WHERE sold < DATE '2024-01-01' GROUP BY status, kind ORDER BY 1, 2""",
            "SELECT MAX(price * rate) FROM many WHERE item >= 100 AND item < 400 AND rate BETWEEN 0.02 AND 0.04 AND status <> '1'",
            "SELECT b.status, COUNT(*), SUM(a.price) FROM many a JOIN t b ON a.item = b.id WHERE b.id < 3000 AND b.rate = 0 GROUP BY 1");

    private static final List<String> OTHERS = List.of(
            "SELECT * FROM t WHERE id = 77777",
            "SELECT * FROM t WHERE item < 100 AND region IN ('region 1', 'region 3')",
            """
            SELECT item, SUM(CASE WHEN rate > 0.05 THEN price / 3 ELSE 0 END), AVG(weight) FROM t WHERE note LIKE '%1%' OR buyer IS NULL
            GROUP BY item HAVING COUNT(amount) > 25""",
            "SELECT EXTRACT(YEAR FROM sold), COUNT(DISTINCT buyer), COUNT(DISTINCT note) FROM t WHERE price < 30000 GROUP BY 1",
            "SELECT * FROM t ORDER BY price DESC, note LIMIT 20",
            """
            SELECT b.note, b.kind, SUM(a.amount) FROM t a JOIN t b ON a.buyer = b.id JOIN t c ON a.item = c.id
            WHERE b.id < 20000 AND c.id < 3000 AND c.kind <> 'kind 1' GROUP BY ROLLUP(b.note, b.kind) ORDER BY 3, 1 LIMIT 100""",
            """
            SELECT COUNT(b.price) FROM t a LEFT JOIN (SELECT * FROM t WHERE rate = 0) b ON a.basket = b.basket AND a.kind = b.kind
            WHERE a.item NOT IN (SELECT buyer FROM t WHERE amount = 1 AND buyer > 0) AND EXISTS (SELECT 1 FROM t c WHERE c.buyer = a.id)""",
            """
            SELECT * FROM (SELECT note, SUM(price) OVER w AS total, RANK() OVER w AS place FROM t WHERE item < 1000
            WINDOW w AS (PARTITION BY item ORDER BY sold DESC)) WHERE place = 20""");

    static final List<String> ALL =
            Stream.concat(SCANS.stream(), OTHERS.stream()).toList();

    private SampleQueries() {}
}
