package org.apache.nifi.processors.iceberg.sql.expression;

import org.apache.calcite.rel.type.RelDataType;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.BooleanVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;

/** A step of a compiled expression. */
public abstract class Expression {
    public final RelDataType sqlType;
    public final Type type;

    /** Set while compiling, when a second expression uses this one. */
    public boolean shared;

    public Expression(RelDataType sqlType) {
        this.sqlType = sqlType;
        this.type = SqlTypes.toIceberg(sqlType);
    }

    /** One value for each row of the frame. Others ask {@link EvaluationRows#get}, which may have it already. */
    public abstract Vector compute(EvaluationRows frame);

    /** Those of the given rows where this condition has the wanted value. No other row is evaluated. */
    public SelectionVector select(EvaluationRows frame, SelectionVector among, boolean wanted) {
        BooleanVector vector = (BooleanVector) frame.narrow(among).get(this);
        boolean[] values = vector.values();
        return among.pick(
                SelectionVector.all(among.count()).withoutNulls(vector).where(row -> values[row] == wanted));
    }

    /** The same, but free to give NULL for a row on which it would fail. */
    public Expression tolerant() {
        return this;
    }

    /** Whether this condition cannot fail, and costs so little that it should narrow the rows before others see them. */
    public boolean isCheap() {
        return false;
    }

    /** A column of the batch. */
    public static final class Column extends Expression {
        final int position;

        public Column(RelDataType sqlType, int position) {
            super(sqlType);
            this.position = position;
            this.shared = true;
        }

        @Override
        public Vector compute(EvaluationRows frame) {
            throw new IllegalStateException("A frame has its columns from the start");
        }
    }
}
