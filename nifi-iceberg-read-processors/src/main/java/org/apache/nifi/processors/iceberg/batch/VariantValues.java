package org.apache.nifi.processors.iceberg.batch;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.VariantValue;

/** A variant in a {@link BytesVector}: the length of its metadata, the metadata, then the value, in Parquet's encoding. */
public final class VariantValues {
    private VariantValues() {}

    public static byte[] toBytes(Variant variant) {
        int metadataBytes = variant.metadata().sizeInBytes();
        int valueStart = Integer.BYTES + metadataBytes;
        ByteBuffer bytes =
                ByteBuffer.allocate(valueStart + variant.value().sizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
        bytes.putInt(0, metadataBytes);
        variant.metadata().writeTo(bytes, Integer.BYTES);
        variant.value().writeTo(bytes, valueStart);
        return bytes.array();
    }

    public static Variant read(BytesVector vector, int row) {
        VariantMetadata metadata = VariantMetadata.from(metadata(vector, row));
        return Variant.of(metadata, VariantValue.from(metadata, value(vector, row)));
    }

    public static ByteBuffer metadata(BytesVector vector, int row) {
        ByteBuffer bytes = bytesOf(vector, row);
        return bytes.slice(Integer.BYTES, bytes.getInt(0)).order(ByteOrder.LITTLE_ENDIAN);
    }

    public static ByteBuffer value(BytesVector vector, int row) {
        ByteBuffer bytes = bytesOf(vector, row);
        int start = Integer.BYTES + bytes.getInt(0);
        return bytes.slice(start, bytes.limit() - start).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static ByteBuffer bytesOf(BytesVector vector, int row) {
        return ByteBuffer.wrap(vector.copy(row)).order(ByteOrder.LITTLE_ENDIAN);
    }
}
