package org.apache.nifi.processors.iceberg.sql.function.nested;

import static org.apache.nifi.processors.iceberg.sql.function.definition.FunctionDefinition.function;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.BooleanVector;
import org.apache.nifi.processors.iceberg.batch.ListVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.MapVector;
import org.apache.nifi.processors.iceberg.batch.StructVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.expression.Call;
import org.apache.nifi.processors.iceberg.sql.expression.Casts;
import org.apache.nifi.processors.iceberg.sql.expression.Constant;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.expression.Kernel;
import org.apache.nifi.processors.iceberg.sql.expression.Ordering;
import org.apache.nifi.processors.iceberg.sql.expression.SelectionVector;
import org.apache.nifi.processors.iceberg.sql.expression.ValueErrors;
import org.apache.nifi.processors.iceberg.sql.expression.VariantOperations;
import org.apache.nifi.processors.iceberg.sql.expression.predicate.Comparisons;
import org.apache.nifi.processors.iceberg.sql.expression.predicate.Logic;
import org.apache.nifi.processors.iceberg.sql.function.definition.FunctionDefinition;
import org.apache.nifi.processors.iceberg.sql.function.definition.NamedFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.OperandKind;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.Signature;
import org.apache.nifi.processors.iceberg.sql.function.text.TextFunctions;
import org.apache.nifi.processors.iceberg.sql.type.CommonTypes;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** Makes structs, lists and maps, and takes them apart. */
public final class NestedFunctions {
    static final int ABSENT = -1;

    private NestedFunctions() {}

    public static List<NamedFunction> all() {
        return List.of(
                function("CARDINALITY", "SIZE", "ARRAY_LENGTH", "ARRAY_SIZE")
                        .takes(OperandKind.ANY)
                        .returns(operands -> operands.get(0).getComponentType() == null
                                        && operands.get(0).getKeyType() == null
                                ? null
                                : SqlTypes.FACTORY.createSqlType(SqlTypeName.INTEGER))
                        .as(NestedFunctions::size)
                        .described("x", "The number of elements or entries."),
                function("LENGTH", "LEN")
                        .overload()
                        .takes(OperandKind.LIST)
                        .returns(SqlTypeName.INTEGER)
                        .as(NestedFunctions::size)
                        .described("list", "The same."),
                function("ELEMENT_AT", "TRY_ELEMENT_AT", "LIST_EXTRACT")
                        .takes(OperandKind.ANY, OperandKind.ANY)
                        .returns(NestedFunctions::elementType)
                        .as(call -> item(call, true))
                        .described(
                                "x, n", "As a subscript of a list or a map, but a negative `n` counts from the end."),
                function("$FROM_ZERO")
                        .takes(OperandKind.ANY, OperandKind.ANY)
                        .returns(NestedFunctions::elementType)
                        .as(NestedFunctions::itemFromZero),
                containing(OperandKind.LIST, function("ARRAY_CONTAINS", "LIST_CONTAINS", "LIST_HAS"))
                        .described("list, x", "Whether an element equals `x`."),
                containing(OperandKind.LIST, function("CONTAINS").overload()).described("list, x", "The same."),
                containing(OperandKind.MAP, function("MAP_CONTAINS_KEY"))
                        .described("map, key", "Whether it has the key."),
                mapPart("MAP_KEYS", RelDataType::getKeyType, MapVector::keys).described("map", "A list of the keys."),
                mapPart("MAP_VALUES", RelDataType::getValueType, MapVector::values)
                        .described("map", "A list of the values."),
                function("ARRAY_JOIN", "ARRAY_TO_STRING")
                        .takes(OperandKind.LIST, OperandKind.TEXT)
                        .returns(SqlTypeName.VARCHAR)
                        .as(NestedFunctions::join)
                        .described("list, separator", "The elements as one string. NULLs are left out."),
                function("CONCAT_WS")
                        .overload()
                        .takes(OperandKind.TEXT, OperandKind.LIST)
                        .as(call -> join(call.with(call.operands().reversed())))
                        .described("separator, list", "The same."));
    }

    private static Expression size(Call call) {
        return call.compute(Kernel.ofLongs(call.type(), row -> sizeAt(Elements.offsetsOf(row.vector(0)), row.row())));
    }

    private static Expression join(Call call) {
        return call.with(List.of(call.convert(0, OperandKind.LIST.standard(call.sqlType())), call.operand(1)))
                .rows(row -> TextFunctions.join(
                        call.name(), ((List<?>) Objects.requireNonNull(row.value(0))).stream(), row.text(1)));
    }

