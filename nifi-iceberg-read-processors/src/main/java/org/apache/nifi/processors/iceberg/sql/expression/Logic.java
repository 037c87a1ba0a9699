package org.apache.nifi.processors.iceberg.sql.expression;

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
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;

/** AND, OR, NOT and the IS tests, in three-valued logic. */
final class Logic {
    static final RelDataType CONDITION = SqlTypes.toSql(Types.BooleanType.get(), true);

    private Logic() {}

    /** AND is decided by an operand that is false, and OR by one that is true. */
    static Node junction(List<Node> operands, boolean decisive) {
        List<Node> terms = decisive ? Within.mergeAlternatives(operands) : Within.mergeBounds(operands);
        return terms.size() == 1 ? terms.getFirst() : Constant.folded(new Junction(terms, decisive), terms);
    }

    static Node not(Node operand) {
        return Constant.folded(new Not(operand), List.of(operand));
    }

    /** IS TRUE or IS FALSE. */
    static Node is(Node operand, boolean value) {
        return Constant.folded(new Is(operand, value), List.of(operand));
    }

    static Node isNull(Call call) {
        return call.compute((operands, size) -> {
            boolean[] nulls = operands.getFirst().nulls();
            return new BooleanVector(Types.BooleanType.get(), size, null, nulls == null ? new boolean[size] : nulls);
        });
    }

    private static final class Not extends Node {
        private final Node operand;

        Not(Node operand) {
            super(CONDITION);
            this.operand = operand;
        }

        @Override
        Vector compute(Frame frame) {
            BooleanVector input = (BooleanVector) frame.get(operand);
            boolean[] values = new boolean[frame.size()];
            for (int row = 0; row < values.length; row++) {
                values[row] = !input.values()[row];
            }
            return new BooleanVector(type, values.length, input.nulls(), values);
        }

        @Override
        Selection select(Frame frame, Selection among, boolean wanted) {
            return operand.select(frame, among, !wanted);
        }

        @Override
        boolean isCheap() {
            return operand.isCheap();
        }
    }

    private static final class Is extends Node {
        private final Node operand;
        private final boolean value;

        Is(Node operand, boolean value) {
            super(CONDITION);
            this.operand = operand;
            this.value = value;
        }

        @Override
        Vector compute(Frame frame) {
            int size = frame.size();
            return new BooleanVector(
                    type, size, null, select(frame, Selection.all(size), true).marks(size));
        }

        @Override
        Selection select(Frame frame, Selection among, boolean wanted) {
            Selection found = operand.select(frame, among, value);
            return wanted ? found : among.minus(found);
        }

        @Override
        boolean isCheap() {
            return operand.isCheap();
        }
    }

    /** Each operand sees only the rows that those before it have left open. */
    private static final class Junction extends Node {
        private final List<Node> operands;
        private final boolean decisive;

        Junction(List<Node> operands, boolean decisive) {
            super(CONDITION);
            this.operands = operands.stream()
                    .sorted(Comparator.comparing(operand -> !operand.isCheap()))
                    .toList();
            this.decisive = decisive;
        }

        @Override
        Vector compute(Frame frame) {
            int size = frame.size();
            boolean[] unknown = new boolean[size];
            Selection all = Selection.all(size);
            Selection undecided = narrow(all, (operand, open) -> {
                BooleanVector result = (BooleanVector) frame.narrow(open).get(operand);
                for (int i = 0; i < open.count(); i++) {
                    unknown[open.rows()[i]] |= result.isNull(i);
                }
                return open.pick(
                        Selection.all(open.count()).where(i -> result.isNull(i) || result.values()[i] != decisive));
            });
            boolean[] nulls = undecided.where(row -> unknown[row]).marks(size);
            return new BooleanVector(type, size, nulls, (decisive ? all.minus(undecided) : undecided).marks(size));
        }

        @Override
        Selection select(Frame frame, Selection among, boolean wanted) {
            return wanted == decisive
                    ? among.minus(narrow(among, (operand, open) -> open.minus(operand.select(frame, open, wanted))))
                    : narrow(among, (operand, open) -> operand.select(frame, open, wanted));
        }

        /** Operands lose their written order, so one that fails is tried again after the others, which may guard it. */
        private Selection narrow(Selection rows, BiFunction<Node, Selection, Selection> step) {
            Deque<Node> pending = new ArrayDeque<>(operands);
            Selection open = rows;
            int failuresInARow = 0;
            while (!pending.isEmpty() && open.count() > 0) {
                Node operand = pending.removeFirst();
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
