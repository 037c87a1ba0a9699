package org.apache.nifi.processors.iceberg.sql;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Random predicates and queries on a {@link RandomTable}, in the SQL that DuckDB shares with this project. */
final class RandomSql {
    private static final List<String> COMPARISONS = List.of("=", "<>", "<", "<=", ">", ">=");
    private static final List<RandomColumn> ORDERED = Stream.of(RandomColumn.values())
            .filter(column -> column != RandomColumn.U)
            .toList();

    private static final String ALL_REVERSED = List.of(RandomColumn.values()).reversed().stream()
            .map(column -> "a." + column.label())
            .collect(Collectors.joining(", "));

    private final Random random;
    private final RandomColumn favourite;

    RandomSql(Random random, RandomColumn favourite) {
        this.random = random;
        this.favourite = favourite;
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private String comparison() {
        return " " + RandomTable.pick(random, COMPARISONS) + " ";
    }

    private RandomColumn column() {
        return random.nextInt(3) == 0 ? favourite : RandomTable.pick(random, List.of(RandomColumn.values()));
    }

    private String name(String table, RandomColumn column) {
        boolean nested = (column == RandomColumn.I || column == RandomColumn.S) && random.nextInt(4) == 0;
        return table + (nested ? ".st." : ".") + column.label();
    }

    String predicate(String table) {
        return predicate(table, random.nextInt(3));
    }

    private String predicate(String table, int depth) {
        if (depth == 0) {
            return leaf(table);
        }
        String first = "(" + predicate(table, depth - 1) + ")";
        return switch (random.nextInt(7)) {
            case 0, 1 -> first + " AND (" + predicate(table, depth - 1) + ")";
            case 2, 3 -> first + " OR (" + predicate(table, depth - 1) + ")";
            case 4 -> "NOT " + first;
            case 5 -> first + " IS " + pick("TRUE", "NOT TRUE", "FALSE", "NOT FALSE", "NULL");
            default ->
                "(" + first + " AND (" + leaf(table) + ")) OR (" + first + pick(" AND (" + leaf(table) + "))", ")");
        };
    }

    private String leaf(String table) {
        RandomColumn column = column();
        String name = name(table, column);
        String not = pick(" ", " NOT ");
        int kind = random.nextInt(10);
        if (kind == 0) {
            return name + " IS" + not + "NULL";
        }
        if (kind == 1) {
            return name + " IS" + not + "DISTINCT FROM " + (random.nextInt(5) == 0 ? "NULL" : column.literal(random));
        }
        if (kind == 2 || column == RandomColumn.U) {
            return name + not + "IN (" + list(column) + (random.nextInt(6) == 0 ? ", NULL)" : ")");
        }
        if (kind == 3) {
            return name + not + "BETWEEN " + exact(column) + " AND " + exact(column);
        }
        if (kind <= 5) {
            return special(name, column, not);
        }
        return kind == 6 ? column.literal(random) + comparison() + name : name + comparison() + column.literal(random);
    }

    private String list(RandomColumn column) {
        return Stream.generate(() -> exact(column)).limit(1 + random.nextInt(3)).collect(Collectors.joining(", "));
    }

    /** One double among several values would make all of them inexact, and engines differ in just how. */
    private String exact(RandomColumn column) {
        return Stream.generate(() -> column.literal(random))
                .filter(literal -> !literal.matches("[-\\d.]+e\\d+|'2024-02-29'"))
                .findFirst()
                .orElseThrow();
    }

    private String special(String name, RandomColumn column, String not) {
        return switch (column) {
            case B -> not + name;
            case S ->
                name + not + "LIKE "
                        + pick(
                                "'a%'",
                                "'ab%'",
                                "'abc'",
                                "'a_c'",
                                "'%b'",
                                "'😀%'",
                                "'😀😁%'",
                                "'😀a%'",
                                "'%'",
                                "''",
                                "'a!%%' ESCAPE '!'",
                                "'a long value that is%'",
                                "'東%'",
                                "'a%d'");
            case DT, TS, TZ ->
                switch (random.nextInt(3)) {
                    case 0 -> "CAST(" + name + " AS DATE)" + comparison() + RandomColumn.DT.literal(random);
                    case 1 ->
                        "EXTRACT(YEAR FROM " + name + ")" + comparison()
                                + pick("1969", "1970", "2023", "2024", "2023.5");
                    default ->
                        "DATE_TRUNC(" + pick("'year'", "'quarter'", "'month'", "'week'", "'day'") + ", " + name + ")"
                                + comparison() + RandomColumn.TZ.literal(random);
                };
            case I, AMOUNT ->
                "CAST(" + name + " AS " + pick("BIGINT", "DOUBLE", "DECIMAL(20,3)", "DECIMAL(20,1)") + ")"
                        + comparison() + column.literal(random);
            default -> name + comparison() + name;
        };
    }

    String query() {
        return switch (random.nextInt(18)) {
            case 12, 13, 14, 15, 16, 17 -> idiom();
            case 0, 1 ->
                "SELECT " + aggregates("a") + " FROM t a" + pick("", " WHERE " + leaf("a"), " WHERE " + predicate("a"));
            case 2, 3 -> {
                String key = name("a", column());
                yield "SELECT " + key + ", " + aggregates("a") + " FROM t a WHERE " + predicate("a") + " GROUP BY "
                        + pick(key, key, "ROLLUP (" + key + ")")
                        + pick("", " HAVING COUNT(*) > 1", " HAVING " + key + " IS NOT NULL");
            }
            case 4 -> "SELECT a.id, c.id FROM t a " + join("a", "c") + " WHERE " + predicate(pick("a", "c"));
            case 5 ->
                "SELECT a.id, c.id, e.id FROM t a " + join("a", "c") + " " + join(pick("a", "c"), "e") + " WHERE ("
                        + leaf("a") + ")" + pick(" AND (", " OR (") + leaf(pick("c", "e")) + ")";
            case 6, 7 ->
                "SELECT a.id FROM t a WHERE " + subquery("a", "c", true)
                        + pick("", " AND (" + leaf("a") + ")", " OR (" + leaf("a") + ")");
            case 8 ->
                "SELECT a.id, " + subquery("a", "c", true) + " FROM t a"
                        + pick("", " GROUP BY a.st.s, a.st.i, " + ALL_REVERSED + ", a.id");
            case 9 -> {
                RandomColumn column = column();
                yield "SELECT * FROM (SELECT " + name("a", column) + " AS v FROM t a WHERE " + leaf("a")
                        + pick(" UNION ", " UNION ALL ", " EXCEPT ", " INTERSECT ") + "SELECT " + name("c", column)
                        + " FROM t c WHERE " + leaf("c") + ") x WHERE v IS" + pick(" ", " NOT ") + "NULL";
            }
            case 10 ->
                "SELECT a.id FROM (SELECT * FROM t c ORDER BY " + name("c", ordered()) + pick("", " DESC")
                        + ", id LIMIT 5" + pick("", " OFFSET 2") + ") a WHERE " + leaf("a");
            default ->
                "SELECT a.id, n FROM (SELECT c.*, " + pick("RANK()", "COUNT(*)", "SUM(c.id)", "MIN(c.s)")
                        + " OVER (PARTITION BY " + name("c", column()) + " ORDER BY " + name("c", ordered())
                        + pick("", " DESC") + ") AS n FROM t c) a WHERE " + leaf("a");
        };
    }

    /** What the standard lacks, and other engines have. */
    private String idiom() {
        String key = name("a", ordered());
        String where = " WHERE " + leaf("a");
        return switch (random.nextInt(14)) {
            case 0 -> "SELECT " + key + ", " + aggregates("a") + " FROM t a" + where + " GROUP BY ALL ORDER BY ALL";
            case 1 ->
                "SELECT DISTINCT ON (" + key + ") a.id FROM t a" + where + " ORDER BY " + key + ", a.id"
                        + pick("", " DESC");
            case 2 ->
                "SELECT a.id FROM t a " + pick("SEMI", "ANTI") + " JOIN t c ON " + link("a", "c") + " AND (" + leaf("c")
                        + ")" + where;
            case 3 ->
                "SELECT a.id, c.id FROM t a ASOF " + pick("", "LEFT ") + "JOIN (SELECT * FROM t e WHERE " + leaf("e")
                        + ") c ON a.b = c.b AND a.id " + pick("<", "<=", ">", ">=") + " c.id" + where;
            case 4 ->
                "SELECT * FROM (SELECT a.b, a.id % 3 AS k, a.amount FROM t a" + where + ") PIVOT ("
                        + pick("SUM", "COUNT", "MAX") + "(amount) FOR k IN (0, 2))";
            case 5 ->
                "SELECT id, what, v FROM (SELECT a.id, a.i::BIGINT AS i, a.l FROM t a" + where + ") UNPIVOT "
                        + pick("", "INCLUDE NULLS ") + "(v FOR what IN (i, l))";
            case 6 ->
                "SELECT a.id, LIST_SUM(LIST_TRANSFORM(LIST_FILTER([a.id, 2, 7], lambda x: x > 2 OR (" + leaf("a")
                        + ")), lambda x: x * a.id)) FROM t a";
            case 7 -> "SELECT a.id, n FROM t a, GENERATE_SERIES(1, a.id % 4) g (n)" + where;
            case 8 ->
                "WITH RECURSIVE r (id, steps) AS (SELECT a.id, 0 FROM t a" + where + pick(" UNION ", " UNION ALL ")
                        + "SELECT c.id, steps + 1 FROM r JOIN t c ON c.id = r.id + 1 WHERE steps < 3 AND (" + leaf("c")
                        + ")) SELECT * FROM r";
            case 9 ->
                "SELECT COUNT_IF(" + leaf("a") + ") FILTER (WHERE a.id >= 0), MEDIAN(a.id), FIRST(" + key
                        + " ORDER BY a.id), LAST(a.id ORDER BY " + key + ", a.id) FROM t a WHERE " + key
                        + " NOTNULL HAVING COUNT(*) > 0 AND COUNT_IF(a.id >= 0) > 0";
            case 10 ->
                "SELECT * EXCLUDE (v) FROM (FROM t a SELECT a.id, a.id * 2 AS v, v + 1 AS w, {'k': " + key + "}.k AS k"
                        + where + ") WHERE w == v + 1";
            case 11 ->
                "SELECT a.id, LIST_SORT([" + key + ", NULL])[1], [a.id, 1, 2][a.id % 3 + 1:][1], IF(" + leaf("a")
                        + ", 1, 0) FROM t a WHERE a.id = ANY([1, 2, a.id % 5])";
            case 12 ->
                "WITH w AS (SELECT a.id, " + key + " AS k FROM t a" + where
                        + ") SELECT x.id, y.id FROM w x JOIN w y ON x.k = y.k WHERE x.id" + comparison() + "5";
            default ->
                "WITH w AS (SELECT " + key + " AS k, COUNT(*) AS n, SUM(a.id) AS total FROM t a" + where
                        + " GROUP BY 1) SELECT k, n FROM w WHERE total" + comparison()
                        + "(SELECT AVG(total) FROM w WHERE n > 1)";
        };
    }

    private RandomColumn ordered() {
        return RandomTable.pick(random, ORDERED);
    }

    private String aggregates(String table) {
        return Stream.generate(() -> switch (random.nextInt(7)) {
                    case 0 -> "COUNT(*)";
                    case 1 -> "COUNT(" + pick("", "", "DISTINCT ") + name(table, column()) + ")";
                    case 2 -> pick("SUM(", "AVG(") + table + pick(".i)", ".amount)", ".wide)");
                    case 3 -> "COUNT(*) FILTER (WHERE " + leaf(table) + ")";
                    default -> pick("MIN(", "MAX(") + name(table, ordered()) + ")";
                })
                .limit(1 + random.nextInt(2))
                .collect(Collectors.joining(", "));
    }

    private String link(String outer, String inner) {
        RandomColumn column = column();
        return switch (random.nextInt(8)) {
            case 0 -> name(outer, RandomColumn.I) + " = " + inner + pick(".l", ".amount", ".id");
            case 1 -> name(outer, column) + " IS NOT DISTINCT FROM " + name(inner, column);
            case 2 -> outer + ".id" + comparison() + inner + ".id";
            default -> name(outer, column) + " = " + name(inner, column);
        };
    }

    private String join(String left, String right) {
        return pick("JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN") + " t " + right + " ON " + link(left, right)
                + pick("", "", " AND (" + leaf(pick(left, right)) + ")", " AND " + link(left, right));
    }

    private String subquery(String outer, String inner, boolean nests) {
        String where =
                switch (random.nextInt(nests ? 6 : 5)) {
                    case 0 -> leaf(inner);
                    case 1, 2 -> link(outer, inner);
                    case 3 -> link(outer, inner) + " AND " + link(outer, inner);
                    case 4 -> link(outer, inner) + pick(" AND (", " OR (") + leaf(pick(outer, inner)) + ")";
                    default -> link(outer, inner) + " AND " + subquery(pick(outer, inner), "e", false);
                };
        String from = " FROM t " + inner + " WHERE " + where;
        RandomColumn column = ordered();
        String select = "(SELECT " + name(inner, column) + from;
        return switch (random.nextInt(7)) {
            case 0 -> pick("", "NOT ") + "EXISTS (SELECT 1" + from + ")";
            case 1, 2 -> name(outer, column) + pick(" IN ", " NOT IN ") + select + ")";
            case 3 -> name(outer, column) + comparison() + pick("ANY ", "ALL ") + select + ")";
            case 4 -> "(SELECT COUNT(*)" + pick("", " + 1") + from + ")" + comparison() + pick("0", "1", "2");
            case 5 -> name(outer, column) + comparison() + select + " ORDER BY " + inner + ".id LIMIT 1)";
            default ->
                name(outer, column) + comparison() + "(SELECT " + pick("MIN(", "MAX(") + name(inner, column) + ")"
                        + from + ")";
        };
    }
}
