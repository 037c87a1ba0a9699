package org.apache.nifi.processors.iceberg.name;

import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.error.LogText;

/** Makes a table's identifier from the Namespace and Table Name that a user typed. */
public final class TableNames {
    private TableNames() {}

    public static TableIdentifier parse(String namespace, String table) {
        List<Name> levels = Name.parseOne(namespace);
        List<Name> parts = Name.parseOne(table);
        if (parts.isEmpty()) {
            throw IcebergReadException.configuration("Table Name is empty");
        }
        if (!Stream.concat(levels.stream(), parts.stream()).map(Name::text).allMatch(LogText::isOneLine)) {
            throw IcebergReadException.configuration(
                    "A table's name or namespace cannot hold a line break or another control character");
        }
        List<Name> ownLevels = parts.subList(0, parts.size() - 1);
        if (levels.isEmpty()) {
            levels = ownLevels;
        } else if (!ownLevels.isEmpty() && !Name.join(ownLevels).equalsIgnoreCase(Name.join(levels))) {
            throw IcebergReadException.configuration(
                    "Table Name '%s' is in the namespace '%s', but Namespace is '%s'. Give the namespace once, or quote a table name that has a dot in it"
                            .formatted(table.strip(), Name.join(ownLevels), Name.join(levels)));
        }
        return TableIdentifier.of(
                Namespace.of(levels.stream().map(Name::text).toArray(String[]::new)),
                parts.getLast().text());
    }
}
