package org.apache.nifi.processors.iceberg.sql.plan;

import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** A column, or a field at any depth of a struct column, by its position at each level. */
public record ColumnPath(List<Integer> positions) implements Comparable<ColumnPath> {

    public static ColumnPath of(int column) {
        return new ColumnPath(List.of(column));
    }

    public static List<ColumnPath> all(int width) {
        return IntStream.range(0, width).mapToObj(ColumnPath::of).toList();
    }

    /** The path that an expression is, if it is one. */
    public static @Nullable ColumnPath of(RexNode expression) {
        if (expression instanceof RexFieldAccess access) {
            ColumnPath owner = of(access.getReferenceExpr());
            return owner == null
                    ? null
                    : new ColumnPath(PlanNodes.concat(
                            owner.positions, List.of(access.getField().getIndex())));
        }
        return expression instanceof RexInputRef reference ? of(reference.getIndex()) : null;
    }

    /** The paths that the expressions read, in the order of the columns. */
    public static SortedSet<ColumnPath> readBy(List<RexNode> expressions) {
        SortedSet<ColumnPath> paths = new TreeSet<>();
        for (RexNode expression : expressions) {
            ColumnPath path = of(expression);
            paths.addAll(path == null ? readBy(RowExpressions.parts(expression)) : List.of(path));
        }
        return paths;
    }

    /** Rewrites an expression for a row that has the given paths as its columns: those that it reads, or structs around them. */
    public static RexNode onto(RexBuilder builder, RexNode expression, List<ColumnPath> columns) {
        return RowExpressions.rewrite(builder, expression, node -> {
            ColumnPath path = of(node);
            int position = path == null ? -1 : columns.indexOf(path);
            return position < 0 ? null : new RexInputRef(position, node.getType());
        });
    }

    public int column() {
        return positions.getFirst();
    }

    public ColumnPath shift(int distance) {
        return new ColumnPath(PlanNodes.concat(List.of(column() + distance), positions.subList(1, positions.size())));
    }

    /** The same field, in the row that some columns were selected from. */
    ColumnPath within(List<ColumnPath> selected) {
        return new ColumnPath(
                PlanNodes.concat(selected.get(column()).positions, positions.subList(1, positions.size())));
    }

    public RexNode in(RexBuilder builder, RelDataType rowType) {
        return from(builder, RexInputRef.of(column(), rowType));
    }

    /** The path as an expression, given the value of its column. */
    public RexNode from(RexBuilder builder, RexNode column) {
        RexNode value = column;
        for (int position : positions.subList(1, positions.size())) {
            value = builder.makeFieldAccess(value, position);
        }
        return value;
    }

    public Types.NestedField field(Types.StructType row) {
        Types.NestedField field = row.fields().get(column());
        for (int position : positions.subList(1, positions.size())) {
            field = field.type().asStructType().fields().get(position);
        }
        return field;
    }

    @Override
    public int compareTo(ColumnPath other) {
        for (int level = 0; level < Math.min(positions.size(), other.positions.size()); level++) {
            int order = Integer.compare(positions.get(level), other.positions.get(level));
            if (order != 0) {
                return order;
            }
        }
        return Integer.compare(positions.size(), other.positions.size());
    }
}
