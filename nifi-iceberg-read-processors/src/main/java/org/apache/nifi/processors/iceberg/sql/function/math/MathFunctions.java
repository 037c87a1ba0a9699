package org.apache.nifi.processors.iceberg.sql.function.math;

import static org.apache.nifi.processors.iceberg.sql.function.definition.FunctionDefinition.function;
import static org.apache.nifi.processors.iceberg.sql.function.definition.Macro.macro;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.commons.collections4.ListUtils;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.expression.Arguments;
import org.apache.nifi.processors.iceberg.sql.expression.Call;
import org.apache.nifi.processors.iceberg.sql.expression.Constant;
import org.apache.nifi.processors.iceberg.sql.expression.ExactNumbers;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.expression.Kernel;
import org.apache.nifi.processors.iceberg.sql.expression.KernelExpression;
import org.apache.nifi.processors.iceberg.sql.expression.NumberCasts;
import org.apache.nifi.processors.iceberg.sql.expression.ValueErrors;
import org.apache.nifi.processors.iceberg.sql.expression.WideNumbers;
import org.apache.nifi.processors.iceberg.sql.function.definition.FunctionDefinition;
import org.apache.nifi.processors.iceberg.sql.function.definition.NamedFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.OperandKind;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.Signature;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;

/** Functions of numbers. */
public final class MathFunctions {
    /** Rounding at a place further out than this changes no double, or leaves nothing of it. */
    private static final int FURTHEST_PLACE = 400;

    private MathFunctions() {}

    public static List<NamedFunction> all() {
        return ListUtils.union(exactOnes(), realOnes());
    }

    private static List<NamedFunction> exactOnes() {
        return List.of(
                function("ABS")
                        .takes(OperandKind.NUMBER)
                        .as(call -> ofSign(call, Math::abs, Math::absExact, BigDecimal::abs))
                        .described("x", "The number without its sign."),
                function("SIGN", "SIGNUM")
                        .takes(OperandKind.NUMBER)
                        .returns(operands -> SqlTypeUtil.isDecimal(operands.get(0))
                                ? SqlTypes.FACTORY.createSqlType(SqlTypeName.INTEGER)
                                : operands.get(0))
                        .as(call ->
                                ofSign(call, Math::signum, Long::signum, value -> BigDecimal.valueOf(value.signum())))
                        .described("x", "-1, 0 or 1."),
                macro("PMOD(x, y)", "MOD(MOD(:x, :y) + :y, :y)", "The remainder with the sign of `y`."),
                macro(
                        "TRY_DIVIDE SAFE_DIVIDE(x, y)",
                        "$NOT_INTEGER(:x, :y) / NULLIF(:y, 0)",
                        "The quotient with its fraction, or NULL if `y` is 0."),
                macro("DIV0(x, y)", "IF(:y = 0, 0, TRY_DIVIDE(:x, :y))", "The same, but 0 if `y` is 0."),
                macro("DIV0NULL(x, y)", "DIV0(:x, ZEROIFNULL(:y))", "The same, also if `y` is NULL."),
                macro("SQUARE(x)", "POWER(:x, 2)", "The square."),
                macro(
                        "WIDTH_BUCKET(x, low, high, count)",
                        "CAST(CASE WHEN :x IS NOT NULL THEN LEAST(GREATEST(FLOOR(TRY_DIVIDE((:x - :low) * :count, :high - :low)) + 1, 0), :count + 1) END AS BIGINT)",
                        "Which of so many equal ranges holds `x`: 0 before them, and `count + 1` after."),
                rounding(
                                function("ROUND").takes(OperandKind.NUMBER).optionally(OperandKind.INTEGER),
                                RoundingMode.HALF_UP)
                        .described("x [, places]", "Rounds half away from zero. Places may be negative."),
                rounding(
                                function("BROUND", "ROUND_EVEN")
                                        .takes(OperandKind.NUMBER)
                                        .optionally(OperandKind.INTEGER),
                                RoundingMode.HALF_EVEN)
                        .described("x [, places]", "Rounds half to the even neighbour."),
                rounding(
                                function("TRUNCATE", "TRUNC")
                                        .takes(OperandKind.NUMBER)
                                        .optionally(OperandKind.INTEGER),
                                RoundingMode.DOWN)
                        .described("x [, places]", "Rounds towards zero."),
                rounding(function("FLOOR").takes(OperandKind.NUMBER), RoundingMode.FLOOR)
                        .described("x", "Rounds down."),
                rounding(function("CEIL", "CEILING").takes(OperandKind.NUMBER), RoundingMode.CEILING)
                        .described("x", "Rounds up."));
    }

