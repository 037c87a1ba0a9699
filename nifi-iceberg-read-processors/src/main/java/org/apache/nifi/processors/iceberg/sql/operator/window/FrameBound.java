package org.apache.nifi.processors.iceberg.sql.operator.window;

import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexWindowBound;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.analyse.SqlOperators;
import org.apache.nifi.processors.iceberg.sql.operator.key.SortKey;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RunExpressions;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** One end of a window's frame. */
@FunctionalInterface
interface FrameBound {
    /** For each position, the first position of its frame, or the one after its last. */
    IntUnaryOperator positions(WindowRows rows);

    /**
     * @param offset that of a bound such as {@code 2 PRECEDING}, or null
     * @param ordering the window's ORDER BY
     */
    static FrameBound of(
            RexWindowBound bound,
            boolean isEnd,
            boolean countsRows,
            @Nullable RexNode offset,
            List<SortKey> ordering,
            RelDataType input,
            RunExpressions expressions) {
        if (bound.isUnbounded()) {
            return rows -> bound.isPreceding() ? rows.partitions()::start : rows.partitions()::end;
        }
        if (offset == null && countsRows) {
            return rows -> position -> isEnd ? position + 1 : position;
        }
        if (offset == null) {
            return rows -> isEnd ? rows.peers()::end : rows.peers()::start;
        }
        if (countsRows) {
            return new RowOffset(WindowArgument.asLong(offset, expressions), bound.isPreceding(), isEnd);
        }
        if (ordering.size() != 1) {
            throw IcebergReadException.unsupported("A RANGE frame with an offset needs exactly one ORDER BY column");
        }
        SortKey key = ordering.getFirst();
        RexNode value = widened(RexInputRef.of(key.column(), input));
        RexNode limit = shifted(value, offset, bound.isPreceding() == key.descending());
        return new ValueOffset(
                key,
                new WindowArgument(RunExpressions.as(limit.getType(), value), expressions),
                new WindowArgument(limit, expressions),
                bound.isPreceding(),
                isEnd);
    }

    /** In a type where adding the offset neither overflows nor is rounded. */
    private static RexNode widened(RexNode key) {
        RelDataType type = key.getType();
        if (SqlTypeUtil.isIntType(type)) {
            return RunExpressions.as(SqlTypes.decimal(19, 0), key);
        }
        if (SqlTypeUtil.isApproximateNumeric(type)) {
            return RunExpressions.as(SqlTypes.FACTORY.createSqlType(SqlTypeName.DOUBLE), key);
        }
        if (SqlTypeUtil.isDate(type)) {
            return RunExpressions.as(SqlTypes.timestamp(false, SqlTypes.MICROSECOND_DIGITS), key);
        }
        if (SqlTypeUtil.isDecimal(type) || SqlTypes.isTimestamp(type)) {
            return key;
        }
        throw IcebergReadException.unsupported("A RANGE frame with an offset cannot be ordered by a " + type);
    }

    private static RexNode shifted(RexNode value, RexNode offset, boolean up) {
        SqlOperator operator = up ? SqlStdOperatorTable.PLUS : SqlStdOperatorTable.MINUS;
        if (SqlTypes.isTimestamp(value.getType())) {
            // Calcite's operator is compiled for numbers only. A query's own + and - are replaced in this way too.
            SqlNode operand = new SqlIdentifier("operand", SqlParserPos.ZERO);
            operator = ((SqlCall) SqlOperators.prepare(operator.createCall(SqlParserPos.ZERO, operand, operand)))
                    .getOperator();
        }
        return SqlTypes.REX_BUILDER.makeCall(operator, value, offset);
    }

    private static IcebergReadException badOffset() {
        return IcebergReadException.data("The offset of a window frame must not be NULL or negative");
    }

    /** Works out the positions for all rows, given some values for a batch of them at a time. */
    private static IntUnaryOperator tabulate(WindowRows rows, WindowArgument operand, PositionOf function) {
        int[] positions = rows.memory().ints(rows.size());
        for (int from = 0; from < rows.size(); from += Batch.PREFERRED_ROWS) {
            rows.checkAt(from);
            Vector values = operand.at(rows, from, Math.min(rows.size(), from + Batch.PREFERRED_ROWS));
            for (int row = 0; row < values.size(); row++) {
                positions[from + row] = function.apply(from + row, values, row);
            }
        }
        return position -> positions[position];
    }

    @FunctionalInterface
    interface PositionOf {
        int apply(int position, Vector values, int row);
    }

    /** ROWS n PRECEDING or FOLLOWING. */
    record RowOffset(WindowArgument offset, boolean preceding, boolean isEnd) implements FrameBound {
        @Override
        public IntUnaryOperator positions(WindowRows rows) {
            return tabulate(rows, offset, (position, offsets, row) -> {
                long count = Math.min(((LongVector) offsets).values()[row], Integer.MAX_VALUE);
                if (offsets.isNull(row) || count < 0) {
                    throw badOffset();
                }
                long target = position + (preceding ? -count : count) + (isEnd ? 1 : 0);
                return Math.clamp(
                        target,
                        rows.partitions().start(position),
                        rows.partitions().end(position));
            });
        }
    }

    /** RANGE n PRECEDING or FOLLOWING. A row whose key is NULL has its peers for a frame. */
    record ValueOffset(SortKey order, WindowArgument key, WindowArgument limit, boolean preceding, boolean isEnd)
            implements FrameBound {
        @Override
        public IntUnaryOperator positions(WindowRows rows) {
            Vector keys = key.all(rows);
            return tabulate(rows, limit, (position, limits, row) -> {
                int side = order.compare(limits, row, keys, position);
                if (limits.isNull(row) != keys.isNull(position) || (preceding ? side > 0 : side < 0)) {
                    throw badOffset();
                }
                int low = rows.partitions().start(position);
                int high = rows.partitions().end(position);
                while (low < high) {
                    int middle = (low + high) >>> 1;
                    if (order.compare(keys, middle, limits, row) < (isEnd ? 1 : 0)) {
                        low = middle + 1;
                    } else {
                        high = middle;
                    }
                }
                return low;
            });
        }
    }
}
