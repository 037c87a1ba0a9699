package org.apache.nifi.processors.iceberg.sql.operator;

import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Seeded queries on the {@link SampleTables} that mean the same here and in DuckDB. */
final class RandomOperatorSql {
    private static final String[] FLAT = {"k", "m", "n", "d", "w", "f", "s", "t", "flag", "dt", "ts", "u", "bin"};
    private static final String[] NUMBERS = {"k", "m", "d", "x"};

    private final Random random;

    RandomOperatorSql(Random random) {
        this.random = random;
    }

    String join() {
        String condition = some(1, 3, this::joinCondition, " AND ");
        String left = source("a") + " l";
        String right = source(pick("a", "b", "b")) + " r";
        if (random.nextBoolean()) {
            String swapped = left;
            left = right.replace(") r", ") l");
            right = swapped.replace(") l", ") r");
        }
        return switch (random.nextInt(8)) {
            case 0, 1 ->
                "SELECT l.id, l.%s FROM %s WHERE %s EXISTS (SELECT 1 FROM %s WHERE %s)"
                        .formatted(anyColumn(), left, pick("", "NOT"), right, condition);
            case 2 ->
                "SELECT l.id FROM %2$s WHERE l.%1$s %3$s (SELECT r.%1$s FROM %4$s)"
                        .formatted(pick(FLAT), left, pick("IN", "NOT IN"), right);
            case 3 ->
                "SELECT l.id, r.id, o.id FROM %s %s JOIN %s ON %s %s JOIN %s o ON o.m = %s.m"
                        .formatted(left, joinType(), right, condition, joinType(), source("b"), pick("l", "r"));
            default ->
                "SELECT l.id, r.id, l.%s, r.%s FROM %s %s JOIN %s ON %s"
                        .formatted(anyColumn(), anyColumn(), left, joinType(), right, condition);
        };
    }

    private String joinType() {
        return pick("INNER", "LEFT", "RIGHT", "FULL");
    }

    private String joinCondition() {
        String column = pick(FLAT);
        return switch (random.nextInt(10)) {
            case 0 -> "l.%1$s IS NOT DISTINCT FROM r.%1$s".formatted(column);
            case 1 -> "l.%1$s %2$s r.%1$s".formatted(column, pick("<", ">=", "<>"));
            case 2 ->
                pick("l.k = r.m", "l.d = r.k", "r.w = l.m", "l.m + 1 = r.id", "l.x = r.m", "l.id = r.id", "l.id = r.m");
            case 3 -> pick("l.flag", "r.k > 1", "(l.k = r.k OR l.m = r.m)");
            default -> "l.%1$s = r.%1$s".formatted(column);
        };
    }

    String aggregate() {
        List<String> keys = distinct(0, 3, this::anyColumn);
        String calls = some(
                1, 4, () -> call(true) + (random.nextInt(4) == 0 ? " FILTER (WHERE " + condition() + ")" : ""), ", ");
        String from = " FROM " + source("a") + " r";
        String list = String.join(", ", keys);
        if (keys.isEmpty()) {
            return "SELECT " + calls + from;
        }
        return random.nextInt(3) > 0
                ? "SELECT %1$s, %2$s%3$s GROUP BY %1$s".formatted(list, calls, from)
                : "SELECT %1$s, GROUPING(%1$s), %2$s%3$s GROUP BY %4$s(%1$s)"
                        .formatted(list, calls, from, pick("ROLLUP", "CUBE"));
    }

    private String call(boolean grouped) {
        String distinct = random.nextInt(4) == 0 ? "DISTINCT " : "";
        return switch (random.nextInt(grouped ? 12 : 9)) {
            case 0 -> "COUNT(*)";
            case 1 -> "COUNT(" + distinct + anyColumn() + ")";
            case 2, 3 -> "SUM(" + distinct + pick("k", "m", "d", "w", "x") + ")";
            case 4 -> "AVG(" + distinct + pick(NUMBERS) + ")";
            case 5, 6 -> pick("MIN(", "MAX(") + pick(FLAT) + ")";
            case 7 -> pick("STDDEV_POP(", "STDDEV_SAMP(", "VAR_POP(", "VAR_SAMP(") + pick(NUMBERS) + ")";
            case 8 ->
                pick(
                        "BOOL_AND(flag)",
                        "BOOL_OR(flag)",
                        "BIT_AND(m)",
                        "BIT_OR(n)",
                        "BIT_XOR(k)",
                        "COVAR_POP(x, m)",
                        "COVAR_SAMP(d, k)");
            case 9 -> pick("ARG_MIN(", "ARG_MAX(") + pick("k", "s", "dt", "xs", "st") + ", id)";
            case 10 -> pick("STRING_AGG(s, '|' ORDER BY id DESC)", "STRING_AGG(DISTINCT t, '' ORDER BY t)");
            default -> "ARRAY_AGG(%s ORDER BY %s, id)".formatted(pick("k", "s", "w", "xs", "st"), sortKey());
        };
    }