    static IcebergReadException invalidKey(@Nullable Object key) {
        return IcebergReadException.data("The keys of a MAP must differ and cannot be NULL, but one is " + key);
    }

    private static Expression itemFromZero(Call call) {
        if (call.operand(0).type.isMapType()) {
            return item(call, false);
        }
        Call position = new Call(
                call.name(),
                OperandKind.INTEGER.standard(call.sqlType()),
                List.of(call.operand(1)),
                call.environment());
        return item(
                call.with(List.of(
                        call.operand(0), position.compute(Kernel.ofLong(position.type(), Math::incrementExact)))),
                false);
    }

    public static Expression field(Call call, int position) {
        return call.compute((operands, size) ->
                ((StructVector) operands.getFirst()).fields().get(position));
    }

    public static Expression row(Call call) {
        List<RelDataType> types = RelOptUtil.getFieldTypeList(call.sqlType());
        Types.StructType type = call.type().asStructType();
        return call.with(IntStream.range(0, types.size())
                        .mapToObj(i -> call.convert(i, types.get(i)))
                        .toList())
                .compute((fields, size) -> new StructVector(type, size, null, fields));
    }

    public static Expression list(Call call) {
        Types.ListType type = call.type().asListType();
        return call.converted(Objects.requireNonNull(call.sqlType().getComponentType()))
                .compute((operands, size) -> new ListVector(
                        type,
                        size,
                        null,
                        evenOffsets(size, operands.size()),
                        interleave(type.elementType(), operands, size)));
    }

    public static Expression map(Call call) {
        Types.MapType type = call.type().asMapType();
        int entries = call.operands().size() / 2;
        List<Expression> keysThenValues = IntStream.range(0, 2 * entries)
                .mapToObj(i -> i < entries
                        ? call.convert(
                                2 * i, Objects.requireNonNull(call.sqlType().getKeyType()))
                        : call.convert(
                                2 * (i - entries) + 1,
                                Objects.requireNonNull(call.sqlType().getValueType())))
                .toList();
        return call.with(keysThenValues).compute((operands, size) -> {
            Vector keys = interleave(type.keyType(), operands.subList(0, entries), size);
            for (int row = 0; row < size; row++) {
                Set<Object> seen = new HashSet<>();
                for (int entry = row * entries; entry < (row + 1) * entries; entry++) {
                    if (keys.isNull(entry) || !seen.add(keys.get(entry))) {
                        throw invalidKey(keys.get(entry));
                    }
                }
            }
            return new MapVector(
                    type,
                    size,
                    null,
                    evenOffsets(size, entries),
                    keys,
                    interleave(type.valueType(), operands.subList(entries, 2 * entries), size));
        });
    }

    private static int[] evenOffsets(int size, int width) {
        return IntStream.rangeClosed(0, size).map(row -> row * width).toArray();
    }

    private static Vector interleave(Type type, List<Vector> vectors, int size) {
        VectorBuilder values = VectorBuilder.of(type, size);
        for (int row = 0; row < size; row++) {
            for (Vector vector : vectors) {
                values.append(vector, row);
            }
            ValueErrors.checkBatchBytes("ARRAY or MAP", values.bytes());
        }
        return values.build();
    }

    private static @Nullable RelDataType elementType(Signature operands) {
        RelDataType key = operands.get(0).getKeyType();
        if (key != null) {
            return CommonTypes.coercingText(key, operands.get(1)) == null
                    ? null
                    : operands.get(0).getValueType();
        }
        return SqlTypeUtil.isIntType(operands.get(1)) ? operands.get(0).getComponentType() : null;
    }

    /** A subscript. One that names nothing gives NULL. */
    public static Expression item(Call call) {
        RelDataType container = call.operandType(0);
        if (container.getSqlTypeName() == SqlTypeName.VARIANT) {
            return VariantOperations.item(call);
        }
        if (!container.isStruct()) {
            return item(call, false);
        }
        Object subscript =
                Objects.requireNonNull(((Constant) call.operand(1)).value().get(0));
        return field(
                call,
                subscript instanceof Number number
                        ? number.intValue() - 1
                        : Objects.requireNonNull(container.getField((String) subscript, false, false))
                                .getIndex());
    }

