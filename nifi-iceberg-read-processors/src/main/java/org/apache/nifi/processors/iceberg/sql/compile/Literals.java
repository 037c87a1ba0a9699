package org.apache.nifi.processors.iceberg.sql.compile;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalTime;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.DateString;
import org.apache.calcite.util.NlsString;
import org.apache.calcite.util.TimeString;
import org.apache.calcite.util.TimestampString;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.expression.Constant;
import org.apache.nifi.processors.iceberg.sql.expression.ExactNumbers;
import org.apache.nifi.processors.iceberg.sql.expression.TemporalParser;
import org.apache.nifi.processors.iceberg.sql.expression.ValueErrors;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;

/** Calcite's literals as constants. */
final class Literals {
    private static final int MICROS_PER_MILLI_DIGITS = 3;

    private Literals() {}

    static Constant of(RexLiteral literal) {
        RelDataType type = literal.getType();
        Object value = literal.getValueAs(Comparable.class);
        return Constant.of(
                type,
                switch (value) {
                    case null -> null;
                    case BigDecimal millis
                    when type.getFamily() == SqlTypeFamily.INTERVAL_DAY_TIME ->
                        ExactNumbers.fit(millis.movePointRight(MICROS_PER_MILLI_DIGITS), type, "INTERVAL");
                    case BigDecimal number
                    when SqlTypeUtil.isExactNumeric(type) -> ExactNumbers.fit(number, type, "a literal");
                    case NlsString text -> text.getValue();
                    case ByteString bytes -> bytes.getBytes();
                    case DateString date -> LocalDate.parse(date.toString());
                    case TimeString time -> LocalTime.parse(time.toString());
                    case TimestampString timestamp ->
                        TemporalParser.parse(timestamp.toString(), type).local();
                    default -> value;
                });
    }

    /** In a type of just the digits that it has. */
    static Constant ofNumber(BigDecimal number) {
        BigDecimal shortest = number.stripTrailingZeros();
        int scale = Math.max(0, shortest.scale());
        int precision = Math.max(shortest.precision() - shortest.scale(), 0) + scale;
        if (precision > SqlTypes.DECIMAL_DIGITS) {
            throw IcebergReadException.data(
                    "The number " + ValueErrors.quote(number.toString()) + " has more than 38 digits");
        }
        return Constant.of(SqlTypes.decimal(precision, scale), shortest);
    }
}
