package org.apache.nifi.processors.iceberg.sql.function.definition;

import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.sql.expression.Casts;
import org.apache.nifi.processors.iceberg.sql.expression.ExactNumbers;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** What a function takes at one position, and the type that a value given there is converted to. */
public enum OperandKind {
    /** Anything that CAST can print, but for bytes. */
    TEXT,
    /** A string or bytes, as they are. */
    BYTES,
    /** A string or a variant, as text. */
    JSON,
    BOOLEAN,
    INTEGER,
    /** Any number, as it is. */
    NUMBER,
    DOUBLE,
    /** A date, a time or a timestamp, as it is. A string is read as a timestamp. */
    DATETIME,
    DATE,
    /** A timestamp with a zone. One without is in the SQL time zone. */
    INSTANT,
    /** The name of a {@code DatePart}, as a literal. */
    UNIT,
    LIST,
    MAP,
    /** Anything. A parameter or a NULL takes the type of the first operand that has one. */
    ANY,
    /** Anything. A parameter gets more digits than the other side has, since it need not fit that side's type. */
    TERM;

    private static final int PARAMETER_SCALE = 10;

    /** Null if the type is not taken. */
    public @Nullable RelDataType convert(RelDataType given) {
        Type type = SqlTypes.toIceberg(given);
        boolean text = SqlTypeUtil.isCharacter(given);
        boolean hasDate = text || SqlTypes.hasDate(given);
        return switch (this) {
            case TEXT, UNIT ->
                !SqlTypeUtil.isBinary(given) && Casts.exists(given, standard(given)) ? standard(given) : null;
            case JSON -> text || type.isVariantType() ? standard(given) : null;
            case BOOLEAN -> SqlTypeUtil.isBoolean(given) ? given : null;
            case BYTES -> text || SqlTypeUtil.isBinary(given) ? given : null;
            case INTEGER -> SqlTypeUtil.isExactNumeric(given) && given.getScale() == 0 ? standard(given) : null;
            case NUMBER -> SqlTypeUtil.isNumeric(given) ? given : null;
            case DOUBLE -> SqlTypeUtil.isNumeric(given) ? standard(given) : null;
            case DATETIME -> SqlTypeUtil.isDatetime(given) ? SqlTypes.toSql(type, true) : text ? standard(given) : null;
            case DATE -> hasDate ? standard(given) : null;
            case INSTANT ->
                hasDate
                        ? SqlTypes.timestamp(true, Math.max(ExactNumbers.scale(type), SqlTypes.MICROSECOND_DIGITS))
                        : null;
            case LIST -> type.isListType() ? given : null;
            case MAP -> type.isMapType() ? given : null;
            case ANY, TERM -> given;
        };
    }

    /** The type of a parameter or a NULL here, beside an operand of the given type. */
    public RelDataType standard(RelDataType beside) {
        Type type =
                switch (this) {
                    case TEXT, BYTES, JSON, UNIT -> Types.StringType.get();
                    case BOOLEAN -> Types.BooleanType.get();
                    case INTEGER -> Types.LongType.get();
                    case NUMBER -> Types.DecimalType.of(SqlTypes.DECIMAL_DIGITS, PARAMETER_SCALE);
                    case DOUBLE -> Types.DoubleType.get();
                    case DATETIME -> Types.TimestampType.withoutZone();
                    case DATE -> Types.DateType.get();
                    case INSTANT -> Types.TimestampType.withZone();
                    case LIST -> Types.ListType.ofOptional(1, Types.StringType.get());
                    case MAP -> Types.MapType.ofOptional(1, 2, Types.StringType.get(), Types.StringType.get());
                    case ANY -> null;
                    case TERM ->
                        SqlTypeUtil.isDecimal(beside)
                                ? Types.DecimalType.of(
                                        SqlTypes.DECIMAL_DIGITS, Math.max(beside.getScale(), PARAMETER_SCALE))
                                : SqlTypeUtil.isApproximateNumeric(beside)
                                        ? Types.DoubleType.get()
                                        : Types.LongType.get();
                };
        return type == null ? SqlTypes.FACTORY.createTypeWithNullability(beside, true) : SqlTypes.toSql(type, true);
    }
}
