package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.WideDecimalVector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.jspecify.annotations.Nullable;

/** Reads the arguments of numeric aggregates, and writes their results. */
final class NumericArguments {
    private NumericArguments() {}

    static int scale(Type type) {
        return type instanceof Types.DecimalType decimal ? decimal.scale() : 0;
    }

    static boolean isFloating(Type type) {
        return type.typeId() == Type.TypeID.DOUBLE || type.typeId() == Type.TypeID.FLOAT;
    }

    /** True where any of the vectors is NULL. */
    static boolean @Nullable [] anyNull(List<Vector> vectors, int rows) {
        if (vectors.size() == 1) {
            return vectors.getFirst().nulls();
        }
        boolean[] any = null;
        for (Vector vector : vectors) {
            if (vector.nulls() != null) {
                any = any == null ? new boolean[rows] : any;
                for (int row = 0; row < rows; row++) {
                    any[row] |= vector.isNull(row);
                }
            }
        }
        return any;
    }

    static double[] doubles(Vector numbers) {
        if (numbers instanceof DoubleVector doubles) {
            return doubles.values();
        }
        double unit = BigDecimal.TEN.pow(scale(numbers.type())).doubleValue();
        double[] values = new double[numbers.size()];
        if (numbers instanceof LongVector longs) {
            Arrays.setAll(values, row -> longs.values()[row] / unit);
        } else if (numbers instanceof WideDecimalVector decimals) {
            Arrays.setAll(values, row -> decimals.values()[row].doubleValue() / unit);
        }
        return values;
    }

    /** The quotient, rounded once to the type, in the form that a {@link VectorBuilder} takes. */
    static Object quotient(BigDecimal dividend, long divisor, Type type, String function) {
        if (isFloating(type)) {
            return dividend.divide(BigDecimal.valueOf(divisor), MathContext.DECIMAL128)
                    .doubleValue();
        }
        BigDecimal value = dividend.divide(BigDecimal.valueOf(divisor), scale(type), RoundingMode.HALF_UP);
        boolean fits = type instanceof Types.DecimalType decimal
                ? value.precision() <= decimal.precision()
                : value.unscaledValue().bitLength() < (type.typeId() == Type.TypeID.INTEGER ? Integer.SIZE : Long.SIZE);
        if (!fits) {
            throw IcebergReadException.data("Numeric overflow: the result of " + function + ", " + value.toPlainString()
                    + ", does not fit the type " + type);
        }
        return value;
    }
}
