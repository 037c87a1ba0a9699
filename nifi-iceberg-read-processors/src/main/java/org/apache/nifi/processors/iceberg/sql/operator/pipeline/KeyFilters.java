package org.apache.nifi.processors.iceberg.sql.operator.pipeline;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** Hands what a join has learnt down to the operators below it. */
public final class KeyFilters {
    private KeyFilters() {}

    /** @param inputColumn gives the input's column that an output column passes on unchanged, or -1 */
    public static List<KeyFilter> forInput(List<KeyFilter> filters, IntUnaryOperator inputColumn) {
        List<KeyFilter> moved = new ArrayList<>();
        for (KeyFilter filter : filters) {
            int column = inputColumn.applyAsInt(filter.column());
            if (column >= 0 && filter instanceof SortLimit limit) {
                moved.add(limit.at(column));
            } else if (column >= 0) {
                moved.add(new Moved(column, filter instanceof Moved earlier ? earlier.filter() : filter));
            }
        }
        return moved;
    }

    /**
     * For an operator that combines rows. A scan may drop only some of the rows that a filter rejects, and what comes of
     * the others, such as half a sum, could make an expression fail before the join gets to drop it.
     */
    public static Operator enforcedOn(Operator operator) {
        return filters -> {
            Source<ScanNode.Part> parts = operator.parts(filters);
            for (KeyFilter filter : filters) {
                parts = Operator.eachBatch(parts, batch -> {
                    int[] rows = filter.matchesStrictly(batch.column(filter.column()));
                    return Vectors.keep(batch, rows, rows.length);
                });
            }
            return parts;
        };
    }

    /** The column that the expression passes on unchanged, or -1. */
    public static int columnOf(RexNode expression) {
        if (expression instanceof RexCall cast && cast.isA(SqlKind.CAST)) {
            RexNode operand = cast.getOperands().getFirst();
            return SqlTypeUtil.equalSansNullability(SqlTypes.FACTORY, cast.getType(), operand.getType())
                    ? columnOf(operand)
                    : -1;
        }
        return expression instanceof RexInputRef reference ? reference.getIndex() : -1;
    }

    private record Moved(int column, KeyFilter filter) implements KeyFilter {
        @Override
        public Vector bounds() {
            return filter.bounds();
        }

        @Override
        public @Nullable Vector keys() {
            return filter.keys();
        }

        @Override
        public int[] matches(Vector values) {
            return filter.matches(values);
        }

        @Override
        public int[] matchesStrictly(Vector values) {
            return filter.matchesStrictly(values);
        }
    }
}
