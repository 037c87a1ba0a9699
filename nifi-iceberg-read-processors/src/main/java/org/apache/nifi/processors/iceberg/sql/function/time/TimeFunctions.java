package org.apache.nifi.processors.iceberg.sql.function.time;

import static org.apache.nifi.processors.iceberg.sql.function.definition.FunctionDefinition.function;
import static org.apache.nifi.processors.iceberg.sql.function.definition.Macro.macro;

import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.time.temporal.TemporalAdjusters;
import java.time.temporal.TemporalUnit;
import java.util.List;
import java.util.Objects;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.commons.collections4.ListUtils;
import org.apache.nifi.processors.iceberg.sql.context.SqlClock;
import org.apache.nifi.processors.iceberg.sql.expression.Arguments;
import org.apache.nifi.processors.iceberg.sql.expression.Call;
import org.apache.nifi.processors.iceberg.sql.expression.Constant;
import org.apache.nifi.processors.iceberg.sql.expression.DatePart;
import org.apache.nifi.processors.iceberg.sql.expression.Environment;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.expression.Kernel;
import org.apache.nifi.processors.iceberg.sql.expression.ZonedValues;
import org.apache.nifi.processors.iceberg.sql.function.definition.Macro;
import org.apache.nifi.processors.iceberg.sql.function.definition.NamedFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.OperandKind;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.Signature;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** The clock, the parts of dates and times, and arithmetic on them. */
public final class TimeFunctions {
    private TimeFunctions() {}

    public static List<NamedFunction> all() {
        return ListUtils.union(parts(), arithmetic());
    }

    private static List<NamedFunction> parts() {
        return List.of(
                clock(SqlTypeName.DATE, "CURRENT_DATE", "TODAY", "CURDATE")
                        .described(
                                "",
                                "Today in the SQL time zone. The clock stands still for a whole run, and the SQL standard's names need no brackets."),
                clock(SqlTypeName.TIME, "LOCALTIME", "CURRENT_TIME").described("", "The time of day."),
                clock(SqlTypeName.TIMESTAMP, "LOCALTIMESTAMP").described("", "The local date and time."),
                clock(SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE, "CURRENT_TIMESTAMP", "NOW", "GETDATE")
                        .described("", "The instant."),
                function("EXTRACT", "DATE_PART")
                        .takes(OperandKind.UNIT, OperandKind.ANY)
                        .returns(TimeFunctions::typeOfPart)
                        .as(TimeFunctions::extract)
                        .described(
                                "unit FROM x",
                                "Also `DATE_PART(unit, x)`. A long. Units below `SECOND` include the seconds. There are also `DOW` (Sunday is 0), `ISODOW` (Monday is 1), `DOY`, `ISOYEAR`, and `EPOCH` (seconds, as a decimal). It takes intervals too."),
                function("DAYOFWEEK")
                        .takes(OperandKind.DATE)
                        .returns(SqlTypeName.BIGINT)
                        .as(call -> call.compute(Kernel.ofLong(call.type(), day -> DatePart.DOW.ofDate(day) + 1)))
                        .described("x", "Sunday is 1."),
                part("YEAR", DatePart.YEAR),
                part("QUARTER", DatePart.QUARTER),
                part("MONTH", DatePart.MONTH),
                part("WEEK WEEKOFYEAR WEEK_OF_YEAR WEEKISO", DatePart.WEEK),
                part("DAY DAYOFMONTH DAY_OF_MONTH", DatePart.DAY),
                part("DAYOFYEAR DAY_OF_YEAR DOY", DatePart.DOY),
                part("DAY_OF_WEEK DOW ISODOW DAYOFWEEKISO", DatePart.ISODOW),
                part("ISOYEAR YEAR_OF_WEEK", DatePart.ISOYEAR),
                part("HOUR", DatePart.HOUR),
                part("MINUTE", DatePart.MINUTE),
                part("SECOND", DatePart.SECOND),
                rounding("DATE_TRUNC", false)
                        .described(
                                "unit, x",
                                "The start of the unit, in the type of `x`. Also `FLOOR(x TO unit)` and `TIMESTAMP_TRUNC(x, unit)`."),
                macro(
                        "TRUNC(x, unit)",
                        call -> SqlNodes.textOf(call.operand(1)).isEmpty()
                                ? null
                                : call.sql("DATE_TRUNC(?, ?)", call.operand(1), call.operand(0)),
                        "The same, as in Spark."),
                rounding("DATE_CEIL", true).described("unit, x", "Rounds up to a unit, as `CEIL(x TO unit)`."));
    }

