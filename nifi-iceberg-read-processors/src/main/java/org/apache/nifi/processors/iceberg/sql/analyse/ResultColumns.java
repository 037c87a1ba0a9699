package org.apache.nifi.processors.iceberg.sql.analyse;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;

/** Names and types the columns of a result. */
public final class ResultColumns {
    private static final String UNNAMED = "EXPR$";

    private ResultColumns() {}

    /** Every column is optional: a writer must never be promised a value on the strength of Calcite's inference. */
    public static Types.StructType type(RelDataType rowType, List<String> names) {
        RelDataType named = SqlTypes.FACTORY.createStructType(RelOptUtil.getFieldTypeList(rowType), names);
        Types.StructType struct = usable(SqlTypes.toIceberg(named)).asStructType();
        return Types.StructType.of(
                struct.fields().stream().map(Types.NestedField::asOptional).toList());
    }

    private static Type usable(Type type) {
        return switch (type) {
            case Types.StructType struct -> withUsableNames(struct.fields());
            case Types.ListType list ->
                list.isElementOptional()
                        ? Types.ListType.ofOptional(list.elementId(), usable(list.elementType()))
                        : Types.ListType.ofRequired(list.elementId(), usable(list.elementType()));
            default -> type;
        };
    }

    private static Types.StructType withUsableNames(List<Types.NestedField> fields) {
        Set<String> taken = fields.stream().map(Types.NestedField::name).collect(Collectors.toCollection(HashSet::new));
        Set<String> seen = new HashSet<>();
        List<Types.NestedField> renamed = new ArrayList<>();
        for (Types.NestedField field : fields) {
            boolean unnamed = field.name().startsWith(UNNAMED) || field.name().isEmpty();
            String name = field.name();
            if (unnamed || !seen.add(name)) {
                name = unused(unnamed ? "column_" + (renamed.size() + 1) : name, taken);
                taken.add(name);
            }
            renamed.add(Types.NestedField.from(field)
                    .withName(name)
                    .ofType(usable(field.type()))
                    .build());
        }
        return Types.StructType.of(renamed);
    }

    static String unused(String name, Set<String> taken) {
        String candidate = name;
        for (int number = 2; taken.contains(candidate); number++) {
            candidate = name + "_" + number;
        }
        return candidate;
    }
}
