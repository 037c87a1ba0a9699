package org.apache.nifi.processors.iceberg.filter;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.UnboundPredicate;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Makes Iceberg predicates on one column that hold for every row in which SQL's comparison is TRUE. Iceberg's own differ:
 * they match NULL, tell the two zeros apart, leave NaN out of bounds and round their literals.
 */
public final class PrunedColumn {
    /** The columns that a read adds to a table's own have ids from here on, and no statistics. */
    public static final int FIRST_ADDED_ID = 1 << 30;

    /** Iceberg stops using statistics for a longer list. */
    private static final int LONGEST_IN = 200;

    private final String name;
    private final Type type;
    private final boolean optional;

    private PrunedColumn(String name, Type type, boolean optional) {
        this.name = name;
        this.type = type;
        this.optional = optional;
    }

    /** Null for a field that has no statistics, or that its dotted name would not find. */
    public static @Nullable PrunedColumn of(Schema schema, Types.NestedField field) {
        boolean comparable =
                switch (field.type().typeId()) {
                    case STRUCT, LIST, MAP, VARIANT, UNKNOWN, GEOMETRY, GEOGRAPHY -> false;
                    default -> true;
                };
        String name = schema.findColumnName(field.fieldId());
        return comparable && field.fieldId() < FIRST_ADDED_ID && name != null && field.equals(schema.findField(name))
                ? new PrunedColumn(name, field.type(), field.isOptional())
                : null;
    }

    public Expression isNull() {
        return Expressions.isNull(name);
    }

    public Expression notNull() {
        return Expressions.notNull(name);
    }

    /** @param value as {@link ExactValues#of} gives it, for a type of the column's family */
    public Expression compare(Operation operation, Object value) {
        return switch (value) {
            case BigDecimal number -> exact(operation, number);
            case Double number -> approximate(operation, number);
            default -> {
                // Writers disagree on the order of UUIDs.
                boolean ordered = !(value instanceof UUID);
                boolean usable = fits(value) && (ordered || operation == Operation.EQ);
                yield usable ? predicate(operation, value) : notNull();
            }
        };
    }

    public Expression in(List<Object> values) {
        Set<Object> literals = new LinkedHashSet<>();
        List<Expression> alternatives = new ArrayList<>();
        for (Object value : values) {
            Expression equal = compare(Operation.EQ, value);
            if (equal instanceof UnboundPredicate<?> predicate && equal.op() == Operation.EQ) {
                literals.add(predicate.literal());
            } else {
                alternatives.add(equal);
            }
        }
        List<Object> list = List.copyOf(literals);
        for (int from = 0; from < list.size(); from += LONGEST_IN) {
            alternatives.add(Expressions.in(name, list.subList(from, Math.min(list.size(), from + LONGEST_IN))));
        }
        return Junctions.any(alternatives);
    }

    /** Iceberg cuts prefixes by UTF-16 unit and partition values by code point, so some prefixes are given as a range. */
    public Expression startsWith(String prefix) {
        if (prefix.isEmpty()) {
            return notNull();
        }
        if (isBasic(prefix)) {
            return Expressions.startsWith(name, prefix);
        }
        int last = prefix.codePointBefore(prefix.length());
        boolean hasNext = last != Character.MAX_CODE_POINT && last != Character.MIN_SURROGATE - 1;
        String head = prefix.substring(0, prefix.length() - Character.charCount(last));
        return Expressions.and(
                predicate(Operation.GT_EQ, prefix),
                hasNext ? Expressions.lessThan(name, head + Character.toString(last + 1)) : Expressions.alwaysTrue());
    }

    public Expression notStartsWith(String prefix) {
        return isBasic(prefix) && !prefix.isEmpty() ? predicate(Operation.NOT_STARTS_WITH, prefix) : notNull();
    }

    private static boolean isBasic(String text) {
        return text.chars().noneMatch(unit -> Character.isSurrogate((char) unit));
    }

    private boolean fits(Object value) {
        return !(type instanceof Types.FixedType fixed) || ((ByteBuffer) value).remaining() == fixed.length();
    }

    private Expression exact(Operation operation, BigDecimal value) {
        BigDecimal step = ExactValues.step(type);
        BigInteger floor = value.divide(step, 0, RoundingMode.FLOOR).toBigInteger();
        BigInteger ceiling = value.divide(step, 0, RoundingMode.CEILING).toBigInteger();
        if (floor.equals(ceiling)) {
            return steps(operation, floor);
        }
        return switch (operation) {
            case EQ -> Expressions.alwaysFalse();
            case LT, LT_EQ -> steps(Operation.LT_EQ, floor);
            case GT, GT_EQ -> steps(Operation.GT_EQ, ceiling);
            default -> notNull();
        };
    }

    private Expression steps(Operation operation, BigInteger steps) {
        Object literal = ExactValues.literal(type, steps);
        boolean below = operation == Operation.LT || operation == Operation.LT_EQ;
        if (literal == null) {
            return operation == Operation.NOT_EQ || (operation != Operation.EQ && below == (steps.signum() > 0))
                    ? notNull()
                    : Expressions.alwaysFalse();
        }
        return predicate(operation, literal);
    }

    private Expression approximate(Operation operation, double value) {
        if (Double.isNaN(value)) {
            return switch (operation) {
                case EQ, GT_EQ -> Expressions.isNaN(name);
                case GT -> Expressions.alwaysFalse();
                default -> notNull();
            };
        }
        Number low = value == 0 ? -0.0 : value;
        Number high = value == 0 ? 0.0 : value;
        boolean exact = true;
        if (type.typeId() == Type.TypeID.FLOAT) {
            float nearest = (float) value;
            exact = nearest == value;
            low = exact ? low.floatValue() : Math.nextDown(nearest);
            high = exact ? high.floatValue() : Math.nextUp(nearest);
        }
        // An infinity cannot be sent to a catalog that plans the scan.
        if (Double.isInfinite(low.doubleValue()) || Double.isInfinite(high.doubleValue())) {
            return notNull();
        }
        return switch (operation) {
            case EQ ->
                !exact
                        ? Expressions.alwaysFalse()
                        : value == 0
                                ? Expressions.and(
                                        predicate(Operation.GT_EQ, low), Expressions.lessThanOrEqual(name, high))
                                : predicate(operation, low);
            case LT, LT_EQ -> predicate(operation, high);
            case GT, GT_EQ -> Expressions.or(predicate(operation, low), Expressions.isNaN(name));
            default -> notNull();
        };
    }

    private Expression predicate(Operation operation, Object literal) {
        Expression predicate = Expressions.predicate(operation, name, Expressions.lit(literal));
        boolean matchesNull = operation != Operation.EQ && operation != Operation.GT && operation != Operation.GT_EQ;
        return optional && matchesNull ? Expressions.and(notNull(), predicate) : predicate;
    }
}