    private static Expression item(Call call, boolean negativeFromEnd) {
        if (call.operand(0).type.isMapType()) {
            return searching(call, (operands, found) -> gather(((MapVector) operands.getFirst()).values(), found));
        }
        Expression subscript = call.convert(1, OperandKind.INTEGER.standard(call.sqlType()));
        if (subscript instanceof Constant constant
                && constant.value().get(0) instanceof Long position
                && (position == 0 || (position < 0 && !negativeFromEnd))) {
            throw IcebergReadException.configuration(
                    "A list has no element " + position
                            + ". Elements are counted from 1, though Spark and Snowflake count from 0. Write list[1] for the first, and ELEMENT_AT(list, -1) for the last");
        }
        return call.with(List.of(call.operand(0), subscript)).compute((operands, size) -> {
            ListVector list = (ListVector) operands.get(0);
            LongVector subscripts = (LongVector) operands.get(1);
            int[] found = new int[size];
            for (int row = 0; row < size; row++) {
                int length = sizeAt(list.offsets(), row);
                long wanted = subscripts.values()[row];
                long index = wanted < 0 && negativeFromEnd ? length + wanted : wanted - 1;
                found[row] = !subscripts.isNull(row) && index >= 0 && index < length
                        ? list.offsets()[row] + (int) index
                        : ABSENT;
            }
            return gather(list.elements(), found);
        });
    }

    static Vector gather(Vector source, int[] positions) {
        VectorBuilder values = VectorBuilder.of(source.type(), positions.length);
        for (int position : positions) {
            if (position == ABSENT) {
                values.appendNull();
            } else {
                values.append(source, position);
            }
        }
        return values.build();
    }

    private static RelDataType searchedType(RelDataType container) {
        return Objects.requireNonNull(
                container.getKeyType() == null ? container.getComponentType() : container.getKeyType());
    }

    /** Finds the second operand among the elements or keys of the first, in each row. */
    private static Expression searching(Call call, BiFunction<List<Vector>, int[], Vector> result) {
        RelDataType searched = searchedType(call.operandType(0));
        List<Expression> sides =
                Comparisons.aligned(new Expression.Column(searched, 0), call.operand(1), call.environment());
        Kernel toCommon = Casts.require(searched, sides.getFirst().sqlType, call.environment());
        return call.with(List.of(call.operand(0), sides.getLast())).compute((operands, size) -> {
            Vector container = operands.get(0);
            Vector wanted = operands.get(1);
            Vector stored = container instanceof MapVector map ? map.keys() : ((ListVector) container).elements();
            IntBinaryOperator order = Ordering.withNulls(toCommon.apply(List.of(stored), stored.size()), wanted);
            int[] offsets = Elements.offsetsOf(container);
            int[] found = new int[size];
            Arrays.fill(found, ABSENT);
            for (int row = 0; row < size; row++) {
                for (int i = offsets[row]; i < offsets[row + 1] && found[row] == ABSENT && !wanted.isNull(row); i++) {
                    found[row] = order.applyAsInt(i, row) == 0 ? i : ABSENT;
                }
            }
            return result.apply(operands, found);
        });
    }

    private static ScalarFunction containing(OperandKind container, FunctionDefinition definition) {
        return definition
                .takes(container, OperandKind.ANY)
                .returns(operands -> CommonTypes.coercingText(searchedType(operands.get(0)), operands.get(1)) == null
                        ? null
                        : Logic.CONDITION)
                .as(call -> searching(
                        call,
                        (operands, found) -> new BooleanVector(
                                Types.BooleanType.get(),
                                found.length,
                                Kernel.nullsOf(operands, found.length),
                                SelectionVector.all(found.length)
                                        .where(row -> found[row] != ABSENT)
                                        .marks(found.length))));
    }

    private static ScalarFunction mapPart(
            String name, Function<RelDataType, @Nullable RelDataType> partType, Function<MapVector, Vector> part) {
        return function(name)
                .takes(OperandKind.MAP)
                .returns(operands ->
                        SqlTypes.FACTORY.createArrayType(Objects.requireNonNull(partType.apply(operands.get(0))), -1))
                .as(call -> {
                    Types.ListType type = call.type().asListType();
                    return call.compute((operands, size) -> {
                        MapVector map = (MapVector) operands.getFirst();
                        return new ListVector(type, size, map.nulls(), map.offsets(), part.apply(map));
                    });
                });
    }

    private static int sizeAt(int[] offsets, int row) {
        return offsets[row + 1] - offsets[row];
    }
}
