package org.apache.nifi.processors.iceberg.sql.compile;

import java.nio.charset.StandardCharsets;
import java.sql.JDBCType;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.context.QueryParameter;
import org.apache.nifi.processors.iceberg.sql.expression.Casts;
import org.apache.nifi.processors.iceberg.sql.expression.Constant;
import org.apache.nifi.processors.iceberg.sql.expression.Environment;
import org.apache.nifi.processors.iceberg.sql.expression.TemporalParser;
import org.apache.nifi.processors.iceberg.sql.expression.TextCasts;
import org.apache.nifi.processors.iceberg.sql.expression.ValueErrors;
import org.apache.nifi.processors.iceberg.sql.expression.ZonedValues;
import org.apache.nifi.processors.iceberg.sql.expression.predicate.Comparisons;
import org.apache.nifi.processors.iceberg.sql.function.time.TimePatterns;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** Binds the text of parameters as ExecuteSQL does, but in the SQL time zone and without losing a digit. */
public final class Parameters {
    private static final Pattern EPOCH_MILLIS = Pattern.compile("-?\\d{1,19}");

    private final List<QueryParameter> values;
    private final Environment environment;

    public Parameters(List<QueryParameter> values, Environment environment) {
        this.values = values;
        this.environment = environment;
    }

    /** In the type that the query expects, which must be able to hold it. */
    public Constant exactly(RexDynamicParam parameter) {
        Constant given = asGiven(parameter);
        if (Casts.convert(given, parameter.getType(), environment) instanceof Constant converted
                && (given.isNull() || given.type.equals(converted.type) || isSame(given, converted))) {
            return converted;
        }
        throw IcebergReadException.configuration(nameOf(parameter) + " does not fit " + parameter.getType()
                + ", the type that the query gives it, without loss. Write CAST(? AS ...) with a type that holds it");
    }

    private boolean isSame(Constant given, Constant converted) {
        return Comparisons.compare(SqlKind.EQUALS, given, converted, environment) instanceof Constant same
                && Boolean.TRUE.equals(same.value().get(0));
    }

    /** In a type of the kind that the query expects, with as many digits as the value has. */
    Constant asGiven(RexDynamicParam parameter) {
        if (parameter.getIndex() >= values.size()) {
            throw IcebergReadException.configuration(nameOf(parameter) + " has no value");
        }
        QueryParameter value = values.get(parameter.getIndex());
        String text = value.text();
        try {
            return text == null
                    ? Constant.of(parameter.getType(), null)
                    : read(text, Objects.requireNonNullElse(value.format(), ""), value.jdbcType(), parameter.getType());
        } catch (IcebergReadException | DateTimeException | IllegalArgumentException | ArithmeticException failure) {
            throw new IcebergReadException(
                    ErrorKind.CONFIGURATION, nameOf(parameter) + " is not valid: " + failure.getMessage(), failure);
        }
    }

    private String nameOf(RexDynamicParam parameter) {
        int list = parameter.getIndex() < values.size()
                ? values.get(parameter.getIndex()).listNumber()
                : 0;
        return "Parameter " + (list > 0 ? list : parameter.getIndex() + 1);
    }

    private Constant read(String text, String format, @Nullable Integer jdbcType, RelDataType expected) {
        RelDataType declared = jdbcType == null ? expected : declaredType(JDBCType.valueOf(jdbcType), expected);
        Constant given = parse(text, format, declared);
        if (SqlTypeUtil.isNumeric(declared) && SqlTypeUtil.isNumeric(expected)) {
            // The text says what the number is, and not the double that is nearest to it.
            return parse(text, format, expected);
        }
        if (SqlTypeUtil.isDatetime(declared) && SqlTypeUtil.isDatetime(expected) && Casts.exists(declared, expected)) {
            return given;
        }
        if (Casts.convert(given, expected, environment) instanceof Constant converted) {
            return declared.getFamily() == expected.getFamily() ? given : converted;
        }
        throw ValueErrors.notA(text, expected);
    }

