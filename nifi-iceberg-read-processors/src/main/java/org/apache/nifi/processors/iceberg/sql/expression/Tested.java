package org.apache.nifi.processors.iceberg.sql.expression;

import java.util.List;
import org.apache.nifi.processors.iceberg.batch.BooleanVector;
import org.apache.nifi.processors.iceberg.batch.Vector;

/** A condition that is NULL wherever an operand is, and that cannot fail. It reads columns in place. */
sealed class Tested extends Node permits Within {
    @FunctionalInterface
    interface Test {
        /** Those of the given rows, none of which has a NULL, where the test has the wanted result. */
        Selection select(List<Vector> operands, Selection among, boolean wanted);
    }

    private final List<Node> operands;
    private final Test test;
    private final boolean onColumns;

    Tested(List<Node> operands, Test test) {
        super(Logic.CONDITION);
        this.operands = operands;
        this.test = test;
        this.onColumns = operands.stream().allMatch(Column.class::isInstance);
    }

    static Node of(List<Node> operands, Test test) {
        return Constant.folded(new Tested(operands, test), operands);
    }

    @Override
    Vector compute(Frame frame) {
        List<Vector> vectors = frame.get(operands);
        int size = frame.size();
        return new BooleanVector(
                type,
                size,
                Kernel.nullsOf(vectors, size),
                run(vectors, Selection.all(size), true).marks(size));
    }

    @Override
    Selection select(Frame frame, Selection among, boolean wanted) {
        return onColumns
                ? run(frame.get(operands), among, wanted)
                : among.pick(run(frame.narrow(among).get(operands), Selection.all(among.count()), wanted));
    }

    private Selection run(List<Vector> vectors, Selection among, boolean wanted) {
        Selection known = among;
        for (Vector vector : vectors) {
            known = known.withoutNulls(vector);
        }
        return test.select(vectors, known, wanted);
    }

    @Override
    boolean isCheap() {
        return onColumns && !(test instanceof BytesTest);
    }
}
