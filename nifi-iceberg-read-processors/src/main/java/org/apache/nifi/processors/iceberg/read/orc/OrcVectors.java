package org.apache.nifi.processors.iceberg.read.orc;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.read.file.RowSelection;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.apache.nifi.processors.iceberg.read.file.StoredType;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.DecimalColumnVector;
import org.apache.orc.storage.ql.exec.vector.DoubleColumnVector;
import org.apache.orc.storage.ql.exec.vector.ListColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.MapColumnVector;
import org.apache.orc.storage.ql.exec.vector.MultiValuedColumnVector;
import org.apache.orc.storage.ql.exec.vector.StructColumnVector;
import org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.jspecify.annotations.Nullable;

/** Copies values out of ORC's vectors, which its reader fills again for each batch. */
final class OrcVectors {
    private static final long SECONDS_PER_DAY = 86_400;
    private static final int INT96_BYTES = 12;

    @FunctionalInterface
    private interface Values {
        @Nullable
        Object at(int row);
    }

    private OrcVectors() {}

    static Function<RowSelection, Vector> column(
            StoredField<TypeDescription> field, TypeDescription root, VectorizedRowBatch batch) {
        Values values = values(field, batch.cols[positionIn(root, field)]);
        Type type = field.vectorType();
        return rows -> {
            VectorBuilder builder = VectorBuilder.of(type, rows.size());
            for (int index = 0; index < rows.size(); index++) {
                builder.append(values.at(rows.row(index)));
            }
            return builder.build();
        };
    }

    private static int positionIn(TypeDescription parent, StoredField<TypeDescription> child) {
        return parent.getChildren().stream()
                .map(TypeDescription::getId)
                .toList()
                .indexOf(child.source().getId());
    }

    private static Values values(StoredField<TypeDescription> field, ColumnVector vector) {
        if (field.shape() == StoredField.Shape.SHREDDED_VARIANT) {
            throw IcebergReadException.unsupported("it holds a shredded variant, which only Parquet may");
        }
        Values present =
                switch (vector) {
                    case StructColumnVector struct -> struct(field, struct.fields);
                    case ListColumnVector list ->
                        list(list, values(field.children().getFirst(), list.child));
                    case MapColumnVector map ->
                        list(map, struct(field.children().getFirst(), map.keys, map.values));
                    case LongColumnVector longs
                    when field.valueType().meaning() == StoredType.Meaning.BOOLEAN -> row -> longs.vector[row] != 0;
                    case LongColumnVector longs -> row -> longs.vector[row];
                    case DoubleColumnVector doubles -> row -> doubles.vector[row];
                    case DecimalColumnVector decimals ->
                        row -> decimals.vector[row].getHiveDecimal().bigDecimalValue();
                    case TimestampColumnVector timestamps ->
                        row -> int96(Math.floorDiv(timestamps.time[row], 1000), timestamps.nanos[row]);
                    case BytesColumnVector bytes ->
                        row -> bytes.length[row] == 0
                                ? new byte[0]
                                : ByteBuffer.wrap(bytes.vector[row], bytes.start[row], bytes.length[row]);
                    default -> row -> null;
                };
        return row -> {
            int at = vector.isRepeating ? 0 : row;
            return !vector.noNulls && vector.isNull[at] ? null : present.at(at);
        };
    }

    private static Values struct(StoredField<TypeDescription> struct, ColumnVector... vectors) {
        List<Values> fields = struct.children().stream()
                .map(child -> values(child, vectors[positionIn(struct.source(), child)]))
                .toList();
        return row -> {
            List<@Nullable Object> values = new ArrayList<>(fields.size());
            fields.forEach(field -> values.add(field.at(row)));
            return values;
        };
    }

    private static Values list(MultiValuedColumnVector list, Values elements) {
        return row -> {
            List<@Nullable Object> values = new ArrayList<>();
            for (int index = 0; index < list.lengths[row]; index++) {
                values.add(elements.at((int) list.offsets[row] + index));
            }
            return values;
        };
    }

    /** No long holds both ORC's range and its nanoseconds. */
    private static byte[] int96(long epochSecond, int nanos) {
        return ByteBuffer.allocate(INT96_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(TimeUnit.SECONDS.toNanos(Math.floorMod(epochSecond, SECONDS_PER_DAY)) + nanos)
                .putInt(Math.toIntExact(Math.floorDiv(epochSecond, SECONDS_PER_DAY) + StoredType.JULIAN_DAY_OF_EPOCH))
                .array();
    }
}