    /** Text, and what JDBC has no type for, is read as whatever the query expects. */
    private static RelDataType declaredType(JDBCType type, RelDataType expected) {
        SqlTypeName name =
                switch (type) {
                    case BIT, BOOLEAN -> SqlTypeName.BOOLEAN;
                    case TINYINT, SMALLINT, INTEGER, BIGINT -> SqlTypeName.BIGINT;
                    case REAL, FLOAT, DOUBLE -> SqlTypeName.DOUBLE;
                    case DECIMAL, NUMERIC -> SqlTypeName.DECIMAL;
                    case DATE -> SqlTypeName.DATE;
                    case TIME -> SqlTypeName.TIME;
                    case TIMESTAMP, TIMESTAMP_WITH_TIMEZONE ->
                        SqlTypes.isZoned(expected) ? expected.getSqlTypeName() : SqlTypeName.TIMESTAMP;
                    case BINARY, VARBINARY, LONGVARBINARY, BLOB -> SqlTypeName.VARBINARY;
                    default -> null;
                };
        return name == null ? expected : SqlTypes.FACTORY.createSqlType(name);
    }

    private Constant parse(String text, String format, RelDataType type) {
        if (SqlTypeUtil.isExactNumeric(type)) {
            return Literals.ofNumber(TextCasts.toNumber(text, type));
        }
        if (SqlTypeUtil.isDatetime(type)) {
            return parseTemporal(text, format, type);
        }
        if (SqlTypeUtil.isBinary(type)) {
            return Constant.of(SqlTypeName.VARBINARY, decode(text, format));
        }
        Function<String, Object> parser = TextCasts.parser(type, environment);
        if (parser == null) {
            throw IcebergReadException.configuration("a parameter cannot be of the type " + type);
        }
        return Constant.of(type, parser.apply(text));
    }

    private Constant parseTemporal(String text, String format, RelDataType type) {
        TemporalParser parsed;
        boolean millis = format.isEmpty() && EPOCH_MILLIS.matcher(text).matches();
        if (millis) {
            parsed = new TemporalParser(
                    LocalDateTime.ofInstant(Instant.ofEpochMilli(Long.parseLong(text)), ZoneOffset.UTC),
                    ZoneOffset.UTC);
        } else {
            parsed = format.isEmpty()
                    ? TemporalParser.parse(text, type)
                    : TimePatterns.parse(text, TimePatterns.named(format));
        }
        boolean timeOfDay = !millis && !parsed.local().toLocalTime().equals(LocalTime.MIDNIGHT);
        RelDataType held = type;
        if (type.getSqlTypeName() == SqlTypeName.TIME) {
            if (parsed.digits() > SqlTypes.MICROSECOND_DIGITS) {
                throw ValueErrors.notA(text, "a time, which has microseconds at most");
            }
            held = SqlTypes.FACTORY.createSqlType(SqlTypeName.TIME);
        } else if (SqlTypes.isTimestamp(type) || timeOfDay) {
            held = SqlTypes.timestamp(SqlTypes.isZoned(type), parsed.digits());
        }
        return Constant.of(held, parsed.toValue(held, new ZonedValues(held, environment), environment));
    }

    private static byte[] decode(String text, String format) {
        return switch (format) {
            case "", "ascii" -> {
                if (!StandardCharsets.US_ASCII.newEncoder().canEncode(text)) {
                    throw ValueErrors.notA(text, "ASCII");
                }
                yield text.getBytes(StandardCharsets.US_ASCII);
            }
            case "hex" -> HexFormat.of().parseHex(text);
            case "base64" -> Base64.getDecoder().decode(text);
            default ->
                throw IcebergReadException.configuration(
                        "the format of bytes is ascii, hex or base64, and not " + ValueErrors.quote(format));
        };
    }
}
