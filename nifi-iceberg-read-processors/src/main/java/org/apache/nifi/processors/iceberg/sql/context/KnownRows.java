package org.apache.nifi.processors.iceberg.sql.context;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.collections4.ListUtils;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BatchBuilder;
import org.jspecify.annotations.Nullable;

/** A few rows that are in the heap, in any form that {@link BatchBuilder#append(List)} takes. */
public record KnownRows(Types.StructType type, List<List<@Nullable Object>> rows) implements HeldTable {
    /** With optional fields. */
    public static Types.StructType typeOf(List<Map.Entry<String, ? extends Type>> columns) {
        return Types.StructType.of(IntStream.range(0, columns.size())
                .mapToObj(index -> Types.NestedField.optional(
                        index + 1,
                        columns.get(index).getKey(),
                        columns.get(index).getValue()))
                .toList());
    }

    @Override
    public long size() {
        return rows.size();
    }

    @Override
    public List<Supplier<Batch>> batches() {
        return ListUtils.partition(rows, Batch.PREFERRED_ROWS).stream()
                .<Supplier<Batch>>map(some -> () -> {
                    BatchBuilder batch = new BatchBuilder(type, some.size());
                    some.forEach(batch::append);
                    return batch.build();
                })
                .toList();
    }
}
