package org.apache.nifi.processors.iceberg.format.encode;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.iceberg.types.Types;

/** The names under which a struct's fields are written. A name that can stay always does. */
public final class FieldNames {
    private FieldNames() {}

    /** A query may give two columns one name. The second of them gets {@code _2}, and so on. */
    public static List<String> unique(Types.StructType type) {
        return rename(type.fields().stream().map(Types.NestedField::name).toList(), name -> name);
    }

    /** Also puts an underscore in place of each character that Avro forbids, and before a leading digit. */
    public static List<String> forAvro(Types.StructType type) {
        return rename(unique(type), FieldNames::legalInAvro);
    }

    private static List<String> rename(List<String> names, UnaryOperator<String> legal) {
        Set<String> taken = new HashSet<>(names);
        Set<String> kept = new HashSet<>();
        List<String> result = new ArrayList<>();
        for (String name : names) {
            String base = legal.apply(name);
            String chosen = base;
            if (!base.equals(name) || !kept.add(name)) {
                for (int suffix = 2; !taken.add(chosen); suffix++) {
                    chosen = base + "_" + suffix;
                }
            }
            result.add(chosen);
        }
        return result;
    }

    private static String legalInAvro(String name) {
        StringBuilder legal = new StringBuilder();
        if (name.isEmpty() || Character.isDigit(name.charAt(0))) {
            legal.append('_');
        }
        name.chars().forEach(character -> legal.append(Character.isLetterOrDigit(character) ? (char) character : '_'));
        return legal.toString();
    }
}
