package org.apache.nifi.processors.iceberg.sql.scan;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAmount;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.NlsString;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.nifi.processors.iceberg.filter.Junctions;
import org.apache.nifi.processors.iceberg.filter.PrunedColumn;
import org.apache.nifi.processors.iceberg.sql.plan.ColumnPath;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/**
 * A column under functions that keep its order, such as {@code CAST(ts AS DATE)}, so that comparing the term with a value
 * bounds the column. It is NULL exactly where the column is. Values are those of {@link ExactValues}.
 *
 * @param isColumn whether the term always equals the column
 */
record PrunedTerm(PrunedColumn column, BiFunction<Operation, Object, Expression> comparison, boolean isColumn) {
    private static final BigDecimal SECOND =
            BigDecimal.valueOf(Duration.ofSeconds(1).toNanos());
    /** Longer than any zone's offset, so that changes further away cannot matter. */
    private static final Duration OFFSET_REACH = Duration.ofDays(2);

    private static final BigDecimal LAST_YEAR = BigDecimal.valueOf(9999);
    private static final int MONTHS_PER_QUARTER = 3;

    static @Nullable PrunedTerm of(RexNode expression, Schema schema, ZoneId zone) {
        ColumnPath path = ColumnPath.of(expression);
        if (path != null) {
            PrunedColumn column = PrunedColumn.of(schema, path.field(schema.asStruct()));
            return column == null ? null : new PrunedTerm(column, column::compare, true);
        }
        if (!(expression instanceof RexCall call) || call.getOperands().isEmpty()) {
            return null;
        }
        RexNode operand = call.getOperands().getLast();
        PrunedTerm inner = of(operand, schema, zone);
        if (inner == null) {
            return null;
        }
        if (call.isA(SqlKind.CAST) && call.operandCount() == 1) {
            return inner.cast(operand.getType(), call.getType(), zone);
        }
        if (call.operandCount() != 2
                || !SqlTypes.hasDate(operand.getType())
                || !(call.getOperands().getFirst() instanceof RexLiteral literal
                        && literal.getValue() instanceof NlsString unit)) {
            return null;
        }
        PrunedTerm local = SqlTypes.isZoned(operand.getType()) ? inner.shifted(zone, -1) : inner;
        PrunedTerm result =
                switch (call.getOperator().getName()) {
                    case "EXTRACT" -> unit.getValue().equals("YEAR") ? local.year() : null;
                    case "DATE_TRUNC" -> local.truncated(unit.getValue());
                    default -> null;
                };
        return result != null && SqlTypes.isZoned(call.getType()) ? result.shifted(zone, 1) : result;
    }

    Expression compare(Operation operation, Object value) {
        return comparison.apply(operation, value);
    }

    Expression in(List<Object> values) {
        return isColumn
                ? column.in(values)
                : Junctions.any(values.stream()
                        .map(value -> compare(Operation.EQ, value))
                        .toList());
    }

    private @Nullable PrunedTerm cast(RelDataType from, RelDataType to, ZoneId zone) {
        if (SqlTypes.hasDate(from) && SqlTypes.hasDate(to)) {
            PrunedTerm term = SqlTypes.isZoned(from) == SqlTypes.isZoned(to)
                    ? this
                    : shifted(zone, SqlTypes.isZoned(to) ? 1 : -1);
            if (SqlTypeUtil.isDate(to)) {
                return term.truncated("DAY");
            }
            return to.getPrecision() >= from.getPrecision() ? term : term.rounded();
        }
        if (SqlTypeUtil.isExactNumeric(from) && SqlTypeUtil.isApproximateNumeric(to)) {
            return approximated();
        }
        boolean unbounded = to.getPrecision() == RelDataType.PRECISION_NOT_SPECIFIED;
        boolean keepsValue = SqlTypeUtil.equalSansNullability(SqlTypes.FACTORY, from, to)
                || (SqlTypeUtil.isExactNumeric(from)
                        && SqlTypeUtil.isExactNumeric(to)
                        && to.getScale() >= from.getScale())
                || (SqlTypeUtil.isApproximateNumeric(from) && to.getSqlTypeName() == SqlTypeName.DOUBLE)
                || (SqlTypeUtil.isCharacter(from) && SqlTypeUtil.isCharacter(to) && unbounded)
                || (SqlTypeUtil.isBinary(from) && SqlTypeUtil.isBinary(to) && unbounded);
        return keepsValue ? this : null;
    }

    private PrunedTerm derive(BiFunction<Operation, Object, Expression> derived) {
        return new PrunedTerm(column, derived, false);
    }

    private PrunedTerm approximated() {
        return derive((operation, value) -> {
            double number = (Double) value;
            if (!Float.isFinite((float) number)) {
                return column.notNull();
            }
            BigDecimal error = new BigDecimal(2.0 * Math.ulp((float) number));
            return around(operation, new BigDecimal(number).subtract(error), new BigDecimal(number).add(error));
        });
    }

    private PrunedTerm rounded() {
        return derive((operation, value) ->
                around(operation, ((BigDecimal) value).subtract(SECOND), ((BigDecimal) value).add(SECOND)));
    }

