package org.apache.nifi.processors.iceberg.property;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.nifi.components.AllowableValue;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** The allowable values of a property, each with what it stands for. */
public final class AllowableValues<T> {
    private final Map<AllowableValue, T> meanings = new LinkedHashMap<>();

    public AllowableValues<T> add(String value, String displayName, T meaning, String description) {
        meanings.put(new AllowableValue(value, displayName, description), meaning);
        return this;
    }

    /** A required property whose default is the first choice. */
    public PropertyDescriptor.Builder property(String id, String displayName) {
        AllowableValue[] values = meanings.keySet().toArray(AllowableValue[]::new);
        return new PropertyDescriptor.Builder()
                .name(id)
                .displayName(displayName)
                .required(true)
                .allowableValues(values)
                .defaultValue(values[0].getValue());
    }

    public T of(PropertyContext context, PropertyDescriptor property) {
        String value = context.getProperty(property).getValue();
        return meanings.entrySet().stream()
                .filter(entry -> entry.getKey().getValue().equals(value))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElseThrow(() -> IcebergReadException.configuration(
                        "%s cannot be '%s'".formatted(property.getDisplayName(), value)));
    }
}
