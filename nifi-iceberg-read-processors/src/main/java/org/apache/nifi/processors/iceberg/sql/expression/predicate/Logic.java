package org.apache.nifi.processors.iceberg.sql.expression.predicate;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.BooleanVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.expression.Call;
import org.apache.nifi.processors.iceberg.sql.expression.Constant;
import org.apache.nifi.processors.iceberg.sql.expression.EvaluationRows;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.expression.SelectionVector;
import org.apache.nifi.processors.iceberg.sql.expression.ValueErrors;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;

/** AND, OR, NOT and the IS tests, in three-valued logic. */
public final class Logic {
    public static final RelDataType CONDITION = SqlTypes.toSql(Types.BooleanType.get(), true);

    private Logic() {}

    /** AND is decided by an operand that is false, and OR by one that is true. */
    public static Expression junction(List<Expression> operands, boolean decisive) {
        List<Expression> terms =
                decisive ? RangeExpression.mergeAlternatives(operands) : RangeExpression.mergeBounds(operands);
        return terms.size() == 1 ? terms.getFirst() : Constant.folded(new Junction(terms, decisive), terms);
    }

    public static Expression not(Expression operand) {
        return Constant.folded(new Not(operand), List.of(operand));
    }

    /** IS TRUE or IS FALSE. */
    public static Expression is(Expression operand, boolean value) {
        return Constant.folded(new Is(operand, value), List.of(operand));
    }

    public static Expression isNull(Call call) {
        return call.compute((operands, size) -> {
            boolean[] nulls = operands.getFirst().nulls();
            return new BooleanVector(Types.BooleanType.get(), size, null, nulls == null ? new boolean[size] : nulls);
        });
    }

    private static final class Not extends Expression {
        private final Expression operand;

        Not(Expression operand) {
            super(CONDITION);
            this.operand = operand;
        }

        @Override
        public Vector compute(EvaluationRows frame) {
            BooleanVector input = (BooleanVector) frame.get(operand);
            boolean[] values = new boolean[frame.size()];
            for (int row = 0; row < values.length; row++) {
                values[row] = !input.values()[row];
            }
            return new BooleanVector(type, values.length, input.nulls(), values);
        }

        @Override
        public SelectionVector select(EvaluationRows frame, SelectionVector among, boolean wanted) {
            return operand.select(frame, among, !wanted);
        }

        @Override
        public boolean isCheap() {
            return operand.isCheap();
        }
    }

    private static final class Is extends Expression {
        private final Expression operand;
        private final boolean value;

        Is(Expression operand, boolean value) {
            super(CONDITION);
            this.operand = operand;
            this.value = value;
        }

        @Override
        public Vector compute(EvaluationRows frame) {
            int size = frame.size();
            return new BooleanVector(
                    type,
                    size,
                    null,
                    select(frame, SelectionVector.all(size), true).marks(size));
        }

        @Override
        public SelectionVector select(EvaluationRows frame, SelectionVector among, boolean wanted) {
            SelectionVector found = operand.select(frame, among, value);
            return wanted ? found : among.minus(found);
        }

        @Override
        public boolean isCheap() {
            return operand.isCheap();
        }
    }

    /** Each operand sees only the rows that those before it have left open. */
    private static final class Junction extends Expression {
        private final List<Expression> operands;
        private final boolean decisive;

        Junction(List<Expression> operands, boolean decisive) {
            super(CONDITION);
            this.operands = operands.stream()
                    .sorted(Comparator.comparing(operand -> !operand.isCheap()))
                    .toList();
            this.decisive = decisive;
        }

        @Override
        public Vector compute(EvaluationRows frame) {
            int size = frame.size();
            boolean[] unknown = new boolean[size];
            SelectionVector all = SelectionVector.all(size);
            SelectionVector undecided = narrow(all, (operand, open) -> {
                BooleanVector result = (BooleanVector) frame.narrow(open).get(operand);
                for (int i = 0; i < open.count(); i++) {
                    unknown[open.rows()[i]] |= result.isNull(i);
                }
                return open.pick(SelectionVector.all(open.count())
                        .where(i -> result.isNull(i) || result.values()[i] != decisive));
            });
            boolean[] nulls = undecided.where(row -> unknown[row]).marks(size);
            return new BooleanVector(type, size, nulls, (decisive ? all.minus(undecided) : undecided).marks(size));
        }

        @Override
        public SelectionVector select(EvaluationRows frame, SelectionVector among, boolean wanted) {
            return wanted == decisive
                    ? among.minus(narrow(among, (operand, open) -> open.minus(operand.select(frame, open, wanted))))
                    : narrow(among, (operand, open) -> operand.select(frame, open, wanted));
        }

        /** Operands lose their written order, so one that fails is tried again after the others, which may guard it. */
        private SelectionVector narrow(
                SelectionVector rows, BiFunction<Expression, SelectionVector, SelectionVector> step) {
            Deque<Expression> pending = new ArrayDeque<>(operands);
            SelectionVector open = rows;
            int failuresInARow = 0;
            while (!pending.isEmpty() && open.count() > 0) {
                Expression operand = pending.removeFirst();
                try {
                    open = step.apply(operand, open);
                    failuresInARow = 0;
                } catch (IcebergReadException failure) {
                    ValueErrors.rethrowOthers(failure);
                    if (++failuresInARow > pending.size()) {
                        throw failure;
                    }
                    pending.addLast(operand);
                }
            }
            return open;
        }
    }
}
