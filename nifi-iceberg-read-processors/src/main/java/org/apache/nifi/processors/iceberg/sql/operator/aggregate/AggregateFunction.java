package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.key.OrderedBytes;
import org.apache.nifi.processors.iceberg.sql.operator.key.OrderedLongs;
import org.apache.nifi.processors.iceberg.sql.operator.key.SortKey;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.jspecify.annotations.Nullable;

/**
 * One call of an aggregate function.
 *
 * @param columns the input's columns that it reads: its arguments, and then those that it is ordered by
 * @param filter the input's column that is TRUE for the rows that count, or -1
 * @param keeps what its accumulators hold
 */
public record AggregateFunction(
        List<Integer> columns,
        int filter,
        boolean distinct,
        Keeps keeps,
        Type type,
        Function<MemoryAccount, Accumulator> accumulators) {

    /** What an accumulator holds for a group. */
    public enum Keeps {
        /** It is small, and can be merged again and again. */
        STATE,
        /** They can be merged once, into another accumulator. */
        VALUES,
        /** They cannot be merged. */
        ROWS_IN_ORDER
    }

    /** Refuses a function that it cannot compute. */
    public static AggregateFunction of(AggregateCall call, List<Type> input, Cancellation cancellation) {
        if (call.getAggregation().getName().startsWith("$PERCENTILE")
                && call.getArgList().size() == 2) {
            return of(
                    call.withArgList(call.getArgList().subList(0, 1))
                            .withCollation(RelCollations.of(call.getArgList().getLast())),
                    input,
                    cancellation);
        }
        Type type = SqlTypes.toIceberg(call.getType());
        List<Integer> columns = new ArrayList<>(call.getArgList());
        List<Type> arguments = Vectors.select(input, columns);
        if (call.distinctKeys != null) {
            throw IcebergReadException.unsupported("WITHIN DISTINCT is not supported");
        }
        if (call.isDistinct()) {
            arguments.forEach(OrderedBytes::requireComparable);
        }
        if (call.getAggregation().getKind() == SqlKind.MODE) {
            OrderedBytes.requireComparable(type);
            return new AggregateFunction(
                    columns, call.filterArg, call.isDistinct(), Keeps.VALUES, type, memory -> new Mode(type, memory));
        }
        OrderedAggregate summary = summary(call, type, arguments);
        if (summary == null) {
            return new AggregateFunction(
                    columns, call.filterArg, call.isDistinct(), Keeps.STATE, type, folding(call, type, arguments));
        }
        List<SortKey> order = new ArrayList<>();
        for (SortKey key : SortKey.of(call.collation, input)) {
            if (call.isDistinct() && !columns.contains(key.column())) {
                throw IcebergReadException.unsupported(
                        "With DISTINCT, " + call.getAggregation().getName() + " can be ordered only by its argument");
            }
            order.add(key.at(columns.size()));
            columns.add(key.column());
        }
        List<Type> types = Vectors.select(input, columns);
        if (summary instanceof OrderedAggregate.Percentile percentile && OrderedLongs.fit(types.getLast())) {
            boolean descending =
                    call.collation.getFieldCollations().getFirst().direction.isDescending();
            AtomicReference<@Nullable BigDecimal> fraction = new AtomicReference<>();
            return new AggregateFunction(
                    columns,
                    call.filterArg,
                    call.isDistinct(),
                    Keeps.VALUES,
                    type,
                    memory -> new LongPercentile(percentile, types.getLast(), descending, fraction, memory));
        }
        return new AggregateFunction(
                columns,
                call.filterArg,
                call.isDistinct(),
                Keeps.ROWS_IN_ORDER,
                type,
                memory -> new CollectedRows(types, order, summary, memory, cancellation));
    }

    /** COUNT(*) of the rows for which a column is TRUE. */
    static AggregateFunction countIf(int column) {
        Type type = Types.LongType.get();
        return new AggregateFunction(
                List.of(column), -1, false, Keeps.STATE, type, memory -> new Count(type, true, memory));
    }

    private static @Nullable OrderedAggregate summary(AggregateCall call, Type type, List<Type> arguments) {
        SqlKind kind = call.getAggregation().getKind();
        return switch (kind) {
            case ARRAY_AGG -> new OrderedAggregate.Elements(type.asListType(), call.ignoreNulls());
            case LISTAGG, STRING_AGG -> {
                if (arguments.stream().anyMatch(argument -> argument.typeId() != Type.TypeID.STRING)) {
                    throw unsupported(call, " of values that are not text");
                }
                yield new OrderedAggregate.Joined(type, arguments.size() > 1);
            }
            case PERCENTILE_CONT, PERCENTILE_DISC -> {
                if (arguments.size() != 1 || call.collation.getFieldCollations().size() != 1) {
                    throw unsupported(call, " without WITHIN GROUP");
                }
                yield new OrderedAggregate.Percentile(type, kind == SqlKind.PERCENTILE_CONT);
            }
            default ->
                switch (call.getAggregation().getName()) {
                    case "$FIRST" -> new OrderedAggregate.Edge(false, call.ignoreNulls());
                    case "$LAST" -> new OrderedAggregate.Edge(true, call.ignoreNulls());
                    case "$PERCENTILE_CONT" -> new OrderedAggregate.Percentile(type, true);
                    case "$PERCENTILE_DISC" -> new OrderedAggregate.Percentile(type, false);
                    default -> null;
                };
        };
    }

    private static Function<MemoryAccount, Accumulator> folding(AggregateCall call, Type type, List<Type> arguments) {
        SqlKind kind = call.getAggregation().getKind();
        return switch (kind) {
            case COUNT, REGR_COUNT -> memory -> new Count(type, false, memory);
            case COUNTIF -> memory -> new Count(type, true, memory);
            case SUM -> total(SumResult.SUM, type, arguments.getFirst());
            case SUM0 -> total(SumResult.SUM_OR_ZERO, type, arguments.getFirst());
            case AVG -> total(SumResult.AVG, type, arguments.getFirst());
            case VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP, COVAR_POP, COVAR_SAMP, REGR_SXX, REGR_SYY ->
                memory -> new Variance(kind, type, memory);
            case MIN, ARG_MIN -> choice(LongReducer.Operation.MIN, MinMaxBy.Rule.LEAST, type, arguments);
            case MAX, ARG_MAX -> choice(LongReducer.Operation.MAX, MinMaxBy.Rule.GREATEST, type, arguments);
            case ANY_VALUE -> choice(LongReducer.Operation.FIRST, MinMaxBy.Rule.FIRST, type, arguments);
            case SINGLE_VALUE -> memory -> new MinMaxBy(MinMaxBy.Rule.ONLY, type, memory);
            case BIT_AND -> bitwise(LongReducer.Operation.AND, type, call);
            case BIT_OR -> bitwise(LongReducer.Operation.OR, type, call);
            case BIT_XOR -> bitwise(LongReducer.Operation.XOR, type, call);
            default -> throw unsupported(call, "");
        };
    }

    private static Function<MemoryAccount, Accumulator> total(SumResult total, Type type, Type argument) {
        return NumericArguments.isFloating(argument)
                ? memory -> new FloatingSum(total, type, memory)
                : memory -> new ExactSum(total, argument, type, memory);
    }

    private static Function<MemoryAccount, Accumulator> choice(
            LongReducer.Operation operation, MinMaxBy.Rule rule, Type type, List<Type> arguments) {
        if (rule != MinMaxBy.Rule.FIRST) {
            OrderedBytes.requireComparable(arguments.getLast());
        }
        return arguments.size() == 1 && OrderedLongs.fit(type)
                ? memory -> new LongReducer(operation, type, memory)
                : memory -> new MinMaxBy(rule, type, memory);
    }

    private static Function<MemoryAccount, Accumulator> bitwise(
            LongReducer.Operation operation, Type type, AggregateCall call) {
        if (!OrderedLongs.fit(type)) {
            throw unsupported(call, " of values that are not integers");
        }
        return memory -> new LongReducer(operation, type, memory);
    }

    private static IcebergReadException unsupported(AggregateCall call, String how) {
        return IcebergReadException.unsupported(
                "The aggregate function " + call.getAggregation().getName() + how + " is not supported");
    }
}
