package org.apache.nifi.processors.iceberg.name;

import java.util.Optional;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.iceberg.catalog.Namespace;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** The tables of a namespace whose whole names match a regular expression, in any letter case. */
public record TablePattern(Namespace namespace, Pattern names) {
    public static TablePattern parse(String namespace, String expression) {
        try {
            return new TablePattern(
                    TableNames.parse(namespace, "table").namespace(),
                    Pattern.compile(expression, Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE));
        } catch (PatternSyntaxException malformed) {
            throw IcebergReadException.configuration("'%s' is not a regular expression: %s. For all tables, write .*"
                    .formatted(expression, malformed.getDescription()));
        }
    }

    public boolean matches(String table) {
        return names.matcher(table).matches();
    }

    /** The name within the namespace, if a table's full name is in it. */
    public Optional<String> nameIn(String fullName) {
        String prefix = namespace.isEmpty() ? "" : namespace + ".";
        return fullName.regionMatches(true, 0, prefix, 0, prefix.length())
                ? Optional.of(fullName.substring(prefix.length()))
                : Optional.empty();
    }
}
