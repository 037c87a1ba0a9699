package org.apache.nifi.processors.iceberg.filter;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.apache.iceberg.expressions.And;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;

/** Joins many predicates into a shallow tree, since Iceberg's visitors recurse. */
public final class Junctions {
    /** More would slow down the test of each file, and leaving some out only skips less. */
    private static final int MOST_CONJUNCTS = 200;

    private Junctions() {}

    public static Expression all(List<Expression> parts) {
        Map<String, Expression> distinct = new LinkedHashMap<>();
        parts.forEach(part -> addConjuncts(part, distinct));
        return balanced(List.copyOf(distinct.values()), Expressions::and, Expressions.alwaysTrue());
    }

    public static Expression any(List<Expression> parts) {
        return balanced(parts, Expressions::or, Expressions.alwaysFalse());
    }

    private static void addConjuncts(Expression part, Map<String, Expression> distinct) {
        if (part instanceof And both) {
            addConjuncts(both.left(), distinct);
            addConjuncts(both.right(), distinct);
        } else if (distinct.size() < MOST_CONJUNCTS) {
            distinct.putIfAbsent(part.toString(), part);
        }
    }

    private static Expression balanced(List<Expression> parts, BinaryOperator<Expression> join, Expression none) {
        if (parts.size() <= 1) {
            return parts.isEmpty() ? none : parts.getFirst();
        }
        int half = parts.size() / 2;
        return join.apply(
                balanced(parts.subList(0, half), join, none), balanced(parts.subList(half, parts.size()), join, none));
    }
}
