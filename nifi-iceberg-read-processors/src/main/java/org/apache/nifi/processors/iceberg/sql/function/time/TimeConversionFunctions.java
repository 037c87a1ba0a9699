package org.apache.nifi.processors.iceberg.sql.function.time;

import static org.apache.nifi.processors.iceberg.sql.function.definition.FunctionDefinition.function;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.nifi.processors.iceberg.sql.expression.Arguments;
import org.apache.nifi.processors.iceberg.sql.expression.Call;
import org.apache.nifi.processors.iceberg.sql.expression.ExactNumbers;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.expression.Kernel;
import org.apache.nifi.processors.iceberg.sql.expression.ValueErrors;
import org.apache.nifi.processors.iceberg.sql.expression.ZonedValues;
import org.apache.nifi.processors.iceberg.sql.function.definition.OperandKind;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;

/** Dates and times to and from text, counts since 1970, and other zones. */
public final class TimeConversionFunctions {
    private static final SqlTypeName INSTANT = SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE;

    private TimeConversionFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                formatting(TimePatterns::java, "DATE_FORMAT", "FORMAT_DATETIME"),
                formatting(TimePatterns::percent, "STRFTIME"),
                formatting(pattern -> TimePatterns.either(pattern, false), "TO_CHAR"),
                naming("DAYNAME", "EEEE"),
                naming("MONTHNAME", "MMMM"),
                parsing("TO_DATE", SqlTypeName.DATE, pattern -> TimePatterns.either(pattern, true)),
                parsing("TO_TIMESTAMP", SqlTypeName.TIMESTAMP, pattern -> TimePatterns.either(pattern, true)),
                parsing("STRPTIME", SqlTypeName.TIMESTAMP, TimePatterns::percent),
                sinceEpoch(0, "UNIX_TIMESTAMP", "UNIX_SECONDS"),
                sinceEpoch(3, "UNIX_MILLIS"),
                sinceEpoch(6, "UNIX_MICROS"),
                afterEpoch(0, "FROM_UNIXTIME", "TIMESTAMP_SECONDS"),
                afterEpoch(3, "TIMESTAMP_MILLIS"),
                afterEpoch(6, "TIMESTAMP_MICROS"),
                function("TIMEZONE")
                        .takes(OperandKind.TEXT, OperandKind.DATETIME)
                        .returns(operands -> SqlTypes.isTimestamp(operands.get(1))
                                ? SqlTypes.timestamp(
                                        !SqlTypes.isZoned(operands.get(1)),
                                        operands.get(1).getPrecision())
                                : null)
                        .as(TimeConversionFunctions::atZone));
    }

    private static ScalarFunction formatting(Function<String, DateTimeFormatter> dialect, String... names) {
        return function(names)
                .takes(OperandKind.DATETIME, OperandKind.TEXT)
                .returns(SqlTypeName.VARCHAR)
                .as(call -> {
                    Function<Arguments, DateTimeFormatter> format = call.parsed(1, dialect);
                    ZonedValues timeline = new ZonedValues(call.operandType(0), call.environment());
                    boolean zoned = SqlTypes.isZoned(call.operandType(0));
                    return call.rows(row -> {
                        ZonedDateTime point = timeline.read(row.integer(0));
                        return format.apply(row).format(zoned ? point : point.toLocalDateTime());
                    });
                });
    }

    private static ScalarFunction naming(String name, String pattern) {
        DateTimeFormatter format = TimePatterns.java(pattern);
        return function(name)
                .takes(OperandKind.DATE)
                .returns(SqlTypeName.VARCHAR)
                .byRow(row -> format.format(LocalDate.ofEpochDay(row.integer(0))));
    }

    private static ScalarFunction parsing(String name, SqlTypeName type, Function<String, DateTimeFormatter> dialect) {
        return function(name)
                .takes(OperandKind.TEXT)
                .optionally(OperandKind.TEXT)
                .returns(type)
                .as(call -> {
                    if (call.operands().size() == 1) {
                        return call.convert(0, call.sqlType());
                    }
                    Function<Arguments, DateTimeFormatter> format = call.parsed(1, dialect);
                    ZonedValues timeline = new ZonedValues(call.sqlType(), call.environment());
                    return call.rows(row -> TimePatterns.parse(row.text(0), format.apply(row))
                            .toValue(call.sqlType(), timeline, call.environment()));
                });
    }

    private static ScalarFunction sinceEpoch(int digits, String... names) {
        return function(names)
                .takes(OperandKind.INSTANT)
                .returns(SqlTypeName.BIGINT)
                .as(call -> {
                    long divisor = ExactNumbers.powerOfTen(call.operandType(0).getPrecision() - digits);
                    return call.compute(Kernel.ofLong(call.type(), value -> Math.floorDiv(value, divisor)));
                });
    }

    private static ScalarFunction afterEpoch(int digits, String... names) {
        int fractionDigits = SqlTypes.MICROSECOND_DIGITS - digits;
        return function(names).takes(OperandKind.NUMBER).returns(INSTANT).as(call -> {
            Call exact = call.converted(SqlTypes.decimal(SqlTypes.DECIMAL_DIGITS, fractionDigits));
            return exact.compute(Kernel.ofLongs(
                    call.type(), row -> row.decimal(0).unscaledValue().longValueExact()));
        });
    }

    /** An instant becomes the local time in the zone, and a local time the instant that it is there. */
    private static Expression atZone(Call call) {
        Function<Arguments, ZoneId> zone = call.parsed(0, name -> {
            try {
                return ZoneId.of(name);
            } catch (DateTimeException unknown) {
                throw ValueErrors.notA(name, "a time zone");
            }
        });
        ZonedValues timeline =
                new ZonedValues(SqlTypes.timestamp(false, call.sqlType().getPrecision()), call.environment());
        boolean toInstant = SqlTypes.isZoned(call.sqlType());
        return call.rows(row -> {
            ZonedDateTime point = timeline.read(row.integer(1));
            return toInstant
                    ? timeline.write(point.toLocalDateTime().atZone(zone.apply(row)))
                    : timeline.write(point.withZoneSameInstant(zone.apply(row)).toLocalDateTime());
        });
    }
}
