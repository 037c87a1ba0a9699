package org.apache.nifi.processors.iceberg.sql.function.nested;

import static org.apache.nifi.processors.iceberg.sql.function.definition.FunctionDefinition.function;
import static org.apache.nifi.processors.iceberg.sql.function.definition.Macro.macro;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.function.definition.MacroCall;
import org.apache.nifi.processors.iceberg.sql.function.definition.NamedFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.OperandKind;
import org.apache.nifi.processors.iceberg.sql.function.definition.Signature;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** Makes structs with named fields, and maps of lists. */
public final class StructAndMapFunctions {
    private StructAndMapFunctions() {}

    public static List<NamedFunction> all() {
        return List.of(
                function("NAMED_STRUCT")
                        .takes(OperandKind.ANY)
                        .andMore()
                        .returns(StructAndMapFunctions::structType)
                        .as(call -> NestedFunctions.row(
                                call.with(IntStream.range(0, call.operands().size() / 2)
                                        .mapToObj(field -> call.operand(2 * field + 1))
                                        .toList())))
                        .described("'name', value, ...", "A struct, as `{'name': value}`."),
                macro(
                        "STRUCT STRUCT_PACK(value AS name, ...)",
                        StructAndMapFunctions::named,
                        "The same. A column gives its own name, and `name := value` works too."),
                macro("STRUCT_EXTRACT(struct, name)", "(:struct)[:name]", "A field."),
                function("MAP_ENTRIES")
                        .takes(OperandKind.MAP)
                        .returns(operands -> GeneratorFunctions.rowsOf(operands.get(0), null, "value"))
                        .as(call -> GeneratorFunctions.wrap(call, false))
                        .described("map", "A list of structs with the fields `key` and `value`."),
                function("MAP_FROM_ARRAYS")
                        .takes(OperandKind.LIST, OperandKind.LIST)
                        .returns(operands -> SqlTypes.FACTORY.createMapType(
                                SqlTypes.FACTORY.createTypeWithNullability(
                                        Objects.requireNonNull(operands.get(0).getComponentType()), false),
                                Objects.requireNonNull(operands.get(1).getComponentType())))
                        .byRow(row -> mapOf((List<?>) Objects.requireNonNull(row.value(0)), (List<?>)
                                Objects.requireNonNull(row.value(1))))
                        .described("keys, values", "A map of two lists of one length."),
                macro(
                        "MAP_FROM_ENTRIES(list)",
                        "MAP_FROM_ARRAYS(TRANSFORM(:list, _entry -> _entry[1]), TRANSFORM(:list, _entry -> _entry[2]))",
                        "A map of a list of pairs."));
    }

    private static RelDataType structType(Signature operands) {
        RelDataTypeFactory.Builder struct = SqlTypes.FACTORY.builder();
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (int name = 0; name < operands.types().size(); name += 2) {
            if (name + 1 == operands.types().size()
                    || operands.text(name).isEmpty()
                    || !names.add(operands.text(name))) {
                throw operands.refusal("A struct takes a name in quotes and a value for each field, and no name twice");
            }
            struct.add(operands.text(name), operands.get(name + 1));
        }
        return struct.build();
    }

    private static SqlNode named(MacroCall call) {
        List<SqlNode> operands = new ArrayList<>();
        for (SqlNode field : call.operands()) {
            boolean assigned = field.getKind() == SqlKind.ARGUMENT_ASSIGNMENT;
            SqlNode label = assigned ? ((SqlCall) field).operand(1) : field;
            String name =
                    label instanceof SqlIdentifier column ? column.names.getLast() : "col" + (operands.size() / 2 + 1);
            operands.add(SqlNodes.text(name, call.position()));
            operands.add(assigned ? ((SqlCall) field).operand(0) : field);
        }
        return SqlNodes.function("NAMED_STRUCT", call.position(), operands);
    }

    private static Map<Object, @Nullable Object> mapOf(List<?> keys, List<?> values) {
        if (keys.size() != values.size()) {
            throw IcebergReadException.data("A map has %d keys but %d values".formatted(keys.size(), values.size()));
        }
        Map<Object, @Nullable Object> map = new LinkedHashMap<>();
        for (int entry = 0; entry < keys.size(); entry++) {
            Object key = keys.get(entry);
            if (key == null || map.containsKey(key)) {
                throw NestedFunctions.invalidKey(key);
            }
            map.put(key, values.get(entry));
        }
        return map;
    }
}
