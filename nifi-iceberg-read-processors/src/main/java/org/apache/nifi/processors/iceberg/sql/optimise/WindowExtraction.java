package org.apache.nifi.processors.iceberg.sql.optimise;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rel.logical.LogicalWindow;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.rex.RexWindowBound;
import org.apache.calcite.rex.RexWindowBounds;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.plan.RowExpressions;

/** Moves window functions out of projections into {@link Window} nodes. Calcite's rule for it would simplify the rest. */
final class WindowExtraction {
    private final RexBuilder builder;
    private final List<RexNode> columns;
    private final List<RexLiteral> constants = new ArrayList<>();

    private WindowExtraction(RelNode input) {
        builder = PlanNodes.builder(input);
        columns = new ArrayList<>(PlanNodes.columns(input, 0, PlanNodes.width(input)));
    }

    static RelNode apply(RelNode node) {
        RelNode copied = PlanNodes.mapInputs(node, WindowExtraction::apply);
        return copied instanceof Project project && project.containsOver()
                ? new WindowExtraction(project.getInput()).extract(project)
                : copied;
    }

    private RelNode extract(Project project) {
        Map<RexWindow, List<RexOver>> windows = new LinkedHashMap<>();
        for (RexOver over : RowExpressions.windows(project.getProjects())) {
            windows.computeIfAbsent(over.getWindow(), window -> new ArrayList<>())
                    .add(over);
            RowExpressions.parts(over).stream()
                    .filter(part -> !(part instanceof RexLiteral))
                    .forEach(this::column);
            over.getWindow().partitionKeys.forEach(this::column);
            over.getWindow().orderKeys.forEach(key -> column(key.getKey()));
        }
        RelNode input = PlanNodes.project(project.getInput(), columns);
        RelDataTypeFactory.Builder rowType = builder.getTypeFactory().builder();
        rowType.addAll(input.getRowType().getFieldList());
        Map<RexNode, RexNode> results = new IdentityHashMap<>();
        List<Window.Group> groups = new ArrayList<>();
        windows.forEach((window, functions) -> {
            List<Window.RexWinAggCall> calls = new ArrayList<>();
            for (RexOver over : functions) {
                int ordinal = rowType.getFieldCount() - columns.size();
                calls.add(new Window.RexWinAggCall(
                        over.getParserPosition(),
                        over.getAggOperator(),
                        over.getType(),
                        over.getOperands().stream().map(this::argument).toList(),
                        ordinal,
                        over.isDistinct(),
                        over.ignoreNulls()));
                results.put(over, new RexInputRef(rowType.getFieldCount(), over.getType()));
                rowType.add("window" + ordinal, over.getType());
            }
            groups.add(group(window, calls));
        });
        RelNode windowed = LogicalWindow.create(
                input.getTraitSet(), input, constants, rowType.uniquify().build(), groups);
        return PlanNodes.project(
                windowed,
                project.getProjects().stream()
                        .map(root -> RowExpressions.rewrite(builder, root, results::get))
                        .toList());
    }

    private Window.Group group(RexWindow window, List<Window.RexWinAggCall> calls) {
        Map<Integer, RelFieldCollation> order = new LinkedHashMap<>();
        for (RexFieldCollation key : window.orderKeys) {
            int column = column(key.getKey());
            order.putIfAbsent(column, new RelFieldCollation(column, key.getDirection(), key.getNullDirection()));
        }
        return new Window.Group(
                ImmutableBitSet.of(
                        window.partitionKeys.stream().map(this::column).toList()),
                window.isRows(),
                bound(window.getLowerBound()),
                bound(window.getUpperBound()),
                window.getExclude(),
                RelCollations.of(List.copyOf(order.values())),
                calls);
    }

    private RexWindowBound bound(RexWindowBound bound) {
        RexNode offset = bound.getOffset();
        if (offset == null) {
            return bound;
        }
        return bound.isPreceding()
                ? RexWindowBounds.preceding(argument(offset))
                : RexWindowBounds.following(argument(offset));
    }

    /** A window numbers its constants after the columns of its input. */
    private RexNode argument(RexNode value) {
        if (value instanceof RexLiteral literal) {
            constants.add(literal);
            return new RexInputRef(columns.size() + constants.size() - 1, value.getType());
        }
        return new RexInputRef(column(value), value.getType());
    }

    private int column(RexNode value) {
        if (!columns.contains(value)) {
            columns.add(value);
        }
        return columns.indexOf(value);
    }
}
