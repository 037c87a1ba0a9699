package org.apache.nifi.processors.iceberg.record;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import org.apache.nifi.serialization.record.RecordSchema;
import org.jspecify.annotations.Nullable;

/** A row's array of values as the map that NiFi's MapRecord expects. It turns into a real map when it is first changed. */
final class FieldValues extends AbstractMap<String, @Nullable Object> {
    private final Layout layout;
    private final @Nullable Object[] values;
    private @Nullable Map<String, @Nullable Object> changed;

    /** What the rows of one schema share. */
    record Layout(RecordSchema schema, List<String> names, Map<String, Integer> positions) {
        static Layout of(RecordSchema schema) {
            List<String> names = schema.getFieldNames();
            Map<String, Integer> positions = new HashMap<>();
            names.forEach(name -> positions.put(name, positions.size()));
            return new Layout(schema, names, positions);
        }
    }

    FieldValues(Layout layout, @Nullable Object[] values) {
        this.layout = layout;
        this.values = values;
    }

    @Override
    public @Nullable Object get(Object name) {
        if (changed != null) {
            return changed.get(name);
        }
        Integer position = layout.positions().get(name);
        return position == null ? null : values[position];
    }

    @Override
    public boolean containsKey(Object name) {
        return (changed == null ? layout.positions() : changed).containsKey(name);
    }

    @Override
    public @Nullable Object put(String name, @Nullable Object value) {
        return changeable().put(name, value);
    }

    @Override
    public @Nullable Object remove(Object name) {
        return changeable().remove(name);
    }

    private Map<String, @Nullable Object> changeable() {
        if (changed == null) {
            changed = new LinkedHashMap<>(this);
        }
        return changed;
    }

    @Override
    public Set<Entry<String, @Nullable Object>> entrySet() {
        return changed == null ? new Entries() : changed.entrySet();
    }

    private final class Entries extends AbstractSet<Entry<String, @Nullable Object>> {
        @Override
        public int size() {
            return values.length;
        }

        @Override
        public Iterator<Entry<String, @Nullable Object>> iterator() {
            return new Iterator<>() {
                private int position;

                @Override
                public boolean hasNext() {
                    return position < values.length;
                }

                @Override
                public Entry<String, @Nullable Object> next() {
                    if (!hasNext()) {
                        throw new NoSuchElementException();
                    }
                    String name = layout.names().get(position);
                    return new SimpleImmutableEntry<String, @Nullable Object>(name, values[position++]);
                }
            };
        }
    }
}
