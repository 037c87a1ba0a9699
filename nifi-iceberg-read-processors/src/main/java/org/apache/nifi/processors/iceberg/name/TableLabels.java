package org.apache.nifi.processors.iceberg.name;

import java.util.Arrays;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.catalog.TableIdentifier;

/** A list such as {@code orders:3, customers}, which says something of some tables. */
public record TableLabels(List<Entry> entries) {
    public static final TableLabels NONE = new TableLabels(List.of());

    /** @param label empty if there is none */
    public record Entry(String table, String label) {}

    public static TableLabels parse(String text) {
        return new TableLabels(Arrays.stream(text.split("[,\\r\\n]"))
                .filter(entry -> !entry.isBlank())
                .map(entry -> new Entry(
                        StringUtils.substringBeforeLast(entry, ":").strip(),
                        StringUtils.substringAfterLast(entry, ":").strip()))
                .toList());
    }

    /** The labels of a table, which may be named with or without its namespace, and in any letter case. */
    public List<String> of(TableIdentifier table) {
        return entries.stream()
                .filter(entry -> entry.table().equalsIgnoreCase(table.name())
                        || entry.table().equalsIgnoreCase(table.toString()))
                .map(Entry::label)
                .toList();
    }
}
