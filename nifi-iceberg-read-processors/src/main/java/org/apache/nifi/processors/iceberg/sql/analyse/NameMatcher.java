package org.apache.nifi.processors.iceberg.sql.analyse;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.calcite.sql.validate.SqlNameMatchers;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.sql.plan.TableShape;
import org.jspecify.annotations.Nullable;

/**
 * Matches a name in any case, unless one is spelt exactly so. It tells Calcite that case matters, so that Calcite keeps
 * such names apart, and asks for tables only as the query spells them.
 */
final class NameMatcher implements SqlNameMatcher {
    private static final SqlNameMatcher EXACT = SqlNameMatchers.withCaseSensitive(true);

    /** The names that differ only in case from another of their struct. */
    private final Set<String> twins = new HashSet<>();

    NameMatcher(List<TableShape> tables) {
        tables.forEach(table -> addTwins(table.columns()));
    }

    private void addTwins(Type type) {
        if (type.isNestedType()) {
            Map<String, String> seen = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            for (Types.NestedField field : type.asNestedType().fields()) {
                String twin = seen.put(field.name(), field.name());
                if (twin != null) {
                    twins.addAll(List.of(twin, field.name()));
                }
                addTwins(field.type());
            }
        }
    }

    @Override
    public boolean isCaseSensitive() {
        return true;
    }

    @Override
    public boolean matches(String first, String second) {
        return first.equals(second)
                || (first.equalsIgnoreCase(second) && !(twins.contains(first) && twins.contains(second)));
    }

    @Override
    public @Nullable RelDataTypeField field(RelDataType rowType, String name) {
        RelDataTypeField exact = EXACT.field(rowType, name);
        if (exact != null || !rowType.isStruct()) {
            return exact;
        }
        List<RelDataTypeField> similar = rowType.getFieldList().stream()
                .filter(field -> field.getName().equalsIgnoreCase(name))
                .toList();
        // Where several fit, Calcite's own search then names them in its error.
        return similar.stream().map(RelDataTypeField::getName).distinct().count() == 1 ? similar.getFirst() : null;
    }

    @Override
    public int frequency(Iterable<String> names, String name) {
        int exact = EXACT.frequency(names, name);
        return exact > 0 ? exact : SqlNameMatchers.withCaseSensitive(false).frequency(names, name);
    }

    @Override
    public <K extends List<String>, V> @Nullable V get(Map<K, V> map, List<String> prefixNames, List<String> names) {
        return EXACT.get(map, prefixNames, names);
    }

    @Override
    public String bestString() {
        return EXACT.bestString();
    }

    @Override
    public Set<String> createSet() {
        return EXACT.createSet();
    }
}
