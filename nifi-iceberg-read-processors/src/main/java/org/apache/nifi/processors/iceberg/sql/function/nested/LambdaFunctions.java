package org.apache.nifi.processors.iceberg.sql.function.nested;

import static org.apache.nifi.processors.iceberg.sql.function.definition.FunctionDefinition.function;
import static org.apache.nifi.processors.iceberg.sql.function.definition.Macro.macro;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.ListVector;
import org.apache.nifi.processors.iceberg.batch.MapVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.expression.Call;
import org.apache.nifi.processors.iceberg.sql.expression.Casts;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.expression.Kernel;
import org.apache.nifi.processors.iceberg.sql.function.definition.FunctionDefinition;
import org.apache.nifi.processors.iceberg.sql.function.definition.LambdaParameter;
import org.apache.nifi.processors.iceberg.sql.function.definition.LambdaParameter.Part;
import org.apache.nifi.processors.iceberg.sql.function.definition.NamedFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.OperandKind;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.Signature;
import org.apache.nifi.processors.iceberg.sql.type.CommonTypes;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/**
 * The functions that take a lambda. Calcite's own lambdas cannot read the row, so a plan has two functions in their place, which
 * every pass of the planner takes for ordinary ones.
 */
public final class LambdaFunctions {
    /** A lambda: how many others it is inside of, and its body. */
    public static final ScalarFunction LAMBDA = function("$LAMBDA")
            .takes(OperandKind.INTEGER, OperandKind.ANY)
            .returns(operands -> operands.get(1))
            .as(LambdaFunctions::misplaced);

    /** A parameter: its lambda's depth, its position, and the part and the operand that give it its type. */
    public static final ScalarFunction PARAMETER = function("$PARAMETER")
            .takes(OperandKind.INTEGER, OperandKind.INTEGER, OperandKind.TEXT, OperandKind.ANY)
            .returns(LambdaFunctions::parameterType)
            .as(LambdaFunctions::misplaced);

    private static final LambdaParameter ELEMENT = new LambdaParameter(0, Part.ELEMENT);
    private static final LambdaParameter POSITION = new LambdaParameter(0, Part.POSITION);
    private static final LambdaParameter KEY = new LambdaParameter(0, Part.KEY);
    private static final LambdaParameter VALUE = new LambdaParameter(0, Part.VALUE);

    private LambdaFunctions() {}

    public static List<NamedFunction> all() {
        return List.of(
                transforming(0, "TRANSFORM")
                        .described(
                                "list, x -> value",
                                "A list of the values. A second parameter is the position, from 0 as in Spark."),
                transforming(1, "LIST_TRANSFORM", "ARRAY_TRANSFORM", "LIST_APPLY", "ARRAY_APPLY")
                        .described("list, x -> value", "The same, but positions count from 1, as in DuckDB."),
                filtering(function("FILTER").takes(OperandKind.LIST).binds(ELEMENT))
                        .described("list, x -> condition", "The elements for which the condition is true."),
                filtering(function("LIST_FILTER", "ARRAY_FILTER")
                                .takes(OperandKind.LIST)
                                .binds(ELEMENT, POSITION))
                        .described("list, x -> condition", "The same. A second parameter is the position, from 1."),
                macro(
                        "ANY_MATCH EXISTS(list, lambda)",
                        "TRUE = ANY(TRANSFORM(:list, :lambda))",
                        "Whether the condition holds for an element."),
                macro(
                        "ALL_MATCH FORALL(list, lambda)",
                        "FALSE <> ALL(TRANSFORM(:list, :lambda))",
                        "Whether it holds for all."),
                macro("NONE_MATCH(list, lambda)", "NOT ANY_MATCH(:list, :lambda)", "Whether it holds for none."),
                macro(
                        "REDUCE AGGREGATE(list, start, lambda)",
                        "$FOLD(:list, $ACCUMULATOR(:start, :list), :lambda)",
                        "Passes `start` and each element in turn through `(total, x) -> value`. A fourth operand is a lambda that finishes the total."),
                macro(
                        "REDUCE AGGREGATE(list, start, lambda, finish)",
                        "CASE WHEN :list IS NOT NULL THEN TRANSFORM(ARRAY[REDUCE(:list, :start, :lambda)], :finish)[1] END",
                        null),
                function("$FOLD")
                        .takes(OperandKind.LIST, OperandKind.ANY)
                        .binds(new LambdaParameter(1, Part.WHOLE), ELEMENT)
                        .returns(LambdaFunctions::foldedType)
                        .as(LambdaFunctions::fold),
                function("$ACCUMULATOR")
                        .takes(OperandKind.ANY, OperandKind.LIST)
                        .returns(LambdaFunctions::accumulatorType)
                        .as(call -> call.convert(0, call.sqlType())),
                function("ZIP_WITH")
                        .takes(OperandKind.LIST, OperandKind.LIST)
                        .binds(ELEMENT, new LambdaParameter(1, Part.ELEMENT))
                        .returns(operands -> SqlTypes.listOf(operands.get(2)))
                        .as(LambdaFunctions::zip)
                        .described(
                                "a, b, (x, y) -> value",
                                "The value for each pair of elements. The shorter list is padded with NULLs."),
                function("MAP_FILTER")
                        .takes(OperandKind.MAP)
                        .binds(KEY, VALUE)
                        .returns(LambdaFunctions::filteredType)
                        .as(LambdaFunctions::filterMap)
                        .described("map, (key, value) -> condition", "The entries for which the condition is true."),
                function("TRANSFORM_VALUES")
                        .takes(OperandKind.MAP)
                        .binds(KEY, VALUE)
                        .returns(operands -> SqlTypes.FACTORY.createMapType(
                                Objects.requireNonNull(operands.get(0).getKeyType()), operands.get(1)))
                        .as(LambdaFunctions::transformValues)
                        .described("map, (key, value) -> value", "The same keys with other values."));
    }

