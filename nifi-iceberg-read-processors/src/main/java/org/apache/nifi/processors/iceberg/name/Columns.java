package org.apache.nifi.processors.iceberg.name;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** A list of columns as a user typed it: {@code id, address.city, "a.b", *, _pos}. An empty list means all. */
public final class Columns {
    private static final List<Name> ALL = List.of(new Name("*", false));
    private static final List<Types.NestedField> METADATA = List.of(
            MetadataColumns.FILE_PATH,
            MetadataColumns.ROW_POSITION,
            MetadataColumns.SPEC_ID,
            MetadataColumns.ROW_ID,
            MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER);

    private final List<List<Name>> names;

    private Columns(List<List<Name>> names) {
        this.names = names;
    }

    public static Columns parse(String text) {
        return new Columns(Name.parseList(text));
    }

    public boolean isEmpty() {
        return names.isEmpty();
    }

    public boolean isOne() {
        return names.size() == 1 && !hasAll();
    }

    public boolean hasAll() {
        return names.isEmpty() || names.contains(ALL);
    }

    /**
     * The same text for all ways to write one list, and none for all columns.
     *
     * @param anyCase whether the table has no names that differ only in letter case
     */
    public String meaning(boolean anyCase) {
        String text =
                names.equals(List.of(ALL)) ? "" : names.stream().map(Name::join).collect(Collectors.joining(","));
        return anyCase ? text.toLowerCase(Locale.ROOT) : text;
    }

    /** The named fields in the order given. A nested field stays inside its struct, which keeps only what is named. */
    public Types.StructType select(Schema schema) {
        if (names.isEmpty()) {
            return schema.asStruct();
        }
        List<List<Types.NestedField>> paths = new ArrayList<>();
        for (List<Name> name : names) {
            if (name.equals(ALL)) {
                schema.columns().forEach(column -> paths.add(List.of(column)));
            } else {
                paths.add(find(schema, name));
            }
        }
        return structOf(paths);
    }

    private static List<Types.NestedField> find(Schema schema, List<Name> name) {
        List<List<Types.NestedField>> found = Stream.of(
                        paths(schema.columns(), name, true),
                        paths(schema.columns(), name, false),
                        paths(METADATA, name, false))
                .filter(paths -> !paths.isEmpty())
                .findFirst()
                .orElseThrow(() ->
                        IcebergReadException.configuration("The table has no column '%s'. Its columns are: %s"
                                .formatted(Name.join(name), String.join(", ", leafNames(schema.columns(), "")))));
        if (found.size() > 1) {
            String choices = found.stream()
                    .map(path ->
                            path.stream().map(field -> Name.quote(field.name())).collect(Collectors.joining(".")))
                    .collect(Collectors.joining(" or "));
            throw IcebergReadException.configuration(
                    "The column name '%s' is ambiguous. Write %s".formatted(Name.join(name), choices));
        }
        return found.getFirst();
    }

    /** Every way to read the name. An unquoted dot may be part of a field's name. */
    private static List<List<Types.NestedField>> paths(
            List<Types.NestedField> fields, List<Name> name, boolean exactCase) {
        List<List<Types.NestedField>> paths = new ArrayList<>();
        for (int length = 1; length <= name.size(); length++) {
            List<Name> head = name.subList(0, length);
            boolean quoted = head.stream().anyMatch(Name::quoted);
            if (quoted && length > 1) {
                break;
            }
            String text = Name.join(head);
            for (Types.NestedField field : fields) {
                if (!(exactCase || quoted
                        ? field.name().equals(text)
                        : field.name().equalsIgnoreCase(text))) {
                    continue;
                }
                if (length == name.size()) {
                    paths.add(List.of(field));
                    continue;
                }
                for (List<Types.NestedField> rest :
                        paths(fieldsInside(field.type()), name.subList(length, name.size()), exactCase)) {
                    paths.add(Stream.concat(Stream.of(field), rest.stream()).toList());
                }
            }
        }
        return paths;
    }

    /** A struct's fields, also where the struct is a list's element or a map's value. */
    private static List<Types.NestedField> fieldsInside(Type type) {
        return switch (type) {
            case Types.StructType struct -> struct.fields();
            case Types.ListType list -> fieldsInside(list.elementType());
            case Types.MapType map -> fieldsInside(map.valueType());
            default -> List.of();
        };
    }

    private static List<String> leafNames(List<Types.NestedField> fields, String prefix) {
        List<String> names = new ArrayList<>();
        for (Types.NestedField field : fields) {
            List<Types.NestedField> inside = fieldsInside(field.type());
            names.addAll(
                    inside.isEmpty() ? List.of(prefix + field.name()) : leafNames(inside, prefix + field.name() + "."));
        }
        return names;
    }

    private static Types.StructType structOf(List<List<Types.NestedField>> paths) {
        Map<Types.NestedField, List<List<Types.NestedField>>> rests = new LinkedHashMap<>();
        paths.forEach(path -> rests.computeIfAbsent(path.getFirst(), field -> new ArrayList<>())
                .add(path.subList(1, path.size())));
        List<Types.NestedField> fields = new ArrayList<>();
        rests.forEach((field, inside) -> fields.add(
                inside.stream().anyMatch(List::isEmpty)
                        ? field
                        : Types.NestedField.from(field)
                                .ofType(withStruct(field.type(), structOf(inside)))
                                .build()));
        return Types.StructType.of(fields);
    }

    private static Type withStruct(Type type, Types.StructType struct) {
        return switch (type) {
            case Types.ListType list ->
                list.isElementOptional()
                        ? Types.ListType.ofOptional(list.elementId(), withStruct(list.elementType(), struct))
                        : Types.ListType.ofRequired(list.elementId(), withStruct(list.elementType(), struct));
            case Types.MapType map ->
                map.isValueOptional()
                        ? Types.MapType.ofOptional(
                                map.keyId(), map.valueId(), map.keyType(), withStruct(map.valueType(), struct))
                        : Types.MapType.ofRequired(
                                map.keyId(), map.valueId(), map.keyType(), withStruct(map.valueType(), struct));
            default -> struct;
        };
    }

    /** The list without the spaces and empty entries that do not change its meaning. */
    @Override
    public String toString() {
        return names.stream()
                .map(name -> name.stream().map(Name::toString).collect(Collectors.joining(".")))
                .collect(Collectors.joining(","));
    }
}