    private static List<NamedFunction> arithmetic() {
        return List.of(
                function("TIMESTAMPADD")
                        .takes(OperandKind.UNIT, OperandKind.INTEGER, OperandKind.DATETIME)
                        .returns(operands -> operands.unit(0).typeAfterAdding(operands.get(2)))
                        .as(call ->
                                add(call.with(List.of(call.operand(2), call.operand(1))), unit(call), amount -> amount))
                        .described(
                                "unit, n, x", "So many units later. 31 January plus a month is the end of February."),
                macro(
                        "DATE_ADD DATEADD TIMEADD(unit, n, x)",
                        call -> SqlNodes.function("TIMESTAMPADD", call.position(), call.operands()),
                        "The same."),
                macro(
                        "DATE_ADD DATEADD(x, amount)",
                        call -> call.operand(1).getKind() == SqlKind.INTERVAL
                                        || call.operand(1) instanceof SqlIntervalLiteral
                                ? call.sql("? + ?", call.operand(0), call.operand(1))
                                : null,
                        null),
                shifting(DatePart.DAY, amount -> amount, "DATE_ADD", "DATEADD")
                        .described("x, days", "So many days later. It takes an interval too."),
                shifting(DatePart.DAY, Math::negateExact, "DATE_SUB").described("x, days", "So many days earlier."),
                shifting(DatePart.MONTH, amount -> amount, "ADD_MONTHS").described("x, n", "So many months later."),
                function("TIMESTAMPDIFF")
                        .takes(OperandKind.UNIT, OperandKind.DATETIME, OperandKind.DATETIME)
                        .returns(operands -> {
                            RelDataType common = SqlTypes.FACTORY.leastRestrictive(
                                    operands.types().subList(1, 3));
                            return common != null && operands.unit(0).measures(common)
                                    ? SqlTypes.FACTORY.createSqlType(SqlTypeName.BIGINT)
                                    : null;
                        })
                        .as(TimeFunctions::difference)
                        .described("unit, start, end", "The whole units that have passed."),
                function("DATEDIFF")
                        .takes(OperandKind.DATE, OperandKind.DATE)
                        .returns(SqlTypeName.BIGINT)
                        .as(call -> call.compute(Kernel.ofLongs(call.type(), row -> row.integer(0) - row.integer(1))))
                        .described("end, start", "The days between two dates."),
                macro("DATE_DIFF(end, start)", "DATEDIFF(:end, :start)", null),
                function("LAST_DAY", "LAST_DAY_OF_MONTH")
                        .takes(OperandKind.DATE)
                        .byRow(row -> LocalDate.ofEpochDay(row.integer(0)).with(TemporalAdjusters.lastDayOfMonth()))
                        .described("x", "The last date of the month."),
                function("MAKE_DATE", "DATE_FROM_PARTS")
                        .takes(OperandKind.INTEGER, OperandKind.INTEGER, OperandKind.INTEGER)
                        .returns(SqlTypeName.DATE)
                        .byRow(row -> Math.toIntExact(LocalDate.of(
                                        Math.toIntExact(row.integer(0)),
                                        Math.toIntExact(row.integer(1)),
                                        Math.toIntExact(row.integer(2)))
                                .toEpochDay()))
                        .described("year, month, day", "A date."),
                macro(
                        "MAKE_TIME TIME_FROM_PARTS(hour, minute, second)",
                        "CAST(FORMAT('%d:%02d:%09.6f', :hour, :minute, :second) AS TIME)",
                        "A time."),
                macro(
                        "MAKE_TIMESTAMP TIMESTAMP_FROM_PARTS(year, month, day, hour, minute, second)",
                        "CAST(MAKE_DATE(:year, :month, :day) || ' ' || MAKE_TIME(:hour, :minute, :second) AS TIMESTAMP)",
                        "A timestamp."),
                macro("DATE FROM_ISO8601_DATE(x)", "CAST(:x AS DATE)", "A cast to a date."));
    }

