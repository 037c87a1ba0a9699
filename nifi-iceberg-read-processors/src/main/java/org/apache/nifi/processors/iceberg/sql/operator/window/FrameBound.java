package org.apache.nifi.processors.iceberg.sql.operator.window;

import java.util.Arrays;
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
    Positions over(WindowRows rows);

    @FunctionalInterface
    interface Positions {
        /** For each position of a page, the first position of its frame, or the one after its last. */
        int[] of(int from, int to);
    }

    private static Positions each(IntUnaryOperator bound) {
        return (from, to) -> {
            int[] positions = new int[to - from];
            Arrays.setAll(positions, row -> bound.applyAsInt(from + row));
            return positions;
        };
    }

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
            return rows -> each(bound.isPreceding() ? rows.partitions()::start : rows.partitions()::end);
        }
        if (offset == null && countsRows) {
            return rows -> each(position -> isEnd ? position + 1 : position);
        }
        if (offset == null) {
            return rows -> each(position ->
                    isEnd ? rows.peers().end(position) : rows.peers().start(position));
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

    /** ROWS n PRECEDING or FOLLOWING. */
    record RowOffset(WindowArgument offset, boolean preceding, boolean isEnd) implements FrameBound {
        @Override
        public Positions over(WindowRows rows) {
            return (from, to) -> {
                LongVector offsets = (LongVector) offset.at(rows, from, to);
                return each(position -> {
                            long count = Math.min(offsets.values()[position - from], Integer.MAX_VALUE);
                            if (offsets.isNull(position - from) || count < 0) {
                                throw badOffset();
                            }
                            long target = position + (preceding ? -count : count) + (isEnd ? 1 : 0);
                            return Math.clamp(
                                    target,
                                    rows.partitions().start(position),
                                    rows.partitions().end(position));
                        })
                        .of(from, to);
            };
        }
    }

    /** RANGE n PRECEDING or FOLLOWING. A row whose key is NULL has its peers for a frame. */
    record ValueOffset(SortKey order, WindowArgument key, WindowArgument limit, boolean preceding, boolean isEnd)
            implements FrameBound {
        @Override
        public Positions over(WindowRows rows) {
            KeySearch search = new KeySearch(rows, key, order);
            return (from, to) -> {
                Vector keys = key.at(rows, from, to);
                Vector limits = limit.at(rows, from, to);
                return each(position -> {
                            int row = position - from;
                            int side = order.compare(limits, row, keys, row);
                            if (limits.isNull(row) != keys.isNull(row) || (preceding ? side > 0 : side < 0)) {
                                throw badOffset();
                            }
                            return search.find(
                                    limits,
                                    row,
                                    isEnd,
                                    rows.partitions().start(position),
                                    rows.partitions().end(position));
                        })
                        .of(from, to);
            };
        }
    }
}
