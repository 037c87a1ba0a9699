package org.apache.nifi.processors.iceberg.sql.function.nested;

import static org.apache.nifi.processors.iceberg.sql.function.definition.FunctionDefinition.function;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.MapVector;
import org.apache.nifi.processors.iceberg.batch.StructVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.expression.Call;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.function.definition.NamedFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.OperandKind;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** UNNEST gives a column for each field of a list's structs. These make the structs for other engines' ways to turn a list into rows. */
public final class GeneratorFunctions {
    private GeneratorFunctions() {}

    public static List<NamedFunction> all() {
        return List.of(
                wrapping("$EXPLODED", null, "col"),
                wrapping("$POSEXPLODED", "pos", "col"),
                wrapping("$FLATTENED", "index", "value"),
                function("$FLATTENED")
                        .overload()
                        .takes(OperandKind.JSON)
                        .returns(operands -> rowsOf(OperandKind.LIST.standard(operands.get(0)), "index", "value"))
                        .as(call -> wrap(
                                call.with(List.of(JsonConversions.parse(new Call(
                                        call.name(),
                                        OperandKind.LIST.standard(call.sqlType()),
                                        call.operands(),
                                        call.environment())))),
                                true)),
                function("$UNEXPANDED")
                        .takes(OperandKind.ANY)
                        .returns(operands -> hasWideStructs(operands.get(0))
                                ? rowsOf(operands.get(0), null, "col")
                                : operands.get(0))
                        .lowered((builder, type, operands) ->
                                hasWideStructs(operands.getFirst().getType()) ? null : operands.getFirst())
                        .as(call -> wrap(call, false)));
    }

    private static boolean hasWideStructs(RelDataType list) {
        RelDataType element = list.getComponentType();
        return element != null && element.isStruct() && element.getFieldCount() > 1;
    }

    private static ScalarFunction wrapping(String name, @Nullable String position, String element) {
        return function(name)
                .takes(OperandKind.ANY)
                .returns(operands -> rowsOf(operands.get(0), position, element))
                .as(call -> wrap(call, position != null));
    }

    static @Nullable RelDataType rowsOf(RelDataType collection, @Nullable String position, String element) {
        RelDataTypeFactory.Builder row = SqlTypes.FACTORY.builder();
        if (position != null) {
            row.add(position, SqlTypeName.INTEGER);
        }
        if (collection.getKeyType() != null) {
            row.add("key", collection.getKeyType()).add("value", Objects.requireNonNull(collection.getValueType()));
        } else if (collection.getComponentType() != null) {
            row.add(element, collection.getComponentType());
        } else {
            return null;
        }
        return SqlTypes.FACTORY.createArrayType(row.build(), -1);
    }

    static Expression wrap(Call call, boolean numbered) {
        Types.StructType row = call.type().asListType().elementType().asStructType();
        return call.compute((operands, size) -> {
            Elements elements = Elements.of(operands.getFirst());
            List<Vector> fields = new ArrayList<>();
            if (numbered) {
                fields.add(elements.positions(0));
            }
            if (elements.owner() instanceof MapVector) {
                fields.add(elements.keys());
            }
            fields.add(elements.values());
            return elements.asList(call.type(), new StructVector(row, elements.rows().length, null, fields));
        });
    }
}
