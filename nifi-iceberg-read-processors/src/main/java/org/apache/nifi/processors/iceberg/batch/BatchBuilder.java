package org.apache.nifi.processors.iceberg.batch;

import java.util.List;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Collects rows into one batch that shares no array with where they came from. */
public final class BatchBuilder {
    private final Types.StructType type;
    private final List<VectorBuilder> columns;
    private int size;

    public BatchBuilder(Types.StructType type, int expectedRows) {
        this.type = type;
        this.columns = type.fields().stream()
                .map(field -> VectorBuilder.of(field.type(), expectedRows))
                .toList();
    }

    /** Adds a row of values in any form that {@link VectorBuilder#append(Object)} takes. */
    public void append(List<? extends @Nullable Object> row) {
        for (int column = 0; column < columns.size(); column++) {
            columns.get(column).append(row.get(column));
        }
        size++;
    }

    /** Adds the leading fields of one of Iceberg's rows. */
    public void append(StructLike row) {
        for (int column = 0; column < columns.size(); column++) {
            columns.get(column).append(row.get(column, Object.class));
        }
        size++;
    }

    public void append(Batch batch, int row) {
        for (int column = 0; column < columns.size(); column++) {
            columns.get(column).append(batch.column(column), row);
        }
        size++;
    }

    public int size() {
        return size;
    }

    /** About how much heap the rows take so far. */
    public long bytes() {
        long bytes = 0;
        for (VectorBuilder column : columns) {
            bytes += column.bytes();
        }
        return bytes;
    }

    public Batch build() {
        return new Batch(type, columns.stream().map(VectorBuilder::build).toList(), size);
    }
}
