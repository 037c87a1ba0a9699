package org.apache.nifi.processors.iceberg.testing;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BatchBuilder;
import org.apache.nifi.processors.iceberg.work.Source;

/** Makes batches from boxed values, and turns them back. */
public final class Batches {
    private Batches() {}

    /** A row that may hold nulls. */
    public static List<Object> row(Object... values) {
        return Arrays.asList(values);
    }

    public static Batch of(Types.StructType type, List<? extends List<?>> rows) {
        BatchBuilder builder = new BatchBuilder(type, rows.size());
        rows.forEach(builder::append);
        return builder.build();
    }

    public static List<List<Object>> rows(Batch batch) {
        return IntStream.range(0, batch.size())
                .mapToObj(row -> row(
                        batch.columns().stream().map(column -> column.get(row)).toArray()))
                .toList();
    }

    /** Reads a stream to its end, and closes it. */
    public static List<List<Object>> rows(Source<Batch> source) {
        return drain(source).stream().flatMap(batch -> rows(batch).stream()).toList();
    }

    public static <T> List<T> drain(Source<T> source) {
        try (source) {
            List<T> items = new ArrayList<>();
            for (T item = source.next(); item != null; item = source.next()) {
                items.add(item);
            }
            return items;
        }
    }
}
