package org.apache.nifi.processors.iceberg.read.orc;

import java.sql.Date;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.expressions.And;
import org.apache.iceberg.expressions.BoundPredicate;
import org.apache.iceberg.expressions.BoundReference;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Or;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.ql.io.sarg.PredicateLeaf;
import org.apache.orc.storage.ql.io.sarg.SearchArgument;
import org.apache.orc.storage.ql.io.sarg.SearchArgumentFactory;
import org.jspecify.annotations.Nullable;

/**
 * Lets ORC's reader skip stripes and groups of rows by their statistics and bloom filters. It is told only of the tests that it
 * judges as Iceberg does: those of whole numbers, of dates since the calendar's reform, and of ASCII text.
 */
final class OrcPruning {
    private static final long FIRST_GREGORIAN_DAY = LocalDate.of(1583, 1, 1).toEpochDay();

    private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

    private final StoredField<TypeDescription> projection;
    private final SearchArgument.Builder builder = SearchArgumentFactory.newBuilder();

    private OrcPruning(StoredField<TypeDescription> projection) {
        this.projection = projection;
    }

    static void apply(RowFilter filter, StoredField<TypeDescription> projection, Reader.Options options) {
        Expression condition = filter.boundPruning();
        if (condition.op() != Expression.Operation.TRUE) {
            OrcPruning pruning = new OrcPruning(projection);
            pruning.builder.startAnd();
            pruning.add(condition);
            options.searchArgument(pruning.builder.end().build(), new String[0]);
        }
    }

    private void add(Expression condition) {
        switch (condition) {
            case And both -> join(builder.startAnd(), both.left(), both.right());
            case Or either -> join(builder.startOr(), either.left(), either.right());
            case BoundPredicate<?> test when addTest(test) -> {}
            default -> builder.literal(SearchArgument.TruthValue.YES_NO_NULL);
        }
    }

    private void join(SearchArgument.Builder started, Expression left, Expression right) {
        add(left);
        add(right);
        started.end();
    }

    /** Returns whether it has added it. */
    private boolean addTest(BoundPredicate<?> test) {
        int index = test.term() instanceof BoundReference<?> reference ? projection.indexOf(reference.fieldId()) : -1;
        if (index < 0 || test.isUnaryPredicate()) {
            return false;
        }
        StoredField<TypeDescription> column = projection.children().get(index);
        String name = column.name();
        PredicateLeaf.Type type = typeOf(test.ref().type(), column.source());
        Object[] values = (test.isSetPredicate()
                        ? test.asSetPredicate().literalSet().stream()
                        : Stream.of(test.asLiteralPredicate().literal().value()))
                .map(value -> literal(value, type))
                .toArray();
        // ORC finds the column by its name, in any letter case.
        if (type == null
                || Arrays.asList(values).contains(null)
                || !name.matches("[A-Za-z]\\w*")
                || projection.source().getFieldNames().stream()
                                .filter(name::equalsIgnoreCase)
                                .count()
                        != 1) {
            return false;
        }
        switch (test.op()) {
            case EQ, IN -> builder.in(name, type, values);
            case LT -> builder.lessThan(name, type, values[0]);
            case LT_EQ -> builder.lessThanEquals(name, type, values[0]);
            case GT -> builder.startNot().lessThanEquals(name, type, values[0]).end();
            case GT_EQ -> builder.startNot().lessThan(name, type, values[0]).end();
            default -> builder.literal(SearchArgument.TruthValue.YES_NO_NULL);
        }
        return true;
    }

    private static PredicateLeaf.@Nullable Type typeOf(Type wanted, TypeDescription stored) {
        return switch (stored.getCategory()) {
            case BYTE, SHORT, INT, LONG ->
                wanted.typeId() == Type.TypeID.INTEGER || wanted.typeId() == Type.TypeID.LONG
                        ? PredicateLeaf.Type.LONG
                        : null;
            case DATE -> wanted.typeId() == Type.TypeID.DATE ? PredicateLeaf.Type.DATE : null;
            case STRING, VARCHAR -> wanted.typeId() == Type.TypeID.STRING ? PredicateLeaf.Type.STRING : null;
            default -> null;
        };
    }

    private static @Nullable Object literal(Object value, PredicateLeaf.@Nullable Type type) {
        return switch (value) {
            case Integer day
            when type == PredicateLeaf.Type.DATE -> {
                // ORC takes a date in the JVM's zone, and some zones have left a day out.
                Date local = Date.valueOf(LocalDate.ofEpochDay(Math.clamp(day, FIRST_GREGORIAN_DAY, LAST_DAY)));
                yield local.toLocalDate().toEpochDay() == day ? local : null;
            }
            case Number number -> number.longValue();
            case CharSequence text when StringUtils.isAsciiPrintable(text) -> text.toString();
            default -> null;
        };
    }
}
