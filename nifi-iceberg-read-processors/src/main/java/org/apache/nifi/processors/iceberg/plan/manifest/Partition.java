package org.apache.nifi.processors.iceberg.plan.manifest;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/** A file's partition, as a value that can be a key. */
public record Partition(int specId, List<@Nullable Object> values) {
    public static Partition of(ContentFile<?> file) {
        StructLike tuple = file.partition();
        List<@Nullable Object> values = new ArrayList<>(tuple.size());
        for (int position = 0; position < tuple.size(); position++) {
            Object value = tuple.get(position, Object.class);
            values.add(value instanceof CharSequence text ? text.toString() : value);
        }
        return new Partition(file.specId(), values);
    }
}