    private static Expression misplaced(Call call) {
        throw IcebergReadException.configuration(
                "A lambda's parameter cannot be used in an aggregate or a window function");
    }

    private static RelDataType parameterType(Signature operands) {
        RelDataType type = Part.valueOf(operands.text(2)).typeIn(operands.get(3));
        if (type == null) {
            throw operands.refusal("This lambda needs a " + (operands.text(2).equals("ELEMENT") ? "list" : "map")
                    + ", and is given " + operands.get(3));
        }
        return type;
    }

    private static ScalarFunction transforming(int firstPosition, String... names) {
        return function(names)
                .takes(OperandKind.LIST)
                .binds(ELEMENT, POSITION)
                .returns(operands -> SqlTypes.listOf(operands.get(1)))
                .as(call -> Lambda.compile(call, (operands, body) -> {
                    Elements elements = Elements.of(operands.getFirst());
                    return elements.asList(
                            call.type(),
                            body.apply(elements.values(), elements.positions(firstPosition), elements.rows()));
                }));
    }

    private static @Nullable RelDataType filteredType(Signature operands) {
        return SqlTypeUtil.isBoolean(operands.get(1)) ? operands.get(0) : null;
    }

    private static ScalarFunction filtering(FunctionDefinition definition) {
        return definition
                .returns(LambdaFunctions::filteredType)
                .as(call -> Lambda.compile(call, (operands, body) -> {
                    Elements elements = Elements.of(operands.getFirst());
                    Vector values = elements.values();
                    return kept(
                            call.type(), elements, values, body.apply(values, elements.positions(1), elements.rows()));
                }));
    }

    private static ListVector kept(Type type, Elements elements, Vector values, Vector verdicts) {
        return Elements.picking(
                type,
                values,
                elements.owner().size(),
                elements.owner().nulls(),
                row -> elements.of(row).filter(element -> Boolean.TRUE.equals(verdicts.get(element))));
    }

    private static Expression filterMap(Call call) {
        return Lambda.compile(call, (operands, body) -> {
            Elements entries = Elements.of(operands.getFirst());
            Vector verdicts = body.apply(entries.keys(), entries.values(), entries.rows());
            Type unnamed = Types.ListType.ofOptional(0, Types.UnknownType.get());
            ListVector keys = kept(unnamed, entries, entries.keys(), verdicts);
            return new MapVector(
                    call.type().asMapType(),
                    keys.size(),
                    keys.nulls(),
                    keys.offsets(),
                    keys.elements(),
                    kept(unnamed, entries, entries.values(), verdicts).elements());
        });
    }