    /** @param direction 1 for a local time as an instant, and -1 for an instant as a local time */
    private PrunedTerm shifted(ZoneId zone, int direction) {
        ZoneRules rules = zone.getRules();
        if (rules.isFixedOffset() && rules.getOffset(Instant.EPOCH).equals(ZoneOffset.UTC)) {
            return this;
        }
        return derive((operation, value) -> {
            Instant middle = time((BigDecimal) value).toInstant(ZoneOffset.UTC);
            Instant from = middle.minus(OFFSET_REACH);
            SortedSet<Integer> shifts =
                    new TreeSet<>(Set.of(direction * rules.getOffset(from).getTotalSeconds()));
            for (var change = rules.nextTransition(from);
                    change != null && change.getInstant().isBefore(middle.plus(OFFSET_REACH));
                    change = rules.nextTransition(change.getInstant())) {
                shifts.add(direction * change.getOffsetAfter().getTotalSeconds());
            }
            return around(
                    operation,
                    ((BigDecimal) value).add(SECOND.multiply(BigDecimal.valueOf(shifts.first()))),
                    ((BigDecimal) value).add(SECOND.multiply(BigDecimal.valueOf(shifts.last()))));
        });
    }

    private PrunedTerm year() {
        return derive((operation, value) -> {
            if (!(value instanceof BigDecimal year)
                    || year.compareTo(BigDecimal.ONE) < 0
                    || year.compareTo(LAST_YEAR) > 0) {
                return column.notNull();
            }
            return steps(
                    operation,
                    LocalDate.ofYearDay(year.setScale(0, RoundingMode.CEILING).intValue(), 1)
                            .atStartOfDay(),
                    LocalDate.ofYearDay(year.intValue() + 1, 1).atStartOfDay());
        });
    }

    private @Nullable PrunedTerm truncated(String unit) {
        return switch (unit) {
            case "YEAR" -> truncated(time -> time.withDayOfYear(1).truncatedTo(ChronoUnit.DAYS), Period.ofYears(1));
            case "QUARTER" ->
                truncated(
                        time -> time.withDayOfMonth(1)
                                .with(time.getMonth().firstMonthOfQuarter())
                                .truncatedTo(ChronoUnit.DAYS),
                        Period.ofMonths(MONTHS_PER_QUARTER));
            case "MONTH" -> truncated(time -> time.withDayOfMonth(1).truncatedTo(ChronoUnit.DAYS), Period.ofMonths(1));
            case "WEEK" ->
                truncated(time -> time.with(DayOfWeek.MONDAY).truncatedTo(ChronoUnit.DAYS), Period.ofWeeks(1));
            case "DAY", "HOUR", "MINUTE", "SECOND" -> {
                ChronoUnit fixed = ChronoUnit.valueOf(unit + "S");
                yield truncated(time -> time.truncatedTo(fixed), fixed.getDuration());
            }
            default -> null;
        };
    }

    private PrunedTerm truncated(UnaryOperator<LocalDateTime> floor, TemporalAmount length) {
        return derive((operation, value) -> {
            LocalDateTime start = floor.apply(time((BigDecimal) value));
            LocalDateTime next = start.plus(length);
            return steps(operation, nanoseconds(start).compareTo((BigDecimal) value) == 0 ? start : next, next);
        });
    }

    /** For a function of this term that reaches the value at one time, and first exceeds it at another. */
    private Expression steps(Operation operation, LocalDateTime reaches, LocalDateTime exceeds) {
        BigDecimal from = nanoseconds(reaches);
        BigDecimal to = nanoseconds(exceeds);
        return switch (operation) {
            case LT -> compare(Operation.LT, from);
            case LT_EQ -> compare(Operation.LT, to);
            case GT -> compare(Operation.GT_EQ, to);
            case GT_EQ -> compare(Operation.GT_EQ, from);
            case EQ -> Junctions.all(List.of(compare(Operation.GT_EQ, from), compare(Operation.LT, to)));
            default -> Expressions.or(compare(Operation.LT, from), compare(Operation.GT_EQ, to));
        };
    }

    /** For a function of this term that passes the value somewhere between two bounds. */
    private Expression around(Operation operation, BigDecimal low, BigDecimal high) {
        if (low.equals(high)) {
            return compare(operation, low);
        }
        return switch (operation) {
            case LT, LT_EQ -> compare(operation, high);
            case GT, GT_EQ -> compare(operation, low);
            case EQ -> Junctions.all(List.of(compare(Operation.GT_EQ, low), compare(Operation.LT_EQ, high)));
            default -> column.notNull();
        };
    }

    /** Without the fraction of its second. */
    private static LocalDateTime time(BigDecimal nanoseconds) {
        return LocalDateTime.ofEpochSecond(
                nanoseconds.divide(SECOND, 0, RoundingMode.FLOOR).longValueExact(), 0, ZoneOffset.UTC);
    }

    private static BigDecimal nanoseconds(LocalDateTime wholeSecond) {
        return SECOND.multiply(BigDecimal.valueOf(wholeSecond.toEpochSecond(ZoneOffset.UTC)));
    }
}