    private static Macro part(String names, DatePart part) {
        return macro(names + "(x)", "DATE_PART('" + part + "', :x)", "As `EXTRACT(" + part + " FROM x)`.");
    }

    /** What an interval, or a number of days, is added in. */
    public static DatePart unitOf(RelDataType amount) {
        if (amount.getFamily() == SqlTypeFamily.INTERVAL_YEAR_MONTH) {
            return DatePart.MONTH;
        }
        return SqlTypeUtil.isInterval(amount) && amount.getSqlTypeName() != SqlTypeName.INTERVAL_DAY
                ? DatePart.MICROSECOND
                : DatePart.DAY;
    }

    /** How many of the amount's own values make one of its {@link #unitOf}. */
    public static long perUnit(RelDataType amount) {
        return amount.getSqlTypeName() == SqlTypeName.INTERVAL_DAY ? ZonedValues.NANOS_PER_DAY / 1000 : 1;
    }

    /** Takes a point in time, and an interval or a number of days. */
    public static LongBinaryOperator adding(RelDataType point, RelDataType amount, Environment environment) {
        ZonedValues timeline = new ZonedValues(point, environment);
        return (value, count) ->
                timeline.write(timeline.read(value).plus(count / perUnit(amount), unitOf(amount).unit));
    }

    private static ScalarFunction clock(SqlTypeName type, String... names) {
        return function(names).returns(type).nullOnlyForNull().ofTheClock().as(call -> {
            SqlClock clock = call.environment().clock();
            ZonedDateTime now = clock.now().atZone(clock.zone());
            ZonedValues timeline = new ZonedValues(call.sqlType(), call.environment());
            return Constant.of(
                    call.sqlType(),
                    SqlTypes.isZoned(call.sqlType()) ? timeline.write(now) : timeline.write(now.toLocalDateTime()));
        });
    }

    private static DatePart unit(Call call) {
        return DatePart.valueOf((String)
                Objects.requireNonNull(((Constant) call.operand(0)).value().get(0)));
    }

    private static @Nullable RelDataType typeOfPart(Signature operands) {
        DatePart part = operands.unit(0);
        RelDataType given = operands.get(1);
        boolean has;
        if (given.getFamily() == SqlTypeFamily.INTERVAL_YEAR_MONTH) {
            has = part == DatePart.YEAR || part == DatePart.MONTH;
        } else if (SqlTypeUtil.isInterval(given) || given.getSqlTypeName() == SqlTypeName.TIME) {
            has = part.isWithinDay()
                    || part == DatePart.EPOCH
                    || (part == DatePart.DAY && SqlTypeUtil.isInterval(given));
        } else {
            has = OperandKind.DATETIME.convert(given) != null;
        }
        if (has && part == DatePart.EPOCH) {
            return SqlTypes.decimal(
                    SqlTypes.DECIMAL_DIGITS,
                    given.getPrecision() > SqlTypes.MICROSECOND_DIGITS && SqlTypes.isTimestamp(given)
                            ? SqlTypes.NANOSECOND_DIGITS
                            : SqlTypes.MICROSECOND_DIGITS);
        }
        return has ? SqlTypes.FACTORY.createSqlType(SqlTypeName.BIGINT) : null;
    }

    private static Expression extract(Call original) {
        DatePart part = unit(original);
        RelDataType given = original.operandType(1);
        if (SqlTypeUtil.isInterval(given)) {
            return original.with(List.of(original.operand(1)))
                    .compute(Kernel.ofLong(original.type(), value -> ofInterval(part, value)));
        }
        RelDataType type = part == DatePart.EPOCH && SqlTypeUtil.isDate(given)
                ? OperandKind.DATETIME.standard(given)
                : Objects.requireNonNull(OperandKind.DATETIME.convert(given));
        Call call = original.with(List.of(original.convert(1, type)));
        if (part == DatePart.EPOCH) {
            return call.compute(Kernel.ofLong(call.type(), value -> value));
        }
        ZonedValues timeline = new ZonedValues(type, call.environment());
        return call.compute(
                part.isWithinDay()
                        ? Kernel.ofLong(call.type(), value -> part.ofTime(timeline.nanoOfDay(value)))
                        : Kernel.ofLong(call.type(), value -> part.ofDate(timeline.epochDay(value))));
    }

