package org.apache.nifi.processors.iceberg.plan.scan;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.name.Columns;
import org.apache.nifi.processors.iceberg.split.ReadSpec;
import org.apache.nifi.processors.iceberg.split.RowKind;
import org.apache.nifi.processors.iceberg.split.Step;
import org.apache.nifi.processors.iceberg.split.UpdateStyle;
import org.jspecify.annotations.Nullable;

/** The schemas, the key and the commit that belong to a {@link Step}. */
public final class StepColumns {
    /** The key of a version 3 table that has no other. It is NULL in the rows that are older than that version. */
    public static final Types.StructType ROW_ID = Types.StructType.of(MetadataColumns.ROW_ID);

    private StepColumns() {}

    /** The snapshot that the step applies or undoes, or null if both sides are the empty table. */
    public static @Nullable Snapshot commit(Table table, Step step) {
        Long toId = step.toSnapshotId();
        Snapshot from = step.from(table);
        boolean undoes = !step.isLeap() && from != null && Objects.equals(toId, from.parentId());
        return toId == null || undoes ? from : step.to(table);
    }

    public static Schema schema(Table table, Step step) {
        Schema schema = table.schemas().get(step.schemaId());
        if (schema == null) {
            throw HistoryGap.because("Table " + table.name() + " no longer has schema " + step.schemaId());
        }
        return schema;
    }

    /**
     * The columns in which rows are compared: those that are read, and those that the commit saw. Without the latter,
     * an update of a column that was dropped since would cancel itself.
     */
    public static Types.StructType wholeRow(Table table, Step step) {
        Snapshot commit = commit(table, step);
        Schema committed = commit == null || commit.schemaId() == null
                ? null
                : table.schemas().get(commit.schemaId());
        Types.StructType read = schema(table, step).asStruct();
        return committed == null ? read : union(read, committed.asStruct());
    }

    /** The columns by which a delete and an insert become an update, or null if the read asks for no updates. */
    public static Types.@Nullable StructType key(Table table, ReadSpec spec) {
        if (spec.kind() != RowKind.CHANGES || spec.updates() == UpdateStyle.DELETE_AND_INSERT) {
            return null;
        }
        Schema schema = schema(table, spec.step());
        if (!spec.keyColumns().isBlank()) {
            Types.StructType key = Columns.parse(spec.keyColumns()).select(schema);
            for (Types.NestedField field : key.fields()) {
                if (schema.findField(field.fieldId()) == null) {
                    throw IcebergReadException.configuration(
                            "Key Columns can name only the table's own columns, and " + field.name() + " is not one");
                }
            }
            return key;
        }
        // Identifier fields may have been declared after the commit.
        Set<Integer> ids = schema.identifierFieldIds().isEmpty()
                ? table.schema().identifierFieldIds()
                : schema.identifierFieldIds();
        if (ids.isEmpty() && TableUtil.supportsRowLineage(table)) {
            return ROW_ID;
        }
        if (ids.isEmpty() || ids.stream().anyMatch(id -> schema.findField(id) == null)) {
            throw IcebergReadException.configuration("Updates need a key, and table " + table.name()
                    + " has no identifier fields. Name the key in Key Columns");
        }
        return TypeUtil.select(schema.asStruct(), ids);
    }

    private static Types.StructType union(Types.StructType read, Types.StructType committed) {
        List<Types.NestedField> fields = new ArrayList<>();
        for (Types.NestedField field : read.fields()) {
            Types.NestedField other = committed.field(field.fieldId());
            fields.add(other == null ? field.asOptional() : union(field, other));
        }
        for (Types.NestedField field : committed.fields()) {
            if (read.field(field.fieldId()) == null) {
                String name = read.field(field.name()) == null ? field.name() : field.name() + "_" + field.fieldId();
                fields.add(Types.NestedField.from(field)
                        .withName(name)
                        .asOptional()
                        .build());
            }
        }
        return Types.StructType.of(fields);
    }

    private static Types.NestedField union(Types.NestedField read, Types.NestedField committed) {
        return Types.NestedField.from(read)
                .ofType(union(read.type(), committed.type()))
                .isOptional(read.isOptional() || committed.isOptional())
                .build();
    }

    private static Type union(Type read, Type committed) {
        if (read.isStructType() && committed.isStructType()) {
            return union(read.asStructType(), committed.asStructType());
        }
        if (read instanceof Types.ListType list && committed instanceof Types.ListType other) {
            Type element = union(list.elementType(), other.elementType());
            return list.isElementOptional() || other.isElementOptional()
                    ? Types.ListType.ofOptional(list.elementId(), element)
                    : Types.ListType.ofRequired(list.elementId(), element);
        }
        if (read instanceof Types.MapType map && committed instanceof Types.MapType other) {
            Type key = union(map.keyType(), other.keyType());
            Type value = union(map.valueType(), other.valueType());
            return map.isValueOptional() || other.isValueOptional()
                    ? Types.MapType.ofOptional(map.keyId(), map.valueId(), key, value)
                    : Types.MapType.ofRequired(map.keyId(), map.valueId(), key, value);
        }
        boolean widened = read.typeId() == Type.TypeID.UNKNOWN
                || (committed.isPrimitiveType() && TypeUtil.isPromotionAllowed(read, committed.asPrimitiveType()));
        return widened ? committed : read;
    }
}
