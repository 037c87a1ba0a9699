package org.apache.nifi.processors.iceberg.read.parquet.encoding;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;

/** Parquet's ALP encoding: floating-point numbers as scaled integers in bit-packed vectors, and the exceptions as they are. */
public final class AlpValues {
    /** The format prescribes these very constants, since another way to compute them may round differently. */
    private static final double[] DOUBLE_POWERS = {
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18
    };

    private static final double[] DOUBLE_FRACTIONS = {
        1e0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15, 1e-16,
        1e-17, 1e-18
    };
    private static final float[] FLOAT_POWERS = {1e0f, 1e1f, 1e2f, 1e3f, 1e4f, 1e5f, 1e6f, 1e7f, 1e8f, 1e9f, 1e10f};
    private static final float[] FLOAT_FRACTIONS = {
        1e0f, 1e-1f, 1e-2f, 1e-3f, 1e-4f, 1e-5f, 1e-6f, 1e-7f, 1e-8f, 1e-9f, 1e-10f
    };

    private AlpValues() {}

    /** The page's values in the plain encoding. There are no more than {@code entries}, each of {@code width} bytes. */
    public static byte[] toPlain(PageBytes input, int entries, int width) {
        int mode = input.readByte();
        int integerEncoding = input.readByte();
        if (mode != 0 || integerEncoding != 0) {
            throw IcebergReadException.unsupported(
                    "it has ALP pages of mode " + mode + " and integer encoding " + integerEncoding);
        }
        int vectorSize = 1 << Objects.checkIndex(input.readByte(), Short.SIZE);
        int count = Objects.checkIndex(input.readInt(), entries + 1);
        // The vectors follow each other without padding, so their offsets are not needed.
        input.claim((long) Math.ceilDiv(count, vectorSize) * Integer.BYTES);
        ByteBuffer plain = ByteBuffer.allocate(ReadLimits.allocatable((long) count * width, "a decoded page"))
                .order(ByteOrder.LITTLE_ENDIAN);
        for (int done = 0; done < count; done += vectorSize) {
            readVector(input, Math.min(vectorSize, count - done), width, plain);
        }
        return plain.array();
    }

    private static void readVector(PageBytes input, int size, int width, ByteBuffer plain) {
        int exponent = input.readByte();
        int factor = input.readByte();
        int exceptions = input.readByte() | input.readByte() << Byte.SIZE;
        long reference = width == Float.BYTES ? input.readInt() : PageBytes.longAt(input.data, input.claim(Long.BYTES));
        int bits = Objects.checkIndex(input.readByte(), width * Byte.SIZE + 1);
        int packed = input.claim(Math.ceilDiv((long) size * bits, Byte.SIZE));
        int first = plain.position();
        for (int index = 0; index < size; index++) {
            long encoded = reference + PageBytes.bitsAt(input.data, packed, (long) index * bits, bits);
            if (width == Float.BYTES) {
                plain.putFloat((int) encoded * FLOAT_POWERS[factor] * FLOAT_FRACTIONS[exponent]);
            } else {
                plain.putDouble(encoded * DOUBLE_POWERS[factor] * DOUBLE_FRACTIONS[exponent]);
            }
        }
        PageBytes positions = input.slice((long) exceptions * Short.BYTES);
        for (int exception = 0; exception < exceptions; exception++) {
            int position = Objects.checkIndex(positions.readByte() | positions.readByte() << Byte.SIZE, size);
            plain.put(first + position * width, input.data, input.claim(width), width);
        }
    }
}
