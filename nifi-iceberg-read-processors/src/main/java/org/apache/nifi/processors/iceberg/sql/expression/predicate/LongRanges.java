package org.apache.nifi.processors.iceberg.sql.expression.predicate;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.nifi.processors.iceberg.sql.expression.Constant;
import org.apache.nifi.processors.iceberg.sql.expression.SelectionVector;
import org.jspecify.annotations.Nullable;

/** Spans as the ranges of longs that lie in them. An end may have a fraction, or lie beyond what a long holds. */
final class LongRanges {
    private static final BigDecimal LEAST = BigDecimal.valueOf(Long.MIN_VALUE);
    private static final BigDecimal GREATEST = BigDecimal.valueOf(Long.MAX_VALUE);

    /** Up to this width, several ranges are looked up in a bitmap. */
    private static final long WIDEST_BITMAP = 1 << 20;

    private final long[] firsts;
    private final long[] lasts;
    /** From the first value on, and with a last word of zeros for all that lies outside. */
    private final long @Nullable [] bitmap;

    private LongRanges(long[] firsts, long[] lasts) {
        this.firsts = firsts;
        this.lasts = lasts;
        boolean narrow =
                firsts.length > 1 && Long.compareUnsigned(lasts[lasts.length - 1] - firsts[0], WIDEST_BITMAP) < 0;
        bitmap = narrow ? bitmapOf(firsts, lasts) : null;
    }

    private static long[] bitmapOf(long[] firsts, long[] lasts) {
        BitSet bits = new BitSet();
        for (int range = 0; range < firsts.length; range++) {
            bits.set((int) (firsts[range] - firsts[0]), (int) (lasts[range] - firsts[0]) + 1);
        }
        long[] words = bits.toLongArray();
        return Arrays.copyOf(words, words.length + 1);
    }

    static LongRanges of(List<ValueInterval> spans, Function<Constant, BigDecimal> position) {
        LongStream.Builder firsts = LongStream.builder();
        LongStream.Builder lasts = LongStream.builder();
        for (ValueInterval span : spans) {
            Constant lower = span.lower();
            Constant upper = span.upper();
            BigDecimal first = lower == null
                    ? LEAST
                    : firstFrom(position.apply(lower), span.includesLower()).max(LEAST);
            BigDecimal last = upper == null
                    ? GREATEST
                    : firstFrom(position.apply(upper), !span.includesUpper())
                            .subtract(BigDecimal.ONE)
                            .min(GREATEST);
            if (first.compareTo(last) <= 0) {
                firsts.add(first.longValueExact());
                lasts.add(last.longValueExact());
            }
        }
        return new LongRanges(firsts.build().toArray(), lasts.build().toArray());
    }

    private static BigDecimal firstFrom(BigDecimal position, boolean included) {
        return included
                ? position.setScale(0, RoundingMode.CEILING)
                : position.setScale(0, RoundingMode.FLOOR).add(BigDecimal.ONE);
    }

    SelectionVector select(long[] values, SelectionVector among, boolean wanted) {
        if (bitmap != null) {
            return selectInBitmap(bitmap, values, among, wanted);
        }
        return firsts.length == 1
                ? selectInOne(values, among, wanted)
                : among.where(row -> contains(values[row]) == wanted);
    }

    private SelectionVector selectInOne(long[] values, SelectionVector among, boolean wanted) {
        long first = firsts[0];
        long width = lasts[0] - first;
        int[] rows = among.rows();
        int count = among.count();
        long flip = wanted ? 1 : 0;
        byte[] passed = among.newMask();
        for (int i = 0; i < count; i++) {
            long offset = values[rows[i]] - first;
            // The borrow of an unsigned width - offset, since a branch here is mispredicted for much of the data.
            long outside = ((~width & offset) | (~(width ^ offset) & (width - offset))) >>> 63;
            passed[i] = (byte) (outside ^ flip);
        }
        return among.where(passed);
    }

    private SelectionVector selectInBitmap(long[] words, long[] values, SelectionVector among, boolean wanted) {
        long first = firsts[0];
        int[] rows = among.rows();
        long flip = wanted ? 0 : 1;
        byte[] passed = among.newMask();
        for (int i = 0; i < among.count(); i++) {
            long offset = values[rows[i]] - first;
            long beyond = (offset >>> 6) - (words.length - 1);
            int word = (int) (words.length - 1 + (beyond & beyond >> 63));
            passed[i] = (byte) ((words[word] >>> offset & 1) ^ flip);
        }
        return among.where(passed);
    }

    private boolean contains(long value) {
        int found = Arrays.binarySearch(firsts, value);
        return found >= 0 || (found < -1 && value <= lasts[-found - 2]);
    }
}
