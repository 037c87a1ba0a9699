package org.apache.nifi.processors.iceberg.read.column;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.StructVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.jspecify.annotations.Nullable;

/** Joins the two binary fields in which every format stores a variant. */
final class UnshreddedVariants {
    /** The encoding of a variant null, which a missing value stands for. */
    private static final byte VARIANT_NULL = 0;

    private UnshreddedVariants() {}

    /** The conversion, or null if the struct is not a variant. */
    static @Nullable UnaryOperator<Vector> from(StoredField<?> struct) {
        int metadata = struct.indexOf("metadata");
        int value = struct.indexOf("value");
        if (!isBinary(struct, metadata) || !isBinary(struct, value)) {
            return null;
        }
        return vector -> {
            List<Vector> fields = ((StructVector) vector).fields();
            return join(vector, (BytesVector) fields.get(metadata), (BytesVector) fields.get(value));
        };
    }

    private static boolean isBinary(StoredField<?> struct, int index) {
        return index >= 0 && struct.children().get(index).vectorType().typeId() == Type.TypeID.BINARY;
    }

    private static Vector join(Vector struct, BytesVector metadata, BytesVector values) {
        int size = struct.size();
        long total = 0;
        for (int row = 0; row < size; row++) {
            total += struct.isNull(row)
                    ? 0
                    : (long) Integer.BYTES + metadata.length(row) + Math.max(1, values.length(row));
        }
        ByteBuffer joined = ByteBuffer.allocate(ReadLimits.allocatable(total, "a batch of variants"))
                .order(ByteOrder.LITTLE_ENDIAN);
        int[] starts = new int[size];
        int[] ends = new int[size];
        for (int row = 0; row < size; row++) {
            if (struct.isNull(row)) {
                continue;
            }
            if (metadata.isNull(row)) {
                throw IcebergReadException.data("a variant has no metadata");
            }
            starts[row] = joined.position();
            joined.putInt(metadata.length(row)).put(metadata.data(), metadata.start(row), metadata.length(row));
            if (values.isNull(row)) {
                joined.put(VARIANT_NULL);
            } else {
                joined.put(values.data(), values.start(row), values.length(row));
            }
            ends[row] = joined.position();
        }
        return new BytesVector(Types.VariantType.get(), size, struct.nulls(), joined.array(), starts, ends);
    }
}
