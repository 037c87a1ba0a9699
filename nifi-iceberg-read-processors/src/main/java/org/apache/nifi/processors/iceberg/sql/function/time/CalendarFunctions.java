package org.apache.nifi.processors.iceberg.sql.function.time;

import static org.apache.nifi.processors.iceberg.sql.function.definition.FunctionDefinition.function;
import static org.apache.nifi.processors.iceberg.sql.function.definition.Macro.macro;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAdjusters;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.expression.Call;
import org.apache.nifi.processors.iceberg.sql.expression.Casts;
import org.apache.nifi.processors.iceberg.sql.expression.Constant;
import org.apache.nifi.processors.iceberg.sql.expression.DatePart;
import org.apache.nifi.processors.iceberg.sql.expression.Environment;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.expression.Kernel;
import org.apache.nifi.processors.iceberg.sql.expression.ValueErrors;
import org.apache.nifi.processors.iceberg.sql.expression.ZonedValues;
import org.apache.nifi.processors.iceberg.sql.function.definition.MacroCall;
import org.apache.nifi.processors.iceberg.sql.function.definition.NamedFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.OperandKind;
import org.apache.nifi.processors.iceberg.sql.function.definition.Signature;
import org.apache.nifi.processors.iceberg.sql.syntax.IntervalText;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** Buckets of time, and the differences that other engines take between dates. */
public final class CalendarFunctions {
    private static final BigDecimal SECONDS_IN_31_DAYS =
            BigDecimal.valueOf(Duration.ofDays(31).toSeconds());
    private static final int MONTH_FRACTION_DIGITS = 8;

    private CalendarFunctions() {}

    public static List<NamedFunction> all() {
        return List.of(
                macro(
                        "DATE_DIFF DATEDIFF(unit, start, end)",
                        "$DATE_DIFF(:unit, :start, :end)",
                        "The units between them. Some engines count whole units and others the boundaries that are crossed, so it runs only where those agree: for days and shorter units between dates, and for microseconds."),
                function("$DATE_DIFF")
                        .takes(OperandKind.UNIT, OperandKind.DATETIME, OperandKind.DATETIME)
                        .returns(CalendarFunctions::agreedType)
                        .as(TimeFunctions::difference),
                function("MONTHS_BETWEEN")
                        .takes(OperandKind.INSTANT, OperandKind.INSTANT)
                        .returns(SqlTypeName.DOUBLE)
                        .as(call -> {
                            ZonedValues ends = new ZonedValues(call.operandType(0), call.environment());
                            ZonedValues starts = new ZonedValues(call.operandType(1), call.environment());
                            return call.rows(row -> monthsBetween(
                                    ends.read(row.integer(0)).toLocalDateTime(),
                                    starts.read(row.integer(1)).toLocalDateTime()));
                        })
                        .described("end, start", "As in Spark: whole months, and the rest in months of 31 days."),
                function("NEXT_DAY")
                        .takes(OperandKind.DATE, OperandKind.TEXT)
                        .byRow(row -> LocalDate.ofEpochDay(row.integer(0))
                                .with(TemporalAdjusters.next(dayNamed(row.text(1)))))
                        .described("date, 'Monday'", "The next date after it that is such a day."),
                macro(
                        "DATE_BIN(width, x, origin)",
                        call -> call.sql("TIME_BUCKET(?, ?, ?)", widthOf(call), call.operand(1), call.operand(2)),
                        "As `TIME_BUCKET`."),
                macro("TIME_BUCKET(width, x [, origin])", CalendarFunctions::withIntervalWidth, null),
                function("TIME_BUCKET")
                        .takes(OperandKind.ANY, OperandKind.DATETIME)
                        .optionally(OperandKind.DATETIME)
                        .returns(
                                operands -> SqlTypeUtil.isInterval(operands.get(0)) && SqlTypes.hasDate(operands.get(1))
                                        ? operands.get(1)
                                        : null)
                        .as(CalendarFunctions::bucket)
                        .described(
                                "width, x [, origin]",
                                "The start of the interval that holds `x`. They count from Monday, 3 January 2000, or for months from the first of that month. A timestamptz is taken in UTC."));
    }

