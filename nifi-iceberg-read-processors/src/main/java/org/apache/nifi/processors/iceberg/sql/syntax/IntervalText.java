package org.apache.nifi.processors.iceberg.sql.syntax;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.commons.lang3.StringUtils;

/** Intervals that are spelled out, as in {@code '1 year 2 months'} and {@code '1 day 02:30:00'}. */
public final class IntervalText {
    private static final Pattern PART = Pattern.compile(
            "\\G\\s*(?:(?<sign>[+-]?)(?<hours>\\d{1,9}):(?<minutes>\\d\\d)(?::(?<seconds>\\d\\d(?:\\.\\d{1,6})?))?"
                    + "|(?<amount>[+-]?\\d{1,15}(?:\\.\\d{1,6})?)\\s*(?<unit>[A-Za-z]+))\\s*");

    /** PostgreSQL adds them in this order. */
    private static final List<TimeUnit> PARTS = List.of(TimeUnit.MONTH, TimeUnit.DAY, TimeUnit.SECOND);

    private static final List<Unit> UNITS = List.of(
            new Unit("y|(year|yr)s?", TimeUnit.MONTH, "12"),
            new Unit("quarters?", TimeUnit.MONTH, "3"),
            new Unit("(month|mon)s?", TimeUnit.MONTH, "1"),
            new Unit("w|weeks?", TimeUnit.DAY, "7"),
            new Unit("d|days?", TimeUnit.DAY, "1"),
            new Unit("h|(hour|hr)s?", TimeUnit.SECOND, "3600"),
            new Unit("m|(minute|min)s?", TimeUnit.SECOND, "60"),
            new Unit("s|(second|sec)s?", TimeUnit.SECOND, "1"),
            new Unit("ms|milliseconds?", TimeUnit.SECOND, "0.001"),
            new Unit("us|microseconds?", TimeUnit.SECOND, "0.000001"));

    private record Unit(String names, TimeUnit part, String factor) {}

    private IntervalText() {}

    public static SqlNode parse(String text, boolean negated, SqlParserPos position) {
        Map<TimeUnit, BigDecimal> sums = new EnumMap<>(TimeUnit.class);
        Matcher part = PART.matcher(text);
        int end = 0;
        for (; part.find(); end = part.end()) {
            if (part.group("unit") == null) {
                sums.merge(TimeUnit.SECOND, secondsOfClock(part), BigDecimal::add);
            } else {
                Unit unit = UNITS.stream()
                        .filter(known ->
                                part.group("unit").toLowerCase(Locale.ROOT).matches(known.names))
                        .findFirst()
                        .orElseThrow(() -> invalid(text, position));
                sums.merge(
                        unit.part,
                        new BigDecimal(part.group("amount")).multiply(new BigDecimal(unit.factor)),
                        BigDecimal::add);
            }
        }
        if (end < text.length() || sums.isEmpty()) {
            throw invalid(text, position);
        }
        List<SqlNode> parts = PARTS.stream()
                .filter(sums::containsKey)
                .map(unit -> literal(Objects.requireNonNull(sums.get(unit)), negated, unit, position))
                .toList();
        return parts.size() == 1 ? parts.getFirst() : SyntaxOperators.INTERVAL_PARTS.createCall(position, parts);
    }

    private static BigDecimal secondsOfClock(Matcher clock) {
        BigDecimal seconds = new BigDecimal(Objects.requireNonNullElse(clock.group("seconds"), "0"))
                .add(BigDecimal.valueOf(Duration.ofHours(Long.parseLong(clock.group("hours")))
                        .plusMinutes(Long.parseLong(clock.group("minutes")))
                        .toSeconds()));
        return clock.group("sign").equals("-") ? seconds.negate() : seconds;
    }

    private static SqlNode literal(BigDecimal amount, boolean negated, TimeUnit unit, SqlParserPos position) {
        BigDecimal size = amount.abs().stripTrailingZeros();
        if (unit != TimeUnit.SECOND && size.scale() > 0) {
            throw SqlErrors.refusal(
                    position, "An interval has whole months and days. Write the fraction in a smaller unit");
        }
        return SqlLiteral.createInterval(
                amount.signum() < 0 == negated ? 1 : -1,
                size.toPlainString(),
                new SqlIntervalQualifier(unit, null, position),
                position);
    }

    private static CalciteContextException invalid(String text, SqlParserPos position) {
        return SqlErrors.refusal(
                position,
                "'" + StringUtils.abbreviate(text, 80)
                        + "' is not an interval. Write amounts and units, as in '1 day 2 hours'");
    }
}
