package org.apache.nifi.processors.iceberg.sql.expression.predicate;

import java.util.List;
import org.apache.nifi.processors.iceberg.batch.BooleanVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.expression.Constant;
import org.apache.nifi.processors.iceberg.sql.expression.DictionaryKernel;
import org.apache.nifi.processors.iceberg.sql.expression.EvaluationRows;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.expression.Kernel;
import org.apache.nifi.processors.iceberg.sql.expression.SelectionVector;

/** A condition that is NULL wherever an operand is, and that cannot fail. It reads columns in place. */
sealed class ComparisonExpression extends Expression permits RangeExpression {
    @FunctionalInterface
    interface Test {
        /** Those of the given rows, none of which has a NULL, where the test has the wanted result. */
        SelectionVector select(List<Vector> operands, SelectionVector among, boolean wanted);
    }

    private static final int MOST_ENTRIES = 1 << 20;
    private static final int MOST_COMBINATIONS = 1 << 12;

    private final List<Expression> operands;
    private final Test test;
    private final boolean onColumns;
    private final DictionaryKernel onEntries;

    ComparisonExpression(List<Expression> operands, Test test) {
        super(Logic.CONDITION);
        this.operands = operands;
        this.test = test;
        this.onColumns = operands.stream().allMatch(Column.class::isInstance);
        this.onEntries =
                new DictionaryKernel(operands, operands.size() == 1 ? MOST_ENTRIES : MOST_COMBINATIONS, this::onRows);
    }

    static Expression of(List<Expression> operands, Test test) {
        return Constant.folded(new ComparisonExpression(operands, test), operands);
    }

    @Override
    public Vector compute(EvaluationRows frame) {
        List<Vector> vectors = frame.get(operands);
        int size = frame.size();
        Vector known = onEntries.apply(vectors, size);
        return known == null ? onRows(vectors, size) : known;
    }

    private Vector onRows(List<Vector> vectors, int size) {
        SelectionVector passed = test.select(vectors, withoutNulls(vectors, SelectionVector.all(size)), true);
        return new BooleanVector(type, size, Kernel.nullsOf(vectors, size), passed.marks(size));
    }

    @Override
    public SelectionVector select(EvaluationRows frame, SelectionVector among, boolean wanted) {
        return onColumns
                ? run(frame.get(operands), among, wanted)
                : among.pick(run(frame.narrow(among).get(operands), SelectionVector.all(among.count()), wanted));
    }

    private SelectionVector run(List<Vector> vectors, SelectionVector among, boolean wanted) {
        SelectionVector known = onEntries.select(vectors, among, wanted);
        return known == null ? test.select(vectors, withoutNulls(vectors, among), wanted) : known;
    }

    private static SelectionVector withoutNulls(List<Vector> vectors, SelectionVector among) {
        SelectionVector present = among;
        for (Vector vector : vectors) {
            present = present.withoutNulls(vector);
        }
        return present;
    }

    @Override
    public boolean isCheap() {
        return onColumns && !(test instanceof BytesPredicate);
    }
}