    String window() {
        return "SELECT id, %s FROM %s r".formatted(some(1, 2, this::windowCall, ", "), source("a"));
    }

    private String windowCall() {
        String partition = random.nextInt(3) == 0
                ? ""
                : "PARTITION BY " + String.join(", ", distinct(1, 2, () -> pick("k", "flag", "w", "f", "st")));
        String total = partition + " ORDER BY " + sortKey() + ", id";
        String tied = partition + " ORDER BY " + sortKey();
        String nulls = pick("", "", "", " IGNORE NULLS");
        return switch (random.nextInt(9)) {
            case 0 -> pick("RANK()", "DENSE_RANK()", "PERCENT_RANK()", "CUME_DIST()") + " OVER (" + tied + ")";
            case 1 -> pick("ROW_NUMBER()", "NTILE(1)", "NTILE(7)", "NTILE(500)") + " OVER (" + total + ")";
            case 2 ->
                "%s(%s)%s OVER (%s)"
                        .formatted(
                                pick("LAG", "LEAD"),
                                pick(anyColumn(), "m, 2", "k, 0", "d, 3, 7.5", "s, 1, t"),
                                nulls,
                                total);
            case 3 ->
                "%s)%s OVER (%s %s)"
                        .formatted(
                                pick("FIRST_VALUE(" + anyColumn(), "LAST_VALUE(" + anyColumn(), "NTH_VALUE(m, 2"),
                                nulls,
                                total,
                                frame("ROWS", "%d"));
            case 4 -> call(false) + " OVER (" + pick(partition, tied) + ")";
            case 5 ->
                "%s OVER (%s ORDER BY %s %s %s)"
                        .formatted(call(false), partition, pick("m", "d", "x", "f"), direction(), frame("RANGE", "%d"));
            case 6 ->
                "%s OVER (%s ORDER BY %s %s)"
                        .formatted(
                                call(false),
                                partition,
                                pick("dt", "dt DESC", "ts"),
                                frame("RANGE", pick("INTERVAL '%d' DAY", "INTERVAL '%d' HOUR")));
            default -> "%s OVER (%s %s)".formatted(call(false), total, frame("ROWS", "%d"));
        };
    }

    private String frame(String unit, String offset) {
        String near = offset.formatted(random.nextInt(3));
        String far = offset.formatted(3 + random.nextInt(30));
        List<String> bounds = List.of(
                "UNBOUNDED PRECEDING",
                far + " PRECEDING",
                near + " PRECEDING",
                "CURRENT ROW",
                near + " FOLLOWING",
                far + " FOLLOWING",
                "UNBOUNDED FOLLOWING");
        int start = random.nextInt(bounds.size() - 1);
        int end = Math.max(1, start + random.nextInt(bounds.size() - start));
        return "%s BETWEEN %s AND %s %s"
                .formatted(
                        unit,
                        bounds.get(start),
                        bounds.get(end),
                        pick("", "", "", "", "EXCLUDE CURRENT ROW", "EXCLUDE GROUP", "EXCLUDE TIES"));
    }

    String setOperation() {
        String columns = String.join(", ", distinct(1, 2, this::anyColumn));
        String operation = " " + pick("UNION", "INTERSECT", "EXCEPT") + pick(" ", " ALL ");
        return some(2, 3, () -> "SELECT " + columns + " FROM " + source(pick("a", "b")) + " r", operation);
    }

    String sort() {
        return "SELECT id, %s FROM %s r ORDER BY %s, id %s %s"
                .formatted(
                        anyColumn(),
                        source("a"),
                        some(1, 3, this::sortKey, ", "),
                        pick("", "LIMIT 0", "LIMIT 1", "LIMIT 20", "LIMIT 1000"),
                        pick("", "", "OFFSET 5"));
    }

    private String sortKey() {
        return anyColumn() + " " + direction();
    }

    private String direction() {
        return pick("", "DESC") + pick("", " NULLS FIRST", " NULLS LAST");
    }

    private String source(String table) {
        return "(SELECT * FROM " + table + pick("", " WHERE " + condition()) + ")";
    }

    private String condition() {
        return pick("flag", "k > 1", "m < 5", "id < 0", "id = 3", "s <> 'a'", "d >= 0", "k IS NULL");
    }

    private String anyColumn() {
        return random.nextInt(7) == 0 ? pick("xs", "st") : pick(FLAT);
    }

    private String some(int least, int most, Supplier<String> item, String separator) {
        return Stream.generate(item).limit(random.nextInt(least, most + 1)).collect(Collectors.joining(separator));
    }

    private List<String> distinct(int least, int most, Supplier<String> item) {
        return Stream.generate(item)
                .limit(random.nextInt(least, most + 1))
                .distinct()
                .toList();
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
