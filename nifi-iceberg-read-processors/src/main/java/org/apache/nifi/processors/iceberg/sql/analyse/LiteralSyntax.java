package org.apache.nifi.processors.iceberg.sql.analyse;

import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlBasicTypeNameSpec;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlUnknownLiteral;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.expression.Casts;
import org.apache.nifi.processors.iceberg.sql.expression.Constant;
import org.apache.nifi.processors.iceberg.sql.expression.Environment;
import org.apache.nifi.processors.iceberg.sql.expression.TemporalParser;
import org.apache.nifi.processors.iceberg.sql.expression.ValueErrors;
import org.apache.nifi.processors.iceberg.sql.function.math.ArithmeticOperators;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;

/** Rewrites the literals that Calcite would read in the Julian calendar or to the millisecond, and the casts. */
public final class LiteralSyntax {
    private static final Pattern SUB_MILLISECOND = Pattern.compile("(.*\\.\\d{3})(\\d+)");

    private LiteralSyntax() {}

    static SqlNode rewrite(SqlLiteral literal) {
        return switch (literal) {
            case SqlUnknownLiteral tagged -> asCast(tagged);
            case SqlIntervalLiteral interval -> withMicroseconds(interval);
            case SqlNumericLiteral number
            when number.isExact() && digits(number.getValueAs(BigDecimal.class)) > SqlTypes.DECIMAL_DIGITS ->
                throw SqlErrors.refusal(
                        literal.getParserPosition(),
                        "A decimal has at most 38 digits. A double has an exponent, as in 1.5e0");
            default -> literal.clone(literal.getParserPosition());
        };
    }

    private static int digits(BigDecimal number) {
        return Math.max(number.precision(), number.scale());
    }

    private static SqlNode asCast(SqlUnknownLiteral literal) {
        String text = literal.getValue();
        SqlParserPos position = literal.getParserPosition();
        try {
            RelDataType type =
                    switch (literal.tag) {
                        case "DATE", "TIME", "UUID" -> SqlTypes.FACTORY.createSqlType(SqlTypeName.valueOf(literal.tag));
                        case "TIMESTAMP", "DATETIME", "TIMESTAMP WITH TIME ZONE", "TIMESTAMP WITH LOCAL TIME ZONE" -> {
                            TemporalParser parsed =
                                    TemporalParser.parse(text, SqlTypes.timestamp(false, SqlTypes.NANOSECOND_DIGITS));
                            yield SqlTypes.timestamp(
                                    literal.tag.endsWith("ZONE") || parsed.zone() != null, parsed.digits());
                        }
                        default -> throw SqlErrors.refusal(position, literal.tag + " is not supported");
                    };
            if (!(Casts.convert(Constant.of(SqlTypeName.VARCHAR, text), type, Environment.UTC) instanceof Constant)) {
                throw ValueErrors.notA(text, type);
            }
            if (type.getSqlTypeName() == SqlTypeName.TIME
                    && TemporalParser.parse(text, type).digits() > type.getPrecision()) {
                throw SqlErrors.refusal(position, "A TIME has microseconds at most");
            }
            return cast(SqlLiteral.createCharString(text, position), type);
        } catch (IcebergReadException invalid) {
            throw SqlErrors.refusal(position, ValueErrors.quote(text) + " is not a valid " + literal.tag + " literal");
        }
    }

    /** The literal's milliseconds, plus so many thousandths of a millisecond. */
    private static SqlNode withMicroseconds(SqlIntervalLiteral literal) {
        SqlParserPos position = literal.getParserPosition();
        SqlIntervalLiteral.IntervalValue value = literal.getValueAs(SqlIntervalLiteral.IntervalValue.class);
        Matcher parts = SUB_MILLISECOND.matcher(value.getIntervalLiteral().strip());
        if (!parts.matches()) {
            return literal.clone(position);
        }
        if (parts.group(2).length() > 3) {
            throw SqlErrors.refusal(position, "An INTERVAL has microseconds at most. TIMESTAMPADD takes nanoseconds");
        }
        int sign = parts.group(1).startsWith("-") ? -value.getSign() : value.getSign();
        SqlNode millisecond = SqlLiteral.createInterval(
                sign, "0.001", (SqlIntervalQualifier) ArithmeticOperators.SECONDS.clone(position), position);
        return FunctionResolver.call(
                "+",
                position,
                List.of(
                        SqlLiteral.createInterval(
                                value.getSign(), parts.group(1), value.getIntervalQualifier(), position),
                        FunctionResolver.call(
                                "*",
                                position,
                                List.of(millisecond, SqlLiteral.createExactNumeric("0." + parts.group(2), position)))));
    }

    public static SqlNode cast(SqlNode value, RelDataType type) {
        return CastOperator.CAST.createCall(value.getParserPosition(), value, TypeSyntax.specOf(type));
    }

    /** Calcite gives lengths to strings freely, so no VARCHAR(n) cuts a value but the one that a query spells out. */
    static SqlNode cast(SqlCall call, List<SqlNode> operands) {
        SqlParserPos position = call.getParserPosition();
        if (operands.size() > 2) {
            throw SqlErrors.refusal(
                    position, "CAST with FORMAT is not supported. Use TO_CHAR, TO_DATE or TO_TIMESTAMP");
        }
        CastOperator operator = call.getKind() == SqlKind.CAST ? CastOperator.CAST : CastOperator.TRY_CAST;
        if (operands.get(1) instanceof SqlDataTypeSpec type
                && type.getTypeNameSpec() instanceof SqlBasicTypeNameSpec basic
                && Set.of("CHAR", "VARCHAR").contains(basic.getTypeName().getSimple())
                && basic.getPrecision() >= 0) {
            SqlNode text = operator.createCall(
                    position,
                    operands.getFirst(),
                    TypeSyntax.specOf(SqlTypes.FACTORY.createSqlType(SqlTypeName.VARCHAR)));
            return FunctionResolver.call(
                    "LEFT",
                    position,
                    List.of(text, SqlLiteral.createExactNumeric(String.valueOf(basic.getPrecision()), position)));
        }
        return operator.createCall(position, operands);
    }
}
