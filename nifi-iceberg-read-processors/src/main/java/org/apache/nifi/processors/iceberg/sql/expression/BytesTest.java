package org.apache.nifi.processors.iceberg.sql.expression;

import java.util.List;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.Vector;

/** A test of strings or other bytes. */
record BytesTest(Matcher matcher) implements Tested.Test {
    @FunctionalInterface
    interface Matcher {
        boolean matches(byte[] data, int start, int end);
    }

    @Override
    public Selection select(List<Vector> operands, Selection among, boolean wanted) {
        BytesVector vector = (BytesVector) operands.getFirst();
        return among.where(row -> matcher.matches(vector.data(), vector.start(row), vector.end(row)) == wanted);
    }
}
