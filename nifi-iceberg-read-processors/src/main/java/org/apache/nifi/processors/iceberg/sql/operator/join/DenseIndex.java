package org.apache.nifi.processors.iceberg.sql.operator.join;

import java.math.BigInteger;
import java.util.List;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.WideDecimalVector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.expression.SelectionVector;
import org.jspecify.annotations.Nullable;

/**
 * Integer keys that lie close together, as a bit for each value in their range. A key's number is the count of the bits
 * before its own. It is a fraction of a hash table's size, and keys that come in order are read in order.
 */
final class DenseIndex implements KeyIndex {
    private static final long VALUES_PER_KEY = 1024;
    private static final long SMALL_RANGE = 1 << 16;
    private static final long LARGE_RANGE = 1 << 25;
    private static final long VALUES_PER_KEY_IN_A_LARGE_RANGE = 64;

    private final long least;
    private final long[] bits;
    private final int[] bitsBefore;
    private final int size;

    private DenseIndex(LongVector keys, long least, long range, MemoryAccount memory) {
        this.least = least;
        bits = memory.longs((range >>> 6) + 1);
        bitsBefore = memory.ints(bits.length);
        for (int row = 0; row < keys.size(); row++) {
            if (!keys.isNull(row)) {
                long offset = keys.values()[row] - least;
                bits[(int) (offset >>> 6)] |= 1L << offset;
            }
        }
        int count = 0;
        for (int word = 0; word < bits.length; word++) {
            bitsBefore[word] = count;
            count += Long.bitCount(bits[word]);
        }
        size = count;
    }

    /** Null unless the keys are close enough. NULLs are left out. */
    static @Nullable DenseIndex of(Vector keys, MemoryAccount memory) {
        if (!(keys instanceof LongVector longs)) {
            return null;
        }
        long least = Long.MAX_VALUE;
        long greatest = Long.MIN_VALUE;
        for (int row = 0; row < keys.size(); row++) {
            if (!keys.isNull(row)) {
                least = Math.min(least, longs.values()[row]);
                greatest = Math.max(greatest, longs.values()[row]);
            }
        }
        long range = least > greatest ? 0 : greatest - least;
        long allowed = Math.max(
                Math.clamp(VALUES_PER_KEY * keys.size(), SMALL_RANGE, LARGE_RANGE),
                VALUES_PER_KEY_IN_A_LARGE_RANGE * keys.size());
        return range >= 0 && range <= allowed ? new DenseIndex(longs, least, range, memory) : null;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public int[] find(List<Vector> keys) {
        int[] numbers = new int[keys.getFirst().size()];
        find(narrow(keys.getFirst()), numbers);
        return numbers;
    }

    void find(LongVector keys, int[] numbers) {
        long[] values = keys.values();
        for (int row = 0; row < numbers.length; row++) {
            long offset = values[row] - least;
            int number = -1;
            if (offset >>> 6 < bits.length) {
                int word = (int) (offset >>> 6);
                // The key's bit moves to the top, and the bits of greater keys drop out.
                long upToKey = bits[word] << ~offset;
                number = (bitsBefore[word] + Long.bitCount(upToKey) - 1) | (int) (~upToKey >> 63);
            }
            numbers[row] = keys.isNull(row) ? -1 : number;
        }
    }

    @Override
    public int[] select(Vector keys) {
        LongVector longs = narrow(keys);
        LongVector dictionary = longs.dictionary();
        int[] codes = longs.codes();
        long[] values = (dictionary == null ? longs : dictionary).values();
        SelectionVector all = SelectionVector.all(keys.size());
        byte[] found = all.newMask();
        for (int row = 0; row < all.count(); row++) {
            found[row] = (byte) bitOf(values[codes == null ? row : codes[row]]);
        }
        return all.where(found).withoutNulls(longs).toArray();
    }

    /** Without a branch, since a filter's keys may as well lie outside the range as inside. */
    private long bitOf(long key) {
        long offset = key - least;
        long word = offset >>> 6;
        long inside = (word - bits.length) >> (Long.SIZE - 1);
        return bits[(int) (word & inside)] >>> offset & inside & 1;
    }

    /** A decimal that needs more than a long matches no key, just as NULL. */
    private static LongVector narrow(Vector keys) {
        if (keys instanceof LongVector longs) {
            return longs;
        }
        BigInteger[] wide = ((WideDecimalVector) keys).values();
        long[] values = new long[keys.size()];
        boolean[] absent = new boolean[keys.size()];
        for (int row = 0; row < values.length; row++) {
            values[row] = wide[row].longValue();
            absent[row] = keys.isNull(row) || wide[row].bitLength() >= Long.SIZE;
        }
        return new LongVector(keys.type(), values.length, absent, values);
    }
}
