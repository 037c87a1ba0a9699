package org.apache.nifi.processors.iceberg.batch;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.iceberg.variants.Variant;
import org.jspecify.annotations.Nullable;

final class PrimitiveBuilders {
    private PrimitiveBuilders() {}

    static final class Booleans extends VectorBuilder {
        private boolean[] values;

        Booleans(Type type, int capacity) {
            super(type, capacity);
            values = new boolean[capacity];
        }

        @Override
        void grow(int newCapacity) {
            values = Arrays.copyOf(values, newCapacity);
        }

        @Override
        void set(Object value) {
            values[size] = (Boolean) value;
        }

        @Override
        void set(Vector source, int row) {
            values[size] = ((BooleanVector) source).values()[row];
        }

        @Override
        public long bytes() {
            return size;
        }

        @Override
        public Vector build() {
            return new BooleanVector(type, size, nulls, values);
        }
    }

    static class Longs extends VectorBuilder {
        long[] values;

        Longs(Type type, int capacity) {
            super(type, capacity);
            values = new long[capacity];
        }

        @Override
        void grow(int newCapacity) {
            values = Arrays.copyOf(values, newCapacity);
        }

        @Override
        void set(Object value) {
            boolean nanos = type.typeId() == Type.TypeID.TIMESTAMP_NANO;
            values[size] = switch (value) {
                case LocalDate date -> date.toEpochDay();
                case LocalTime time -> DateTimeUtil.microsFromTime(time);
                case LocalDateTime local -> sinceEpoch(local.toEpochSecond(ZoneOffset.UTC), local.getNano(), nanos);
                case OffsetDateTime instant -> sinceEpoch(instant.toEpochSecond(), instant.getNano(), nanos);
                default -> ((Number) value).longValue();
            };
        }

        private static long sinceEpoch(long seconds, int nanoOfSecond, boolean nanos) {
            long perSecond = nanos ? 1_000_000_000L : 1_000_000L;
            long fraction = nanos ? nanoOfSecond : nanoOfSecond / 1000;
            // The earliest second of the range overflows by itself, and is brought back by its fraction.
            return seconds < 0
                    ? Math.addExact(Math.multiplyExact(seconds + 1, perSecond), fraction - perSecond)
                    : Math.addExact(Math.multiplyExact(seconds, perSecond), fraction);
        }

        @Override
        void set(Vector source, int row) {
            values[size] = ((LongVector) source).values()[row];
        }

        @Override
        public long bytes() {
            return 8L * size;
        }

        @Override
        public Vector build() {
            return new LongVector(type, size, nulls, values);
        }
    }

    /** Stays on longs until a value does not fit. */
    static final class Decimals extends Longs {
        private static final long BYTES_PER_WIDE_VALUE = 84;

        private @Nullable BigInteger @Nullable [] wide;

        Decimals(Type type, int capacity) {
            super(type, capacity);
        }

        @Override
        void grow(int newCapacity) {
            super.grow(newCapacity);
            wide = wide == null ? null : Arrays.copyOf(wide, newCapacity);
        }

        @Override
        void set(Object value) {
            int scale = ((Types.DecimalType) type).scale();
            setUnscaled(((BigDecimal) value)
                    .setScale(scale, RoundingMode.UNNECESSARY)
                    .unscaledValue());
        }

        @Override
        void set(Vector source, int row) {
            if (source instanceof WideDecimalVector decimals) {
                setUnscaled(decimals.values()[row]);
            } else {
                super.set(source, row);
            }
        }

        private void setUnscaled(BigInteger unscaled) {
            if (unscaled.bitLength() < Long.SIZE) {
                values[size] = unscaled.longValue();
                return;
            }
            if (wide == null) {
                wide = new BigInteger[values.length];
            }
            wide[size] = unscaled;
        }

        @Override
        public long bytes() {
            return wide == null ? super.bytes() : BYTES_PER_WIDE_VALUE * size;
        }

        @Override
        public Vector build() {
            if (wide == null) {
                return super.build();
            }
            BigInteger[] all = new BigInteger[size];
            for (int row = 0; row < size; row++) {
                BigInteger large = wide[row];
                all[row] = large == null ? BigInteger.valueOf(values[row]) : large;
            }
            return new WideDecimalVector(type, size, nulls, all);
        }
    }

    static final class Doubles extends VectorBuilder {
        private double[] values;

        Doubles(Type type, int capacity) {
            super(type, capacity);
            values = new double[capacity];
        }

        @Override
        void grow(int newCapacity) {
            values = Arrays.copyOf(values, newCapacity);
        }

        @Override
        void set(Object value) {
            Number number = (Number) value;
            values[size] = type.typeId() == Type.TypeID.FLOAT ? number.floatValue() : number.doubleValue();
        }

        @Override
        void set(Vector source, int row) {
            values[size] = ((DoubleVector) source).values()[row];
        }

        @Override
        public long bytes() {
            return 8L * size;
        }

        @Override
        public Vector build() {
            return new DoubleVector(type, size, nulls, values);
        }
    }

    static final class Bytes extends VectorBuilder {
        private byte[] data;
        private int used;
        private int[] starts;
        private int[] ends;

        Bytes(Type type, int capacity) {
            super(type, capacity);
            data = new byte[capacity];
            starts = new int[capacity];
            ends = new int[capacity];
        }

        @Override
        void grow(int newCapacity) {
            starts = Arrays.copyOf(starts, newCapacity);
            ends = Arrays.copyOf(ends, newCapacity);
        }

        @Override
        void set(Object value) {
            byte[] bytes =
                    switch (value) {
                        case CharSequence text -> text.toString().getBytes(StandardCharsets.UTF_8);
                        case ByteBuffer buffer -> ByteBuffers.toByteArray(buffer);
                        case UUID uuid -> UUIDUtil.convert(uuid);
                        case Variant variant -> VariantValues.toBytes(variant);
                        default -> (byte[]) value;
                    };
            set(bytes, 0, bytes.length);
        }

        @Override
        void set(Vector source, int row) {
            BytesVector bytes = (BytesVector) source;
            set(bytes.data(), bytes.start(row), bytes.length(row));
        }

        private void set(byte[] bytes, int start, int length) {
            int end = Math.addExact(used, length);
            if (end > data.length) {
                data = Arrays.copyOf(data, Math.max(end, 2 * data.length));
            }
            System.arraycopy(bytes, start, data, used, length);
            starts[size] = used;
            ends[size] = end;
            used = end;
        }

        @Override
        public long bytes() {
            return 8L * size + used;
        }

        @Override
        public Vector build() {
            return new BytesVector(type, size, nulls, data, starts, ends);
        }
    }
}
