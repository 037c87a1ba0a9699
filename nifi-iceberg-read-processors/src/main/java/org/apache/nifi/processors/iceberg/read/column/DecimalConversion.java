package org.apache.nifi.processors.iceberg.read.column;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.function.UnaryOperator;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.batch.WideDecimalVector;
import org.apache.nifi.processors.iceberg.read.file.StoredType;
import org.jspecify.annotations.Nullable;

/** Reads decimals of any storage. Remembers the last dictionary, and so is for one thread. */
final class DecimalConversion implements UnaryOperator<Vector> {
    private final StoredType stored;
    private final Types.DecimalType wanted;
    private @Nullable BytesVector dictionary;
    private @Nullable Vector dictionaryNumbers;

    DecimalConversion(StoredType stored, Types.DecimalType wanted) {
        this.stored = stored;
        this.wanted = wanted;
    }

    @Override
    public Vector apply(Vector vector) {
        Vector unscaled = vector instanceof BytesVector bytes ? toNumbers(bytes) : vector;
        if (stored.meaning() == StoredType.Meaning.UNSIGNED
                || stored.scale() != wanted.scale()
                || stored.precision() > wanted.precision()) {
            return checked(unscaled);
        }
        return unscaled instanceof WideDecimalVector wide
                ? new WideDecimalVector(wanted, vector.size(), vector.nulls(), wide.values())
                : ((LongVector) unscaled).as(wanted);
    }

    private Vector checked(Vector unscaled) {
        VectorBuilder decimals = VectorBuilder.of(wanted, unscaled.size());
        for (int row = 0; row < unscaled.size(); row++) {
            if (unscaled.isNull(row)) {
                decimals.appendNull();
                continue;
            }
            BigDecimal value = new BigDecimal(numberAt(unscaled, row), stored.scale())
                    .setScale(wanted.scale(), RoundingMode.UNNECESSARY);
            if (value.precision() > wanted.precision()) {
                throw new ArithmeticException(value + " is too large");
            }
            decimals.append(value);
        }
        return decimals.build();
    }

    private BigInteger numberAt(Vector unscaled, int row) {
        if (unscaled instanceof WideDecimalVector wide) {
            return wide.values()[row];
        }
        long bits = ((LongVector) unscaled).values()[row];
        return stored.meaning() == StoredType.Meaning.UNSIGNED
                ? new BigInteger(Long.toUnsignedString(bits))
                : BigInteger.valueOf(bits);
    }

    private Vector toNumbers(BytesVector bytes) {
        BytesVector entries = bytes.dictionary();
        int[] codes = bytes.codes();
        if (entries == null || codes == null) {
            return parse(bytes);
        }
        if (entries != dictionary || dictionaryNumbers == null) {
            dictionary = entries;
            dictionaryNumbers = parse(entries);
        }
        return Vector.coded(wanted, bytes.size(), bytes.nulls(), dictionaryNumbers, codes);
    }

    private Vector parse(BytesVector bytes) {
        byte[] data = bytes.data();
        long[] values = new long[bytes.size()];
        for (int row = 0; row < values.length; row++) {
            if (bytes.isNull(row)) {
                continue;
            }
            int end = bytes.end(row);
            int start = bytes.start(row);
            if (start == end) {
                throw new IllegalArgumentException("it has no bytes");
            }
            long value = data[start];
            for (int at = start + 1; at < end; at++) {
                if (value != (value << Byte.SIZE) >> Byte.SIZE) {
                    return parseWide(bytes);
                }
                value = (value << Byte.SIZE) | (data[at] & 0xFF);
            }
            values[row] = value;
        }
        return new LongVector(wanted, values.length, bytes.nulls(), values);
    }

    private Vector parseWide(BytesVector bytes) {
        BigInteger[] values = new BigInteger[bytes.size()];
        for (int row = 0; row < values.length; row++) {
            values[row] = bytes.isNull(row)
                    ? BigInteger.ZERO
                    : new BigInteger(bytes.data(), bytes.start(row), bytes.length(row));
        }
        return new WideDecimalVector(wanted, values.length, bytes.nulls(), values);
    }
}
