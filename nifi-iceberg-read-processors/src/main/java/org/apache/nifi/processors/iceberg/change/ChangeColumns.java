package org.apache.nifi.processors.iceberg.change;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.jspecify.annotations.Nullable;

/** Adds to each row what happened to it, and in which commit. */
public final class ChangeColumns {
    /** In the range that Iceberg reserves, far from the ids that it has given out. */
    private static final int TIMESTAMP_ID = Integer.MAX_VALUE - 199;

    private static final Types.NestedField TYPE =
            Types.NestedField.required(MetadataColumns.CHANGE_TYPE.fieldId(), "_change_type", Types.StringType.get());
    private static final Types.NestedField SNAPSHOT = Types.NestedField.required(
            MetadataColumns.COMMIT_SNAPSHOT_ID.fieldId(), "_commit_snapshot_id", Types.LongType.get());
    private static final Types.NestedField TIMESTAMP =
            Types.NestedField.required(TIMESTAMP_ID, "_commit_timestamp", Types.TimestampType.withZone());

    private final Types.StructType type;
    private final @Nullable Snapshot commit;
    private final BytesVector names;

    /** @param commit null only for a step that has no rows */
    ChangeColumns(Types.StructType columns, @Nullable Snapshot commit) {
        this.type = after(columns);
        this.commit = commit;
        VectorBuilder builder = VectorBuilder.of(TYPE.type(), ChangeType.values().length);
        Arrays.stream(ChangeType.values()).forEach(value -> builder.append(value.name()));
        this.names = (BytesVector) builder.build();
    }

    /** The columns, and the three of a change after them. */
    public static Types.StructType after(Types.StructType columns) {
        List<Types.NestedField> fields = new ArrayList<>(columns.fields());
        for (Types.NestedField added : List.of(TYPE, SNAPSHOT, TIMESTAMP)) {
            if (columns.field(added.name()) != null) {
                throw IcebergReadException.configuration("The table has a column " + added.name()
                        + " of its own, and changes need that name. Leave it out of Columns");
            }
            fields.add(added);
        }
        return Types.StructType.of(fields);
    }

    Types.StructType type() {
        return type;
    }

    Batch add(Batch rows, IntFunction<ChangeType> typeOfRow) {
        Snapshot snapshot = Objects.requireNonNull(commit);
        int[] codes = new int[rows.size()];
        Arrays.setAll(codes, row -> typeOfRow.apply(row).ordinal());
        List<Vector> vectors = new ArrayList<>(rows.columns());
        vectors.add(new BytesVector(TYPE.type(), rows.size(), null, names, codes));
        vectors.add(Vector.constant(SNAPSHOT.type(), snapshot.snapshotId(), rows.size()));
        vectors.add(Vector.constant(
                TIMESTAMP.type(), TimeUnit.MILLISECONDS.toMicros(snapshot.timestampMillis()), rows.size()));
        return new Batch(type, vectors, rows.size());
    }
}
