package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.util.Arrays;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.work.Sources;

/** Finds a rank among longs that do not fit the memory. Each pass counts them into buckets, and goes on within one bucket. */
final class RankSearch {
    private static final int BUCKET_BITS = 12;

    private final long[] counts;
    private final long[] least;
    private final long[] greatest;

    RankSearch(MemoryAccount memory) {
        counts = memory.longs(1 << BUCKET_BITS);
        least = memory.longs(counts.length);
        greatest = memory.longs(counts.length);
    }

    /**
     * The value of a rank, counted from zero, and that of the next. The last rank is its own next.
     *
     * @param values has them in its first column, and is opened up to six times
     */
    long[] neighbours(Part values, long rank) {
        long low = Long.MIN_VALUE;
        long high = Long.MAX_VALUE;
        long within = rank;
        Long above = null;
        while (true) {
            count(values, low, high);
            int bucket = 0;
            while (within >= counts[bucket]) {
                within -= counts[bucket++];
            }
            for (int later = counts.length - 1; later > bucket; later--) {
                if (counts[later] > 0) {
                    above = least[later];
                }
            }
            low = least[bucket];
            high = greatest[bucket];
            if (low == high) {
                return new long[] {low, within + 1 < counts[bucket] || above == null ? low : above};
            }
        }
    }

    private void count(Part values, long low, long high) {
        Arrays.fill(counts, 0);
        Arrays.fill(least, Long.MAX_VALUE);
        Arrays.fill(greatest, Long.MIN_VALUE);
        int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(high - low) - BUCKET_BITS);
        Sources.forEach(values.open(), batch -> {
            long[] words = States.longs(batch.column(0));
            for (int row = 0; row < batch.size(); row++) {
                long word = words[row];
                if (word >= low && word <= high) {
                    int bucket = (int) ((word - low) >>> shift);
                    counts[bucket]++;
                    least[bucket] = Math.min(least[bucket], word);
                    greatest[bucket] = Math.max(greatest[bucket], word);
                }
            }
        });
    }
}
