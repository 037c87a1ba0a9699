package org.apache.nifi.processors.iceberg.read.column;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.read.file.StoredField;

/** Gives field ids to the columns of a file that has none, by the table's name mapping. */
final class MappedNames {
    private MappedNames() {}

    /** @param reserved ids that no column gets, since their values come from the file's partition */
    static <S> StoredField<S> withIds(StoredField<S> parent, MappedFields mapping, Set<Integer> reserved) {
        if (parent.shape() == StoredField.Shape.MAP) {
            return parent.withChildren(List.of(withIds(parent.children().getFirst(), mapping, reserved)));
        }
        Map<String, Integer> ids = idsByName(parent, mapping);
        Set<Integer> taken = new HashSet<>(reserved);
        parent.children().stream().map(StoredField::id).filter(Objects::nonNull).forEach(taken::add);
        List<StoredField<S>> children = new ArrayList<>();
        for (StoredField<S> child : parent.children()) {
            Integer id = child.id() != null && parent.shape() == StoredField.Shape.STRUCT
                    ? child.id()
                    : ids.get(child.name());
            MappedField entry = id == null ? null : mapping.field(id);
            StoredField<S> field = entry == null || entry.nestedMapping() == null
                    ? child
                    : withIds(child, entry.nestedMapping(), reserved);
            children.add(child.id() == null && id != null && !taken.contains(id) ? field.withId(id) : field);
        }
        return parent.withChildren(children);
    }

    private static Map<String, Integer> idsByName(StoredField<?> parent, MappedFields mapping) {
        Map<String, Integer> ids = new HashMap<>();
        List<String> unmatched = new ArrayList<>();
        for (StoredField<?> child : parent.children()) {
            Integer id = mapping.id(child.name());
            if (id != null) {
                ids.put(child.name(), id);
            } else if (child.id() == null) {
                unmatched.add(child.name());
            }
        }
        if (ids.isEmpty() && isPositional(parent)) {
            IntStream.range(0, Math.min(unmatched.size(), mapping.size()))
                    .forEach(position -> ids.put(
                            unmatched.get(position),
                            mapping.fields().get(position).id()));
        } else if (!unmatched.isEmpty()) {
            matchInAnyCase(unmatched, mapping, ids);
        }
        return ids;
    }

    /** Hive before 2.0 kept the names in its metastore alone, and called the columns of ORC files _col0, _col1 and so on. */
    private static boolean isPositional(StoredField<?> struct) {
        return IntStream.range(0, struct.children().size())
                .allMatch(position -> struct.children().get(position).id() == null
                        && struct.children().get(position).name().equals("_col" + position));
    }

    /** Hive puts a table's names in lower case and leaves those in its files, and Avro allows only some characters. */
    private static void matchInAnyCase(List<String> unmatched, MappedFields mapping, Map<String, Integer> ids) {
        Set<Integer> exact = Set.copyOf(ids.values());
        Map<String, List<String>> stored = unmatched.stream().collect(Collectors.groupingBy(MappedNames::folded));
        for (MappedField entry : mapping.fields()) {
            if (entry.id() == null || exact.contains(entry.id())) {
                continue;
            }
            List<String> names = entry.names().stream()
                    .map(MappedNames::folded)
                    .distinct()
                    .flatMap(name -> stored.getOrDefault(name, List.of()).stream())
                    .toList();
            if (names.size() > 1 || (names.size() == 1 && ids.put(names.getFirst(), entry.id()) != null)) {
                throw IcebergReadException.unsupported(
                        "its column %s is ambiguous, since names in the file or in %s differ only in letter case"
                                .formatted(String.join(" or ", names), TableProperties.DEFAULT_NAME_MAPPING));
            }
        }
    }

    private static String folded(String name) {
        return (name.isEmpty() ? name : AvroSchemaUtil.makeCompatibleName(name)).toLowerCase(Locale.ROOT);
    }
}
