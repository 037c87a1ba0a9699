package org.apache.nifi.processors.iceberg.plan.follow;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The columns in which two schemas differ, matched by field id. A nested column has its full name. */
public record SchemaChange(int fromId, int toId, List<Column> columns) {
    public enum Kind {
        ADDED,
        DROPPED,
        RENAMED,
        WIDENED
    }

    /** @param before the earlier name of a renamed column, or the earlier type of a widened one */
    public record Column(
            Kind kind,
            int id,
            String name,
            String type,
            @Nullable String before) {}

    /** @param concerned whether a field id is among those that are read */
    public static SchemaChange between(Schema from, Schema to, IntPredicate concerned) {
        Map<Integer, Types.NestedField> old = new TreeMap<>(TypeUtil.indexById(from.asStruct()));
        Map<Integer, Types.NestedField> present = new TreeMap<>(TypeUtil.indexById(to.asStruct()));
        List<Column> columns = new ArrayList<>();
        onlyIn(to, present, old).forEach(field -> columns.add(column(Kind.ADDED, to, field, null)));
        onlyIn(from, old, present).forEach(field -> columns.add(column(Kind.DROPPED, from, field, null)));
        present.forEach((id, field) -> {
            Types.NestedField before = old.get(id);
            if (before != null && !before.name().equals(field.name())) {
                columns.add(column(Kind.RENAMED, to, field, from.findColumnName(id)));
            }
            if (before != null
                    && field.type().isPrimitiveType()
                    && !before.type().equals(field.type())) {
                columns.add(column(Kind.WIDENED, to, field, before.type().toString()));
            }
        });
        columns.removeIf(column -> !concerned.test(column.id()));
        return new SchemaChange(from.schemaId(), to.schemaId(), columns);
    }

    /** Without the fields inside those that are. */
    private static Stream<Types.NestedField> onlyIn(
            Schema schema, Map<Integer, Types.NestedField> fields, Map<Integer, Types.NestedField> others) {
        Map<Integer, Integer> parents = TypeUtil.indexParents(schema.asStruct());
        return fields.values().stream()
                .filter(field -> !others.containsKey(field.fieldId()))
                .filter(field ->
                        !parents.containsKey(field.fieldId()) || others.containsKey(parents.get(field.fieldId())));
    }

    private static Column column(Kind kind, Schema schema, Types.NestedField field, @Nullable String before) {
        return new Column(
                kind,
                field.fieldId(),
                schema.findColumnName(field.fieldId()),
                field.type().toString(),
                before);
    }

    /** In words, the changes after which a column's values no longer arrive under its name. */
    public List<String> breaks() {
        return columns.stream()
                .filter(column -> column.kind() == Kind.DROPPED || column.kind() == Kind.RENAMED)
                .map(column -> column.kind() == Kind.DROPPED
                        ? "drops " + column.name()
                        : "renames " + column.before() + " to " + column.name())
                .toList();
    }

    public String toJson() {
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("from-schema-id", fromId)
                .put("to-schema-id", toId);
        for (Kind kind : Kind.values()) {
            ArrayNode list = json.putArray(kind.name().toLowerCase(Locale.ROOT));
            for (Column column : columns) {
                if (column.kind() == kind) {
                    ObjectNode entry = list.addObject()
                            .put("id", column.id())
                            .put("name", column.name())
                            .put("type", column.type());
                    if (column.before() != null) {
                        entry.put("from", column.before());
                    }
                }
            }
        }
        return json.toString();
    }
}
