package org.apache.nifi.processors.iceberg.sql.expression;

import java.util.List;
import java.util.Objects;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.nifi.processors.iceberg.batch.BooleanVector;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** One value for every row. It is spread out once, and all batches share those arrays. */
public final class Constant extends Expression {
    private final Vector value;
    private volatile Vector spread;

    /** Takes the first row of the vector. */
    Constant(RelDataType sqlType, Vector vector) {
        super(sqlType);
        VectorBuilder builder = VectorBuilder.of(type, 1);
        builder.append(vector, 0);
        value = builder.build();
        spread = repeat(1);
    }

    public static Constant of(RelDataType sqlType, @Nullable Object value) {
        return new Constant(sqlType, Vector.constant(SqlTypes.toIceberg(sqlType), value, 1));
    }

    public static Constant of(SqlTypeName name, @Nullable Object value) {
        return of(SqlTypes.FACTORY.createSqlType(name), value);
    }

    /**
     * The node's value if its operands are constant. One that fails stays as it is, since no row may ever reach it.
     */
    public static Expression folded(Expression node, List<Expression> operands) {
        if (!operands.stream().allMatch(Constant.class::isInstance)) {
            return node;
        }
        try {
            return new Constant(node.sqlType, EvaluationRows.single().get(node));
        } catch (IcebergReadException failure) {
            ValueErrors.rethrowOthers(failure);
            return node;
        }
    }

    /** A vector of one row. */
    public Vector value() {
        return value;
    }

    public boolean isNull() {
        return value.isNull(0);
    }

    @Override
    public Vector compute(EvaluationRows frame) {
        return times(frame.size());
    }

    Vector times(int size) {
        Vector longest = spread;
        if (longest.size() < size) {
            longest = repeat(size);
            spread = longest;
        }
        return switch (longest) {
            case LongVector longs -> new LongVector(type, size, longs.nulls(), longs.values());
            case DoubleVector doubles -> new DoubleVector(type, size, doubles.nulls(), doubles.values());
            case BooleanVector booleans -> new BooleanVector(type, size, booleans.nulls(), booleans.values());
            case BytesVector bytes
            when !isNull() ->
                new BytesVector(type, size, null, (BytesVector) value, Objects.requireNonNull(bytes.codes()));
            default -> longest.size() == size ? longest : repeat(size);
        };
    }

    private Vector repeat(int size) {
        if (value instanceof BytesVector bytes && !isNull()) {
            return new BytesVector(type, size, null, bytes, new int[size]);
        }
        if (type.isNestedType()) {
            ValueErrors.checkBatchBytes("A constant", value.bytes() * size);
        }
        return value.take(new int[size], size);
    }
}
