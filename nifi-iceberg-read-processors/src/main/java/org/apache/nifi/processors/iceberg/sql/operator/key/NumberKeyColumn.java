package org.apache.nifi.processors.iceberg.sql.operator.key;

import java.math.BigInteger;
import java.util.Arrays;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.WideDecimalVector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;

/**
 * A number is its own word. The lowest words are kept for NULL and for the numbers of a table, which holds the rare values
 * that would be among those words or that need more than a long.
 */
final class NumberKeyColumn implements KeyColumn {
    private static final long FIRST_NUMBERED = ABSENT + 1;
    private static final long FIRST_PLAIN = NULL + (1L << Integer.SIZE);

    private final Type type;
    private final BytesTable rare;

    NumberKeyColumn(Type type, MemoryAccount memory) {
        this.type = type;
        this.rare = new BytesTable(memory);
    }

    @Override
    public long[] words(Vector values, boolean add) {
        if (values instanceof WideDecimalVector decimals) {
            long[] words = new long[values.size()];
            Arrays.setAll(words, row -> values.isNull(row) ? NULL : word(decimals.values()[row], add));
            return words;
        }
        long[] plain = OrderedLongs.of(values);
        if (values.nulls() == null && allPlain(plain, values.size())) {
            return plain;
        }
        long[] words = new long[values.size()];
        for (int row = 0; row < words.length; row++) {
            long word = plain[row];
            words[row] = values.isNull(row) ? NULL : word >= FIRST_PLAIN ? word : word(BigInteger.valueOf(word), add);
        }
        return words;
    }

    private static boolean allPlain(long[] words, int size) {
        for (int row = 0; row < size; row++) {
            if (words[row] < FIRST_PLAIN) {
                return false;
            }
        }
        return true;
    }

    private long word(BigInteger value, boolean add) {
        if (value.bitLength() < Long.SIZE && value.longValue() >= FIRST_PLAIN) {
            return value.longValue();
        }
        byte[] bytes = value.toByteArray();
        int number = rare.number(bytes, 0, bytes.length, add);
        return number < 0 ? ABSENT : FIRST_NUMBERED + number;
    }

    @Override
    public Vector values(long[] words) {
        boolean[] nulls = KeyColumn.nulls(words);
        if (nulls == null && rare.size() == 0) {
            return OrderedLongs.toVector(type, words, null);
        }
        if (rare.size() > 0 && !OrderedLongs.fit(type)) {
            BigInteger[] values = Arrays.stream(words).mapToObj(this::value).toArray(BigInteger[]::new);
            return new WideDecimalVector(type, words.length, nulls, values);
        }
        long[] plain = new long[words.length];
        Arrays.setAll(
                plain,
                row -> words[row] >= FIRST_PLAIN
                        ? words[row]
                        : value(words[row]).longValue());
        return OrderedLongs.toVector(type, plain, nulls);
    }

    private BigInteger value(long word) {
        if (word == NULL) {
            return BigInteger.ZERO;
        }
        if (word >= FIRST_PLAIN) {
            return BigInteger.valueOf(word);
        }
        int number = (int) (word - FIRST_NUMBERED);
        return new BigInteger(rare.data(), rare.start(number), rare.end(number) - rare.start(number));
    }

    @Override
    public long portableHash(long word) {
        return word >= FIRST_PLAIN || word == NULL ? word : rare.hash((int) (word - FIRST_NUMBERED));
    }
}
