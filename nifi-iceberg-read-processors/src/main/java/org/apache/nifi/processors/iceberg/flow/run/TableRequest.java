package org.apache.nifi.processors.iceberg.flow.run;

import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.name.TableNames;

/** The table that a processor's properties name, as they were typed. */
public record TableRequest(String namespace, String name) {
    /** Stands in until the properties are evaluated, which can fail on an input's attributes. */
    public static final TableRequest UNKNOWN = new TableRequest("", "");

    public TableIdentifier identifier() {
        return TableNames.parse(namespace, name);
    }

    /** The attributes of a failure, which name the table even if its name is what could not be read. */
    public Map<String, String> diagnosis(String messageAttribute, IcebergReadException failure) {
        Map<String, String> attributes = new HashMap<>(Attributes.ofFailure(messageAttribute, failure));
        try {
            TableIdentifier table = identifier();
            attributes.put(Attributes.NAMESPACE, table.namespace().toString());
            attributes.put(Attributes.TABLE, table.name());
        } catch (IcebergReadException malformed) {
            attributes.put(Attributes.NAMESPACE, namespace);
            attributes.put(Attributes.TABLE, name);
        }
        return attributes;
    }

    @Override
    public String toString() {
        return name.isBlank() ? "the table" : namespace.isBlank() ? name : namespace + "." + name;
    }
}