    private static RelDataType agreedType(Signature operands) {
        DatePart unit = operands.unit(0);
        boolean agree = operands.types().stream()
                .skip(1)
                .allMatch(type -> SqlTypeUtil.isDate(type)
                        ? unit.compareTo(DatePart.DAY) <= 0
                        : unit.compareTo(
                                        type.getPrecision() > SqlTypes.MICROSECOND_DIGITS
                                                ? DatePart.NANOSECOND
                                                : DatePart.MICROSECOND)
                                <= 0);
        if (!agree) {
            throw operands.refusal(
                    ("Trino and Spark count whole units here, and DuckDB and Snowflake the boundaries that are crossed."
                                    + " Write TIMESTAMPDIFF(%s, start, end) for the one, or TIMESTAMPDIFF(%1$s, DATE_TRUNC('%1$s', start), DATE_TRUNC('%1$s', end)) for the other")
                            .formatted(unit));
        }
        return SqlTypes.FACTORY.createSqlType(SqlTypeName.BIGINT);
    }

    private static double monthsBetween(LocalDateTime end, LocalDateTime start) {
        long months = ChronoUnit.MONTHS.between(YearMonth.from(start), YearMonth.from(end));
        if (end.getDayOfMonth() == start.getDayOfMonth()
                || Stream.of(end, start)
                        .allMatch(time ->
                                time.getDayOfMonth() == time.toLocalDate().lengthOfMonth())) {
            return (double) months;
        }
        long seconds = Duration.ofDays((long) end.getDayOfMonth() - start.getDayOfMonth())
                        .toSeconds()
                + end.toLocalTime().toSecondOfDay()
                - start.toLocalTime().toSecondOfDay();
        return BigDecimal.valueOf(seconds)
                .divide(SECONDS_IN_31_DAYS, MONTH_FRACTION_DIGITS, RoundingMode.HALF_UP)
                .add(BigDecimal.valueOf(months))
                .doubleValue();
    }

    private static DayOfWeek dayNamed(String name) {
        return Arrays.stream(DayOfWeek.values())
                .filter(day -> name.length() >= 2 && day.name().startsWith(name.toUpperCase(Locale.ROOT)))
                .findFirst()
                .orElseThrow(() -> ValueErrors.notA(name, "a day of the week"));
    }

    private static SqlNode widthOf(MacroCall call) {
        String text = SqlNodes.textOf(call.operand(0));
        return text.isEmpty() ? call.operand(0) : IntervalText.parse(text, false, call.position());
    }

    private static @Nullable SqlNode withIntervalWidth(MacroCall call) {
        return call.operands().isEmpty() || SqlNodes.textOf(call.operand(0)).isEmpty()
                ? null
                : SqlNodes.function(
                        "TIME_BUCKET",
                        call.position(),
                        Stream.concat(
                                        Stream.of(widthOf(call)),
                                        call.operands().stream().skip(1))
                                .toList());
    }

    private static Expression bucket(Call call) {
        boolean months = TimeFunctions.unitOf(call.operandType(0)) == DatePart.MONTH;
        RelDataType type = SqlTypes.timestamp(
                SqlTypes.isZoned(call.sqlType()), Math.max(call.sqlType().getPrecision(), SqlTypes.MICROSECOND_DIGITS));
        ZonedValues timeline = new ZonedValues(type, Environment.UTC);
        long ticksPerMicro = timeline.ticksIn(DatePart.MICROSECOND);
        Expression origin = call.operands().size() > 2
                ? call.convert(2, type)
                : Constant.of(
                        type,
                        timeline.write(LocalDate.of(2000, 1, months ? 1 : 3).atStartOfDay()));
        Call exact = new Call(
                call.name(), type, List.of(call.operand(0), call.convert(1, type), origin), call.environment());
        Expression starts = exact.compute(Kernel.ofLongs(exact.type(), row -> {
            if (row.integer(0) <= 0) {
                throw IcebergReadException.data("The width of a bucket must be more than 0");
            }
            if (months) {
                YearMonth first = YearMonth.from(timeline.read(row.integer(2)));
                YearMonth own = YearMonth.from(timeline.read(row.integer(1)));
                return timeline.write(
                        own.minusMonths(Math.floorMod(ChronoUnit.MONTHS.between(first, own), row.integer(0)))
                                .atDay(1)
                                .atStartOfDay());
            }
            long past = Math.floorMod(
                    Math.subtractExact(row.integer(1), row.integer(2)),
                    Math.multiplyExact(row.integer(0), ticksPerMicro));
            return Math.subtractExact(row.integer(1), past);
        }));
        return Casts.convert(starts, call.sqlType(), call.environment());
    }
}
