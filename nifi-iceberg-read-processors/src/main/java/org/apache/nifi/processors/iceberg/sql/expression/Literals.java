package org.apache.nifi.processors.iceberg.sql.expression;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZonedDateTime;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.DateString;
import org.apache.calcite.util.NlsString;
import org.apache.calcite.util.TimeString;
import org.apache.calcite.util.TimestampString;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** Calcite's literals as constants, and back. */
final class Literals {
    private static final int LONGEST_FOLDED_BYTES = 1 << 16;
    private static final int LAST_YEAR = 9999;
    private static final int MILLISECOND_DIGITS = 3;

    private Literals() {}

    static Constant of(RexLiteral literal) {
        Object value = literal.getValueAs(Comparable.class);
        return value == null ? Constant.of(literal.getType(), null) : of(value, literal.getType());
    }

    /** A number that has more digits than the type keeps them. */
    static Constant of(Object value, RelDataType type) {
        return switch (value) {
            case BigDecimal millis
            when type.getFamily() == SqlTypeFamily.INTERVAL_DAY_TIME ->
                Constant.of(type, ExactNumbers.fit(millis.movePointRight(MILLISECOND_DIGITS), type, "INTERVAL"));
            case BigDecimal number
            when SqlTypeUtil.isExactNumeric(type) && !SqlTypeUtil.canBeRepresentedExactly(number, type) ->
                ofNumber(number);
            case NlsString text -> Constant.of(type, text.getValue());
            case ByteString bytes -> Constant.of(type, bytes.getBytes());
            case DateString date -> Constant.of(type, LocalDate.parse(date.toString()));
            case TimeString time -> Constant.of(type, LocalTime.parse(time.toString()));
            case TimestampString timestamp -> {
                TemporalText text = TemporalText.parse(timestamp.toString(), type);
                // The points of one search share a type, which may reach fewer years than some of them need.
                boolean inRange = type.getPrecision() <= SqlTypes.MICROSECOND_DIGITS
                        || Math.abs(text.local().getYear() - 1970) < 290;
                yield Constant.of(
                        inRange ? type : SqlTypes.timestamp(SqlTypes.isZoned(type), text.digits()), text.local());
            }
            default -> Constant.of(type, value);
        };
    }

    static Constant ofNumber(BigDecimal number) {
        BigDecimal shortest = number.stripTrailingZeros();
        RelDataType type = ExactNumbers.typeOf(shortest);
        if (shortest.scale() > SqlTypes.DECIMAL_DIGITS) {
            throw ValueErrors.overflow("a number", number, type);
        }
        return Constant.of(type, ExactNumbers.fit(shortest, type, "a number"));
    }

    /**
     * Null for a value that Calcite cannot hold, or would compare otherwise than rows are compared: a UUID, NaN, -0.0,
     * an interval, a year past 9999, anything nested.
     */
    static @Nullable RexNode toRex(Constant constant, RelDataType nullableType, RexBuilder builder) {
        Object value = constant.value().get(0);
        if (value == null) {
            return builder.makeNullLiteral(nullableType);
        }
        if (constant.value().bytes() > LONGEST_FOLDED_BYTES) {
            return null;
        }
        RelDataType type = builder.getTypeFactory().createTypeWithNullability(nullableType, false);
        return switch (type.getSqlTypeName()) {
            case BOOLEAN -> builder.makeLiteral((Boolean) value);
            case TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL ->
                builder.makeExactLiteral(ExactNumbers.read(constant.value(), 0), type);
            case REAL, DOUBLE -> {
                Double number = ((Number) value).doubleValue();
                yield Double.isFinite(number) && !number.equals(-0.0) ? builder.makeApproxLiteral(number, type) : null;
            }
            case VARCHAR -> builder.makeCast(type, builder.makeLiteral((String) value));
            case BINARY, VARBINARY ->
                builder.makeCast(
                        type, builder.makeBinaryLiteral(new ByteString(((BytesVector) constant.value()).copy(0))));
            case DATE, TIME, TIMESTAMP -> toTemporalRex(((Number) value).longValue(), type, builder);
            default -> null;
        };
    }

    private static @Nullable RexNode toTemporalRex(long value, RelDataType type, RexBuilder builder) {
        ZonedDateTime point = new Timeline(type, Environment.UTC).read(value);
        if (point.getYear() < 1 || point.getYear() > LAST_YEAR) {
            return null;
        }
        return switch (type.getSqlTypeName()) {
            case DATE ->
                builder.makeDateLiteral(new DateString(point.getYear(), point.getMonthValue(), point.getDayOfMonth()));
            case TIME ->
                builder.makeTimeLiteral(
                        new TimeString(point.getHour(), point.getMinute(), point.getSecond())
                                .withNanos(point.getNano()),
                        type.getPrecision());
            default ->
                builder.makeTimestampLiteral(
                        new TimestampString(
                                        point.getYear(),
                                        point.getMonthValue(),
                                        point.getDayOfMonth(),
                                        point.getHour(),
                                        point.getMinute(),
                                        point.getSecond())
                                .withNanos(point.getNano()),
                        type.getPrecision());
        };
    }
}