    private static List<NamedFunction> realOnes() {
        return List.of(
                unary("SQRT", Math::sqrt)
                        .described(
                                "x",
                                "The square root. Like all that follow it is a double, and a result that is not finite is an error."),
                unary("CBRT", Math::cbrt).described("x", "The cube root."),
                unary("EXP", Math::exp).described("x", "e to the power of `x`."),
                unary("LN", Math::log).described("x", "The natural logarithm."),
                unary("LOG10", Math::log10).described("x", "The logarithm to the base 10."),
                unary("LOG2", value -> logarithm(2, value)).described("x", "The logarithm to the base 2."),
                unary("SIN", Math::sin).described("x", "The sine, in radians."),
                unary("COS", Math::cos).described("x", "The cosine."),
                unary("TAN", Math::tan).described("x", "The tangent."),
                unary("ASIN", Math::asin).described("x", "The arc sine."),
                unary("ACOS", Math::acos).described("x", "The arc cosine."),
                unary("ATAN", Math::atan).described("x", "The arc tangent."),
                unary("DEGREES", Math::toDegrees).described("x", "Radians in degrees."),
                unary("RADIANS", Math::toRadians).described("x", "Degrees in radians."),
                real(
                                function("POWER", "POW").takes(OperandKind.DOUBLE, OperandKind.DOUBLE),
                                row -> Math.pow(row.real(0), row.real(1)))
                        .described("x, y", "`x` to the power of `y`."),
                real(
                                function("LOG").takes(OperandKind.DOUBLE, OperandKind.DOUBLE),
                                row -> logarithm(row.real(0), row.real(1)))
                        .described(
                                "base, x", "The logarithm. The base is needed, since engines disagree on its default."),
                real(
                                function("ATAN2").takes(OperandKind.DOUBLE, OperandKind.DOUBLE),
                                row -> Math.atan2(row.real(0), row.real(1)))
                        .described("y, x", "The angle of the point."),
                real(function("PI"), row -> Math.PI).described("", "3.14159…"),
                macro("E()", "EXP(1)", "2.71828…"),
                function("RAND", "RANDOM")
                        .returns(SqlTypeName.DOUBLE)
                        .random()
                        .as(call -> KernelExpression.unfolded(
                                call,
                                Kernel.ofDoubles(
                                        call.type(),
                                        row -> ThreadLocalRandom.current().nextDouble())))
                        .described("", "A random number from 0 up to 1."),
                function("$DRAW")
                        .takes(OperandKind.INTEGER, OperandKind.TEXT, OperandKind.INTEGER)
                        .returns(SqlTypeName.DOUBLE)
                        .as(call -> call.compute(Kernel.ofDoubles(call.type(), MathFunctions::draw))),
                function("ISNAN", "IS_NAN")
                        .takes(OperandKind.DOUBLE)
                        .returns(SqlTypeName.BOOLEAN)
                        .byRow(row -> Double.isNaN(row.real(0)))
                        .described("x", "Whether it is NaN."),
                function("ISFINITE", "IS_FINITE")
                        .takes(OperandKind.DOUBLE)
                        .returns(SqlTypeName.BOOLEAN)
                        .byRow(row -> Double.isFinite(row.real(0)))
                        .described("x", "Whether it is neither NaN nor infinite."),
                macro("ISINF IS_INFINITE(x)", "NOT (ISFINITE(:x) OR ISNAN(:x))", "Whether it is infinite."),
                bitwise((left, right) -> left & right, "BITAND", "BITWISE_AND")
                        .described("a, b", "The bits that both have, as a long. `a & b` is the same."),
                bitwise((left, right) -> left | right, "BITOR", "BITWISE_OR")
                        .described("a, b", "The bits that either has."),
                bitwise((left, right) -> left ^ right, "BITXOR", "BITWISE_XOR")
                        .described("a, b", "The bits that only one has."),
                bitwise((bits, count) -> bits << count, "SHIFTLEFT", "BITWISE_LEFT_SHIFT")
                        .described("a, n", "The 64 bits, moved left."),
                bitwise((bits, count) -> bits >> count, "SHIFTRIGHT")
                        .described("a, n", "The same to the right, keeping the sign."),
                bitwise(
                                (left, right) -> BigInteger.valueOf(left)
                                        .gcd(BigInteger.valueOf(right))
                                        .longValueExact(),
                                "GCD")
                        .described("a, b", "The greatest common divisor."),
                macro(
                        "LCM(a, b)",
                        "IF(:a = 0 AND :b = 0, 0, ABS(:a / GCD(:a, :b) * :b))",
                        "The least common multiple."));
    }