    private static long ofInterval(DatePart part, long value) {
        long microsPerDay = ZonedValues.NANOS_PER_DAY / 1000;
        return switch (part) {
            case YEAR -> value / 12;
            case MONTH -> value % 12;
            case DAY -> value / microsPerDay;
            case EPOCH -> value;
            default -> part.ofTime(value % microsPerDay * 1000);
        };
    }

    private static ScalarFunction rounding(String name, boolean up) {
        return function(name)
                .takes(OperandKind.UNIT, OperandKind.DATETIME)
                .returns(operands -> operands.unit(0).measures(operands.get(1)) ? operands.get(1) : null)
                .as(call -> {
                    DatePart part = unit(call);
                    ZonedValues timeline = new ZonedValues(call.sqlType(), call.environment());
                    LongUnaryOperator down = truncation(part, timeline);
                    LongUnaryOperator rounded = !up
                            ? down
                            : value -> {
                                long start = down.applyAsLong(value);
                                return start == value
                                        ? value
                                        : down.applyAsLong(timeline.write(
                                                timeline.read(start).plus(1, part.unit)));
                            };
                    return call.with(List.of(call.operand(1))).compute(Kernel.ofLong(call.type(), rounded));
                });
    }

    private static LongUnaryOperator truncation(DatePart part, ZonedValues timeline) {
        if (timeline.isUniform() && part.isWithinDay()) {
            long step = Math.max(1, timeline.ticksIn(part));
            return value -> Math.subtractExact(value, Math.floorMod(value, step));
        }
        if (timeline.isUniform()) {
            return value -> Math.multiplyExact(part.firstDay(timeline.epochDay(value)), timeline.ticksPerDay());
        }
        return part.isWithinDay()
                ? value -> timeline.write(timeline.read(value).truncatedTo(part.unit))
                : value -> timeline.write(LocalDate.ofEpochDay(part.firstDay(timeline.epochDay(value)))
                        .atStartOfDay(timeline.zone()));
    }

    private static ScalarFunction shifting(DatePart unit, LongUnaryOperator amount, String... names) {
        return function(names)
                .takes(OperandKind.DATETIME, OperandKind.INTEGER)
                .returns(operands -> unit.typeAfterAdding(operands.get(0)))
                .as(call -> add(call, unit, amount));
    }

    /** The operands are a point in time, and what {@code count} turns into a number of units. */
    public static Expression add(Call call, DatePart unit, LongUnaryOperator count) {
        ZonedValues timeline = new ZonedValues(call.sqlType(), call.environment());
        Call widened = call.with(List.of(call.convert(0, call.sqlType()), call.operand(1)));
        if (timeline.isUniform() && unit.compareTo(DatePart.WEEK) <= 0) {
            long step = timeline.ticksIn(unit);
            boolean date = SqlTypeUtil.isDate(call.sqlType());
            return widened.compute(Kernel.ofLongs(call.type(), row -> {
                long sum = Math.addExact(row.integer(0), Math.multiplyExact(count.applyAsLong(row.integer(1)), step));
                return date ? Math.toIntExact(sum) : sum;
            }));
        }
        return widened.compute(Kernel.ofLongs(
                call.type(),
                row -> timeline.write(
                        timeline.read(row.integer(0)).plus(count.applyAsLong(row.integer(1)), unit.unit))));
    }

    static Expression difference(Call call) {
        TemporalUnit unit = unit(call).unit;
        RelDataType common = Objects.requireNonNull(
                SqlTypes.FACTORY.leastRestrictive(List.of(call.operandType(1), call.operandType(2))));
        ZonedValues timeline = new ZonedValues(common, call.environment());
        ToLongFunction<Arguments> byCalendar =
                row -> unit.between(timeline.read(row.integer(0)), timeline.read(row.integer(1)));
        boolean even = timeline.isUniform() && unit(call).compareTo(DatePart.WEEK) <= 0;
        long step = even ? timeline.ticksIn(unit(call)) : 0;
        return call.with(call.operands().subList(1, 3)).converted(common).compute(Kernel.ofLongs(call.type(), row -> {
            long start = row.integer(0);
            long end = row.integer(1);
            boolean overflows = ((start ^ end) & (end ^ (end - start))) < 0;
            return step == 0 || overflows ? byCalendar.applyAsLong(row) : (end - start) / step;
        }));
    }
}
