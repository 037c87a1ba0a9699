package org.apache.nifi.processors.iceberg.sql.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.rex.RexWindowBound;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Searches and rewrites expressions. Unlike Calcite's own tools, it never simplifies them on the way. */
public final class RowExpressions {
    private RowExpressions() {}

    /** Replaces the outermost parts for which the function has an answer. The plans of subqueries are not entered. */
    public static RexNode rewrite(RexBuilder builder, RexNode root, Function<RexNode, @Nullable RexNode> replacement) {
        return root.accept(new RexShuttle() {
            private RexNode replace(RexNode node, Supplier<RexNode> otherwise) {
                RexNode replaced = replacement.apply(node);
                return replaced == null ? otherwise.get() : replaced;
            }

            @Override
            public RexNode visitInputRef(RexInputRef reference) {
                return replace(reference, () -> reference);
            }

            @Override
            public RexNode visitDynamicParam(RexDynamicParam parameter) {
                return replace(parameter, () -> parameter);
            }

            @Override
            public RexNode visitFieldAccess(RexFieldAccess access) {
                return replace(access, () -> {
                    RexNode owner = access.getReferenceExpr().accept(this);
                    return owner == access.getReferenceExpr()
                            ? access
                            : builder.makeFieldAccess(owner, access.getField().getIndex());
                });
            }

            @Override
            public RexNode visitCall(RexCall call) {
                return replace(call, () -> {
                    RexNode visited = super.visitCall(call);
                    return visited == call ? call : RexUtil.flatten(builder, visited);
                });
            }

            @Override
            public RexNode visitOver(RexOver over) {
                return replace(over, () -> super.visitOver(over));
            }

            @Override
            public RexNode visitSubQuery(RexSubQuery subquery) {
                return replace(subquery, () -> super.visitSubQuery(subquery));
            }
        });
    }

    public static RexNode substitute(RexBuilder builder, RexNode root, IntFunction<RexNode> columns) {
        return rewrite(
                builder,
                root,
                node -> node instanceof RexInputRef reference ? columns.apply(reference.getIndex()) : null);
    }

    public static RexNode renumber(RexBuilder builder, RexNode root, IntUnaryOperator positions) {
        return rewrite(
                builder,
                root,
                node -> node instanceof RexInputRef reference
                        ? new RexInputRef(positions.applyAsInt(reference.getIndex()), reference.getType())
                        : null);
    }

    public static List<RexNode> shift(RexBuilder builder, List<RexNode> roots, int distance) {
        return roots.stream()
                .map(root -> renumber(builder, root, column -> column + distance))
                .toList();
    }

    /** The expressions directly below one. */
    public static List<RexNode> parts(RexNode node) {
        return switch (node) {
            case RexOver over -> {
                List<RexNode> parts = new ArrayList<>(over.getOperands());
                parts.addAll(over.getWindow().partitionKeys);
                over.getWindow().orderKeys.forEach(key -> parts.add(key.getKey()));
                Stream.of(over.getWindow().getLowerBound(), over.getWindow().getUpperBound())
                        .map(RexWindowBound::getOffset)
                        .filter(Objects::nonNull)
                        .forEach(parts::add);
                yield parts;
            }
            case RexCall call -> call.getOperands();
            case RexFieldAccess access -> List.of(access.getReferenceExpr());
            default -> List.of();
        };
    }

    public static void forEach(RexNode root, Consumer<RexNode> action) {
        action.accept(root);
        parts(root).forEach(part -> forEach(part, action));
    }

    public static List<RexOver> windows(List<RexNode> roots) {
        List<RexOver> windows = new ArrayList<>();
        roots.forEach(root -> forEach(root, node -> {
            if (node instanceof RexOver over) {
                windows.add(over);
            }
        }));
        return windows;
    }

    public static boolean contains(RexNode root, Predicate<RexNode> test) {
        if (test.test(root)) {
            return true;
        }
        for (RexNode part : parts(root)) {
            if (contains(part, test)) {
                return true;
            }
        }
        return false;
    }

    public static int size(RexNode root) {
        int size = 1;
        for (RexNode part : parts(root)) {
            size += size(part);
        }
        return size;
    }

    public static ImmutableBitSet columns(RexNode root) {
        ImmutableBitSet.Builder columns = ImmutableBitSet.builder();
        forEach(root, node -> {
            if (node instanceof RexInputRef reference) {
                columns.set(reference.getIndex());
            }
        });
        return columns.build();
    }

    public static boolean readsOnly(RexNode root, int from, int to) {
        return !contains(
                root,
                node -> node instanceof RexInputRef reference
                        && (reference.getIndex() < from || reference.getIndex() >= to));
    }

    public static boolean isCorrelated(RexNode root) {
        return contains(root, RexCorrelVariable.class::isInstance);
    }

    public static boolean hasSubquery(RexNode root) {
        return contains(root, RexSubQuery.class::isInstance);
    }

    /** Whether the same row always gives the same value, so that the expression may be moved and repeated. */
    public static boolean isMovable(RexNode root) {
        return !contains(
                root,
                node -> node instanceof RexOver
                        || (node instanceof RexCall call && !call.getOperator().isDeterministic()));
    }

    /** Whether the value is the same for all rows of one run. It may depend on parameters and on the clock. */
    public static boolean isConstant(RexNode root) {
        return !contains(root, node -> node instanceof RexInputRef || node instanceof RexCorrelVariable)
                && isMovable(root);
    }
}
