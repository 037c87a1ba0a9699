package org.apache.nifi.processors.iceberg.sql.expression;

import org.apache.calcite.rel.type.RelDataType;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.BooleanVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;

/** A step of a compiled expression. */
abstract class Node {
    final RelDataType sqlType;
    final Type type;

    /** Set while compiling, when a second expression uses this one. */
    boolean shared;

    Node(RelDataType sqlType) {
        this.sqlType = sqlType;
        this.type = SqlTypes.toIceberg(sqlType);
    }

    /** One value for each row of the frame. Others ask {@link Frame#get}, which may have it already. */
    abstract Vector compute(Frame frame);

    /** Those of the given rows where this condition has the wanted value. No other row is evaluated. */
    Selection select(Frame frame, Selection among, boolean wanted) {
        BooleanVector vector = (BooleanVector) frame.narrow(among).get(this);
        boolean[] values = vector.values();
        return among.pick(Selection.all(among.count()).withoutNulls(vector).where(row -> values[row] == wanted));
    }

    /** Whether this condition costs so little that it should narrow the rows before others see them. */
    boolean isCheap() {
        return false;
    }

    /** A column of the batch. */
    static final class Column extends Node {
        final int position;

        Column(RelDataType sqlType, int position) {
            super(sqlType);
            this.position = position;
            this.shared = true;
        }

        @Override
        Vector compute(Frame frame) {
            throw new IllegalStateException("A frame has its columns from the start");
        }
    }
}
