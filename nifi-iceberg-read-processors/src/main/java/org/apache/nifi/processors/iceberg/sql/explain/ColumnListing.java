package org.apache.nifi.processors.iceberg.sql.explain;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.sql.context.KnownRows;
import org.jspecify.annotations.Nullable;

/** What DESCRIBE gives. */
public final class ColumnListing {
    public static final Types.StructType TYPE = KnownRows.typeOf(List.of(
            Map.entry("column_name", Types.StringType.get()),
            Map.entry("data_type", Types.StringType.get()),
            Map.entry("is_nullable", Types.BooleanType.get()),
            Map.entry("comment", Types.StringType.get())));

    private ColumnListing() {}

    public static List<List<@Nullable Object>> of(Types.StructType columns) {
        return columns.fields().stream()
                .map(column -> Arrays.<@Nullable Object>asList(
                        column.name(), nameOf(column.type()), column.isOptional(), column.doc()))
                .toList();
    }

    /** Iceberg's own text has the ids of nested fields. */
    private static String nameOf(Type type) {
        return type.isNestedType()
                ? type.asNestedType().fields().stream()
                        .map(field -> (type.isStructType() ? field.name() + ": " : "") + nameOf(field.type()))
                        .collect(Collectors.joining(", ", type.typeId().name().toLowerCase(Locale.ROOT) + "<", ">"))
                : type.toString();
    }
}