    private static Expression transformValues(Call call) {
        return Lambda.compile(call, (operands, body) -> {
            Elements entries = Elements.of(operands.getFirst());
            return new MapVector(
                    call.type().asMapType(),
                    entries.owner().size(),
                    entries.owner().nulls(),
                    entries.offsets(),
                    entries.keys(),
                    body.apply(entries.keys(), entries.values(), entries.rows()));
        });
    }

    private static Expression zip(Call call) {
        return Lambda.compile(call, (operands, body) -> {
            int size = operands.getFirst().size();
            boolean[] nulls = Kernel.nullsOf(operands, size);
            List<Elements> sides = operands.stream().map(Elements::of).toList();
            ListVector pairs = Elements.picking(
                    call.type(),
                    Vector.constant(Types.UnknownType.get(), null, 1),
                    size,
                    nulls,
                    row -> Arrays.stream(
                            new int
                                    [(int) Math.max(
                                            sides.getFirst().of(row).count(),
                                            sides.getLast().of(row).count())]));
            Elements longer = Elements.of(pairs);
            List<Vector> padded = sides.stream()
                    .map(side -> NestedFunctions.gather(
                            side.values(),
                            IntStream.range(0, longer.rows().length)
                                    .map(pair -> {
                                        int row = longer.rows()[pair];
                                        int place = side.offsets()[row] + pair - longer.offsets()[row];
                                        return place < side.offsets()[row + 1] ? place : NestedFunctions.ABSENT;
                                    })
                                    .toArray()))
                    .toList();
            return longer.asList(call.type(), body.apply(padded.getFirst(), padded.getLast(), longer.rows()));
        });
    }

    /** A total of numbers has room for the elements, and for their sum. */
    private static RelDataType accumulatorType(Signature operands) {
        RelDataType start = operands.get(0);
        RelDataType element = Objects.requireNonNull(operands.get(1).getComponentType());
        if (!SqlTypeUtil.isNumeric(start)) {
            return start;
        }
        RelDataType common = SqlTypeUtil.isNumeric(element)
                ? Objects.requireNonNull(CommonTypes.forAlternatives(start, element))
                : start;
        return SqlTypeUtil.isDecimal(common)
                ? SqlTypes.decimal(SqlTypes.DECIMAL_DIGITS, common.getScale())
                : SqlTypes.FACTORY.createSqlType(
                        SqlTypeUtil.isIntType(common) ? SqlTypeName.BIGINT : SqlTypeName.DOUBLE);
    }

    private static RelDataType foldedType(Signature operands) {
        if (!CommonTypes.keepsDigits(operands.get(2), operands.get(1))) {
            throw operands.refusal("The lambda gives %s, but the total is %s. Cast the start to the type of the total"
                    .formatted(operands.get(2), operands.get(1)));
        }
        return operands.get(1);
    }

    /** Each round takes the next element of every list that has one. */
    private static Expression fold(Call call) {
        Kernel toTotal = Casts.require(call.operandType(2), call.sqlType(), call.environment());
        return Lambda.compile(call, (operands, body) -> {
            ListVector lists = (ListVector) operands.getFirst();
            int[] offsets = lists.offsets();
            Vector[] finals = new Vector[lists.size()];
            int[] finalPlaces = new int[lists.size()];
            int[] rows = IntStream.range(0, lists.size()).toArray();
            Vector totals = operands.getLast();
            for (int round = 0; rows.length > 0; round++) {
                call.environment().cancellation().check();
                int[] current = rows;
                int done = round;
                for (int place = 0; place < rows.length; place++) {
                    finals[rows[place]] = totals;
                    finalPlaces[rows[place]] = place;
                }
                int[] going = IntStream.range(0, rows.length)
                        .filter(place -> offsets[current[place]] + done < offsets[current[place] + 1])
                        .toArray();
                rows = Arrays.stream(going).map(place -> current[place]).toArray();
                int[] next = Arrays.stream(rows).map(row -> offsets[row] + done).toArray();
                totals = toTotal.apply(
                        List.of(body.apply(
                                totals.take(going, going.length),
                                lists.elements().take(next, next.length),
                                rows)),
                        rows.length);
            }
            VectorBuilder results = VectorBuilder.of(call.type(), lists.size());
            for (int row = 0; row < lists.size(); row++) {
                results.append(lists.isNull(row) ? null : finals[row].get(finalPlaces[row]));
            }
            return results.build();
        });
    }
}