    public static Expression negate(Call call) {
        return ofSign(
                new Call("negation", call.sqlType(), call.operands(), call.environment()),
                value -> -value,
                Math::negateExact,
                BigDecimal::negate);
    }

    private static Expression ofSign(
            Call call, DoubleUnaryOperator onDouble, LongUnaryOperator onLong, UnaryOperator<BigDecimal> onDecimal) {
        return call.compute(
                SqlTypeUtil.isApproximateNumeric(call.sqlType())
                        ? Kernel.ofDoubles(call.type(), row -> onDouble.applyAsDouble(row.real(0)))
                        : ExactNumbers.onEachLongFirst(
                                call.sqlType(), onLong, exactly(call, row -> onDecimal.apply(row.decimal(0)))));
    }

    private static Kernel exactly(Call call, Function<Arguments, BigDecimal> function) {
        return Kernel.ofRows(
                call.name(), call.type(), row -> ExactNumbers.fit(function.apply(row), call.sqlType(), call.name()));
    }

    private static ScalarFunction rounding(FunctionDefinition definition, RoundingMode mode) {
        return definition
                .returns(MathFunctions::roundedType)
                .as(call -> call.compute(
                        SqlTypeUtil.isApproximateNumeric(call.sqlType())
                                ? Kernel.ofDoubles(call.type(), row -> roundApproximate(call, row, mode))
                                : roundExact(call, mode)));
    }

    private static Kernel roundExact(Call call, RoundingMode mode) {
        Kernel exact = exactly(call, row -> round(row.decimal(0), row, mode));
        Object places = call.operands().size() == 1
                ? Long.valueOf(0)
                : call.operand(1) instanceof Constant constant
                        ? constant.value().get(0)
                        : null;
        int scale = call.sqlType().getScale();
        if (!(places instanceof Long kept)
                || mode == RoundingMode.HALF_EVEN
                || kept > scale
                || kept < -ExactNumbers.LONG_DIGITS) {
            return exact;
        }
        int dropped = call.operandType(0).getScale() - kept.intValue();
        int zeros = scale - kept.intValue();
        if (dropped > ExactNumbers.LONG_DIGITS) {
            return exact;
        }
        long divisor = ExactNumbers.powerOfTen(dropped);
        long factor = ExactNumbers.powerOfTen(zeros);
        LongUnaryOperator divided =
                switch (mode) {
                    case FLOOR -> value -> Math.floorDiv(value, divisor);
                    case CEILING -> value -> Math.ceilDiv(value, divisor);
                    case DOWN -> value -> value / divisor;
                    default -> value -> ExactNumbers.divideHalfUp(value, divisor);
                };
        return ExactNumbers.onEachLongFirst(
                call.sqlType(),
                value -> Math.multiplyExact(divided.applyAsLong(value), factor),
                mode == RoundingMode.HALF_UP
                        ? WideNumbers.first(
                                call.sqlType(),
                                (value, unused) -> value.divideHalfUp(divisor).multiply(factor),
                                exact)
                        : exact);
    }

    /** A decimal drops the places that a literal says it will not need. */
    private static RelDataType roundedType(Signature operands) {
        RelDataType type = operands.get(0);
        if (!SqlTypeUtil.isDecimal(type)) {
            return type;
        }
        BigDecimal places = operands.types().size() == 1 ? BigDecimal.ZERO : operands.literalNumber(1);
        int scale = places == null
                ? type.getScale()
                : places.max(BigDecimal.ZERO)
                        .min(BigDecimal.valueOf(type.getScale()))
                        .intValue();
        return SqlTypes.decimal(type.getPrecision() - type.getScale() + 1 + scale, scale);
    }

