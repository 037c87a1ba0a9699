package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.key.OrderedLongs;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Workspace;
import org.jspecify.annotations.Nullable;

/** Percentiles of values that fit a long. It keeps them in any order, and at the end finds only the ranks that it needs. */
final class LongPercentile implements Accumulator.Collecting {
    private static final int SMALLEST_CHUNK = 4;
    private static final int LARGEST_CHUNK = 1 << 13;
    private static final int LEAST_WORDS_TAKEN_OVER = 64;
    private static final long CHUNK_OVERHEAD = 40;

    private final OrderedAggregate.Percentile percentile;
    private final Type argument;
    /** All ones if the order is descending, which reverses that of the words. */
    private final long flip;

    private final MemoryAccount memory;
    private @Nullable Chunk[] latest = {};
    /** It is a literal, which the first row shows to all accumulators of the function. */
    private final AtomicReference<@Nullable BigDecimal> fraction;

    private static final class Chunk {
        private final long[] words;
        private final @Nullable Chunk earlier;
        private int size;

        Chunk(long[] words, int size, @Nullable Chunk earlier) {
            this.words = words;
            this.size = size;
            this.earlier = earlier;
        }
    }

    LongPercentile(
            OrderedAggregate.Percentile percentile,
            Type argument,
            boolean descending,
            AtomicReference<@Nullable BigDecimal> fraction,
            MemoryAccount memory) {
        this.fraction = fraction;
        this.percentile = percentile;
        this.argument = argument;
        this.flip = descending ? -1 : 0;
        this.memory = memory;
    }

    @Override
    public void grow(int groups) {
        latest = memory.grow(latest, groups);
    }

    /** The arguments are the fraction and the value. */
    @Override
    public void add(int[] groups, List<Vector> arguments, int rows) {
        boolean[] skipped = NumericArguments.anyNull(arguments, rows);
        long[] words = OrderedLongs.keepingSignOfZero(arguments.getLast());
        boolean known = fraction.get() != null;
        for (int row = 0; row < rows; row++) {
            if (skipped == null || !skipped[row]) {
                if (!known) {
                    known = true;
                    fraction.set(OrderedAggregate.Percentile.exact(arguments.getFirst(), row));
                }
                append(groups[row], words[row] ^ flip);
            }
        }
    }

    private void append(int group, long word) {
        Chunk chunk = latest[group];
        if (chunk == null || chunk.size == chunk.words.length) {
            chunk = link(group, new long[chunk == null ? SMALLEST_CHUNK : Math.min(2 * chunk.size, LARGEST_CHUNK)], 0);
        }
        chunk.words[chunk.size++] = word;
    }

    private Chunk link(int group, long[] words, int size) {
        memory.reserve(CHUNK_OVERHEAD + (long) Long.BYTES * words.length);
        Chunk chunk = new Chunk(words, size, latest[group]);
        latest[group] = chunk;
        return chunk;
    }

    /** Takes over the other's large arrays, so that one is not used again. */
    @Override
    public void merge(Accumulator source, int[] from, int[] into, int count) {
        LongPercentile other = (LongPercentile) source;

        for (int i = 0; i < count; i++) {
            for (Chunk chunk = other.latest[from[i]]; chunk != null; chunk = chunk.earlier) {
                other.memory.release(CHUNK_OVERHEAD + (long) Long.BYTES * chunk.words.length);
                if (chunk.size >= LEAST_WORDS_TAKEN_OVER) {
                    link(into[i], chunk.words, chunk.size);
                } else {
                    for (int at = 0; at < chunk.size; at++) {
                        append(into[i], chunk.words[at]);
                    }
                }
            }
        }
    }

    @Override
    public Vector results(int from, int to) {
        VectorBuilder results = VectorBuilder.of(percentile.type(), to - from);
        for (int group = from; group < to; group++) {
            if (latest[group] == null) {
                results.appendNull();
                continue;
            }
            long[] words = gather(group);
            BigDecimal position = percentile.position(Objects.requireNonNull(fraction.get()), words.length);
            int rank = position.intValue();
            select(words, rank);
            long next = Arrays.stream(words, rank + 1, words.length).min().orElse(words[rank]);
            long[] neighbours = {words[rank] ^ flip, next ^ flip};
            percentile.append(OrderedLongs.toVector(argument, neighbours, null), 0, position, results);
            memory.releaseArray(words.length, Long.BYTES);
        }
        return results.build();
    }

    @Override
    public void export(BiConsumer<int[], List<Vector>> receiver) {
        int[] groups = new int[Batch.PREFERRED_ROWS];
        long[] words = new long[groups.length];
        int count = 0;
        for (int group = 0; group < latest.length; group++) {
            for (Chunk chunk = latest[group]; chunk != null; chunk = chunk.earlier) {
                for (int at = 0; at < chunk.size; at++) {
                    if (count == groups.length) {
                        export(groups, words, count, receiver);
                        count = 0;
                    }
                    groups[count] = group;
                    words[count++] = chunk.words[at];
                }
            }
        }
        if (count > 0) {
            export(groups, words, count, receiver);
        }
    }

    private static void export(int[] groups, long[] words, int count, BiConsumer<int[], List<Vector>> receiver) {
        receiver.accept(
                Arrays.copyOf(groups, count),
                List.of(new LongVector(Types.LongType.get(), count, null, Arrays.copyOf(words, count))));
    }

    @Override
    public void restore(int[] groups, List<Vector> columns, int rows) {
        long[] words = States.longs(columns.getFirst());
        for (int row = 0; row < rows; row++) {
            append(groups[row], words[row]);
        }
    }

    @Override
    public Vector resultOf(Part exported, long count, Workspace space) {
        BigDecimal position = percentile.position(Objects.requireNonNull(fraction.get()), count);
        long[] words;
        try (MemoryAccount buckets = space.memory().child()) {
            words = new RankSearch(buckets).neighbours(exported, position.longValue());
        }
        VectorBuilder result = VectorBuilder.of(percentile.type(), 1);
        percentile.append(
                OrderedLongs.toVector(argument, new long[] {words[0] ^ flip, words[1] ^ flip}, null),
                0,
                position,
                result);
        return result.build();
    }

    private long[] gather(int group) {
        long count = 0;
        for (Chunk chunk = latest[group]; chunk != null; chunk = chunk.earlier) {
            count += chunk.size;
        }
        long[] words = memory.longs(count);
        int filled = 0;
        for (Chunk chunk = latest[group]; chunk != null; chunk = chunk.earlier) {
            System.arraycopy(chunk.words, 0, words, filled, chunk.size);
            filled += chunk.size;
        }
        return words;
    }

    /** Puts the word of a rank in its place, with none that is less after it (Hoare's selection). */
    private static void select(long[] words, int rank) {
        int start = 0;
        int end = words.length;
        while (end - start > 1) {
            long pivot = words[ThreadLocalRandom.current().nextInt(start, end)];
            int less = moveToFront(words, start, end, pivot, 0);
            if (rank < less) {
                end = less;
                continue;
            }
            start = moveToFront(words, less, end, pivot, 1);
            if (rank < start) {
                return;
            }
        }
    }

    /** Moves the words whose comparison with the pivot is below a bound to the front, and returns where they end. */
    private static int moveToFront(long[] words, int start, int end, long pivot, int bound) {
        int front = start;
        for (int at = start; at < end; at++) {
            long word = words[at];
            words[at] = words[front];
            words[front] = word;
            front += (Long.compare(word, pivot) - bound) >>> 31;
        }
        return front;
    }
}
