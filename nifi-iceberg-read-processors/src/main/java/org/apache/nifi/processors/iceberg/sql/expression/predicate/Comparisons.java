package org.apache.nifi.processors.iceberg.sql.expression.predicate;

import java.util.List;
import java.util.function.IntBinaryOperator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.BooleanVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.expression.Call;
import org.apache.nifi.processors.iceberg.sql.expression.Casts;
import org.apache.nifi.processors.iceberg.sql.expression.Constant;
import org.apache.nifi.processors.iceberg.sql.expression.Environment;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.expression.Ordering;
import org.apache.nifi.processors.iceberg.sql.expression.SelectionVector;
import org.apache.nifi.processors.iceberg.sql.type.CommonTypes;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;

/** Compiles comparisons. Exact numbers and timestamps are compared as they are, whatever their scales. */
public final class Comparisons {
    private static final int LESS = 1;
    private static final int EQUAL = 2;
    private static final int GREATER = 4;

    private Comparisons() {}

    public static Expression compare(SqlKind kind, Expression left, Expression right, Environment environment) {
        List<Expression> sides = aligned(left, right, environment);
        Expression first = sides.get(0);
        Expression second = sides.get(1);
        if (sides.stream().anyMatch(side -> side instanceof Constant constant && constant.isNull())) {
            return Constant.of(Logic.CONDITION, null);
        }
        if (second instanceof Constant constant) {
            return withConstant(kind, first, constant);
        }
        if (first instanceof Constant constant) {
            return withConstant(kind.reverse(), second, constant);
        }
        int outcomes = outcomes(kind);
        return ComparisonExpression.of(
                sides,
                (vectors, among, wanted) ->
                        select(vectors.get(0), vectors.get(1), among, wanted ? outcomes : ~outcomes));
    }

    /** IS NOT DISTINCT FROM. */
    public static Expression same(Call call) {
        return call.with(aligned(call.operand(0), call.operand(1), call.environment()))
                .compute((vectors, size) -> {
                    IntBinaryOperator order = Ordering.withNulls(vectors.get(0), vectors.get(1));
                    boolean[] same = SelectionVector.all(size)
                            .where(row -> order.applyAsInt(row, row) == 0)
                            .marks(size);
                    return new BooleanVector(Types.BooleanType.get(), size, null, same);
                });
    }

    /** The two sides, in types that {@link Ordering} can compare. */
    public static List<Expression> aligned(Expression left, Expression right, Environment environment) {
        if (needNoCast(left.sqlType, right.sqlType)) {
            return List.of(left, right);
        }
        RelDataType common = CommonTypes.coercingText(left.sqlType, right.sqlType);
        if (common == null || !Ordering.exists(SqlTypes.toIceberg(common))) {
            throw IcebergReadException.configuration("Cannot compare " + left.sqlType + " with " + right.sqlType);
        }
        return List.of(Casts.convert(left, common, environment), Casts.convert(right, common, environment));
    }

    public static boolean needNoCast(RelDataType left, RelDataType right) {
        return (SqlTypeUtil.isExactNumeric(left) && SqlTypeUtil.isExactNumeric(right))
                || (SqlTypes.isTimestamp(left) && left.getSqlTypeName() == right.getSqlTypeName());
    }

    private static int outcomes(SqlKind kind) {
        return switch (kind) {
            case EQUALS -> EQUAL;
            case NOT_EQUALS -> LESS | GREATER;
            case LESS_THAN -> LESS;
            case LESS_THAN_OR_EQUAL -> LESS | EQUAL;
            case GREATER_THAN -> GREATER;
            case GREATER_THAN_OR_EQUAL -> GREATER | EQUAL;
            default -> throw new IllegalArgumentException(kind + " is no comparison");
        };
    }

    private static Expression withConstant(SqlKind kind, Expression operand, Constant constant) {
        if (kind == SqlKind.NOT_EQUALS) {
            return Logic.not(withConstant(SqlKind.EQUALS, operand, constant));
        }
        int outcomes = outcomes(kind);
        boolean included = (outcomes & EQUAL) != 0;
        ValueInterval span = new ValueInterval(
                (outcomes & LESS) == 0 ? constant : null,
                included,
                (outcomes & GREATER) == 0 ? constant : null,
                included);
        return Constant.folded(new RangeExpression(operand, List.of(span)), List.of(operand));
    }

    private static SelectionVector select(Vector left, Vector right, SelectionVector among, int outcomes) {
        if (left instanceof LongVector first
                && right instanceof LongVector second
                && Ordering.haveOneScale(left, right)) {
            return select(first.values(), second.values(), among, outcomes);
        }
        IntBinaryOperator order = Ordering.between(left, right);
        return among.where(row -> (outcomes >> (Integer.signum(order.applyAsInt(row, row)) + 1) & 1) != 0);
    }

    private static SelectionVector select(long[] left, long[] right, SelectionVector among, int outcomes) {
        int[] rows = among.rows();
        int count = among.count();
        byte[] passed = among.newMask();
        for (int i = 0; i < count; i++) {
            int row = rows[i];
            passed[i] = (byte) (outcomes >> (1 - isLess(left[row], right[row]) + isLess(right[row], left[row])) & 1);
        }
        return among.where(passed);
    }

    /** 1 or 0, without a branch. */
    private static int isLess(long left, long right) {
        long difference = left - right;
        return (int) ((difference ^ ((left ^ right) & (difference ^ left))) >>> 63);
    }
}