    private static BigDecimal round(BigDecimal value, Arguments row, RoundingMode mode) {
        int places = row.has(1) ? Math.clamp(row.integer(1), -FURTHEST_PLACE, FURTHEST_PLACE) : 0;
        return places >= value.scale() ? value : value.setScale(places, mode);
    }

    /** Rounds the number as it prints, so that 2.675 goes to 2.68. */
    private static double roundApproximate(Call call, Arguments row, RoundingMode mode) {
        double value = row.real(0);
        if (!Double.isFinite(value)) {
            return value;
        }
        if (!row.has(1)) {
            double whole = value < 0 ? Math.ceil(value) : Math.floor(value);
            return switch (mode) {
                case FLOOR -> Math.floor(value);
                case CEILING -> Math.ceil(value);
                case DOWN -> whole;
                case HALF_EVEN -> Math.rint(value);
                default -> Math.abs(value - whole) < 0.5 ? whole : whole + Math.signum(value);
            };
        }
        long places = row.integer(1);
        if (mode == RoundingMode.HALF_UP
                && call.sqlType().getSqlTypeName() == SqlTypeName.DOUBLE
                && places >= 0
                && places <= ExactNumbers.LONG_DIGITS) {
            double unscaled = NumberCasts.roundedPlainly(value, (int) places);
            if (!Double.isNaN(unscaled)) {
                // Adding zero turns -0.0 into the 0.0 that a decimal gives.
                return unscaled / ExactNumbers.powerOfTen((int) places) + 0.0;
            }
        }
        BigDecimal rounded = round(NumberCasts.asWritten(row), row, mode);
        double result =
                call.sqlType().getSqlTypeName() == SqlTypeName.REAL ? rounded.floatValue() : rounded.doubleValue();
        if (Double.isInfinite(result)) {
            throw ValueErrors.overflow(call.name(), rounded, call.sqlType());
        }
        return result;
    }

    /** Exact for a whole power of the base, where the quotient of two logarithms may be a little off. */
    private static double logarithm(double base, double value) {
        double quotient = base > 0 ? Math.log(value) / Math.log(base) : Double.NaN;
        return Math.pow(base, Math.rint(quotient)) == value ? Math.rint(quotient) : quotient;
    }

    private static ScalarFunction unary(String name, DoubleUnaryOperator function) {
        return real(function(name).takes(OperandKind.DOUBLE), row -> function.applyAsDouble(row.real(0)));
    }

    private static ScalarFunction real(FunctionDefinition definition, ToDoubleFunction<Arguments> function) {
        return definition
                .returns(SqlTypeName.DOUBLE)
                .as(call -> call.compute(Kernel.ofDoubles(call.type(), row -> {
                    double result = function.applyAsDouble(row);
                    checkFinite(call.name(), result, row);
                    return result;
                })));
    }

    /** NaN and the infinities may come in and pass through, but do not arise. */
    public static void checkFinite(String name, double result, Arguments row) {
        if (!Double.isFinite(result) && IntStream.range(0, row.count()).allMatch(i -> Double.isFinite(row.real(i)))) {
            String arguments = IntStream.range(0, row.count())
                    .mapToObj(i -> String.valueOf(row.real(i)))
                    .collect(Collectors.joining(", "));
            throw IcebergReadException.data(name + "(" + arguments + ") has no finite value");
        }
    }

    /** The same number for the same seed, file and position. */
    private static double draw(Arguments row) {
        return new SplittableRandom(MurmurHash3.hash128x64(row.bytes(1))[0] + 31 * row.integer(0)
                        ^ row.integer(2) * Integer.MAX_VALUE)
                .nextDouble();
    }

    private static ScalarFunction bitwise(LongBinaryOperator function, String... names) {
        return function(names)
                .takes(OperandKind.INTEGER, OperandKind.INTEGER)
                .as(call -> call.compute(
                        Kernel.ofLongs(call.type(), row -> function.applyAsLong(row.integer(0), row.integer(1)))));
    }
}
