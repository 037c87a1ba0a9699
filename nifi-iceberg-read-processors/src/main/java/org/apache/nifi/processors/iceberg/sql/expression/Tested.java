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

    private static final int MOST_ENTRIES = 1 << 20;
    private static final int MOST_COMBINATIONS = 1 << 12;

    private final List<Node> operands;
    private final Test test;
    private final boolean onColumns;
    private final OnEntries onEntries;

    Tested(List<Node> operands, Test test) {
        super(Logic.CONDITION);
        this.operands = operands;
        this.test = test;
        this.onColumns = operands.stream().allMatch(Column.class::isInstance);
        this.onEntries = new OnEntries(operands, operands.size() == 1 ? MOST_ENTRIES : MOST_COMBINATIONS, this::onRows);
    }

    static Node of(List<Node> operands, Test test) {
        return Constant.folded(new Tested(operands, test), operands);
    }

    @Override
    Vector compute(Frame frame) {
        List<Vector> vectors = frame.get(operands);
        int size = frame.size();
        Vector known = onEntries.apply(vectors, size);
        return known == null ? onRows(vectors, size) : known;
    }

    private Vector onRows(List<Vector> vectors, int size) {
        Selection passed = test.select(vectors, withoutNulls(vectors, Selection.all(size)), true);
        return new BooleanVector(type, size, Kernel.nullsOf(vectors, size), passed.marks(size));
    }

    @Override
    Selection select(Frame frame, Selection among, boolean wanted) {
        return onColumns
                ? run(frame.get(operands), among, wanted)
                : among.pick(run(frame.narrow(among).get(operands), Selection.all(among.count()), wanted));
    }

    private Selection run(List<Vector> vectors, Selection among, boolean wanted) {
        Selection present = withoutNulls(vectors, among);
        Selection known = onEntries.select(vectors, present, wanted);
        return known == null ? test.select(vectors, present, wanted) : known;
    }

    private static Selection withoutNulls(List<Vector> vectors, Selection among) {
        Selection present = among;
        for (Vector vector : vectors) {
            present = present.withoutNulls(vector);
        }
        return present;
    }

    @Override
    boolean isCheap() {
        return onColumns && !(test instanceof BytesTest);
    }
}
