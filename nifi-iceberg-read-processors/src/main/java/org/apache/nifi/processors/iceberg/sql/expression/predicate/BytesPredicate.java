package org.apache.nifi.processors.iceberg.sql.expression.predicate;

import java.util.List;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.expression.SelectionVector;

/** A test of strings or other bytes. */
record BytesPredicate(Matcher matcher) implements ComparisonExpression.Test {
    @FunctionalInterface
    interface Matcher {
        boolean matches(byte[] data, int start, int end);
    }

    @Override
    public SelectionVector select(List<Vector> operands, SelectionVector among, boolean wanted) {
        BytesVector vector = (BytesVector) operands.getFirst();
        return among.where(row -> matcher.matches(vector.data(), vector.start(row), vector.end(row)) == wanted);
    }
}
