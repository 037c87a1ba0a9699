package org.apache.nifi.processors.iceberg.sql.operator.key;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.jspecify.annotations.Nullable;

/**
 * Numbers keys from zero, in the order in which they are added. Equal keys have one number, unless they are {@link Keys#UNCHECKED}.
 * NULL equals NULL, NaN equals NaN, and the two
 * zeros are equal. Many threads may look up while none adds.
 */
public final class KeyTable {
    private static final int STRINGS_TO_PARTITION_BY = 1 << 11;

    private final List<KeyColumn> columns;
    private final TupleIndex table;
    private final @Nullable PerfectHashIndex grid;
    private final @Nullable CodedKeys coded;

    /** What is known of the keys that will be added. */
    public enum Keys {
        ANY,
        /** They are likely to come many times each. */
        REPEATING,
        /** They so seldom repeat that it need not look: an equal key may get another number, and none can be found. */
        UNCHECKED
    }

    /** @param types at least one */
    public KeyTable(List<Type> types, Keys expected, MemoryAccount memory) {
        columns = types.stream().map(type -> KeyColumn.of(type, memory)).toList();
        if (columns.size() == 1 && columns.getFirst() instanceof BytesKeyColumn) {
            table = new IdentityIndex();
        } else {
            table = expected == Keys.UNCHECKED
                    ? new TupleList(types.size(), memory)
                    : new TupleHashTable(types.size(), memory);
        }
        boolean repeating = expected == Keys.REPEATING;
        coded = repeating ? new CodedKeys() : null;
        grid = repeating && table instanceof TupleHashTable hashed
                ? new PerfectHashIndex(hashed, types.size(), memory)
                : null;
    }

    /** The number of each row's key, which is added if it is new. */
    public int[] add(List<Vector> keys) {
        int[] numbers = coded == null ? null : coded.numbers(keys, this::addEach);
        return numbers == null ? numbers(keys, this::addEach) : numbers;
    }

    private int[] addEach(List<Vector> keys) {
        int rows = keys.getFirst().size();
        long[][] words = words(keys, true);
        return grid == null ? table.numbers(words, rows, true) : grid.add(words, rows);
    }

    /** The number of each row's key, or -1. */
    public int[] find(List<Vector> keys) {
        return numbers(
                keys, some -> table.numbers(words(some, false), some.getFirst().size(), false));
    }

    private static int[] numbers(List<Vector> keys, Function<List<Vector>, int[]> ofEach) {
        int[] starts = KeyRuns.starts(keys);
        return starts == null
                ? ofEach.apply(keys)
                : KeyRuns.spread(
                        ofEach.apply(Vectors.take(keys, starts, starts.length)),
                        starts,
                        keys.getFirst().size());
    }

    private long[][] words(List<Vector> keys, boolean add) {
        long[][] words = new long[columns.size()][];
        Arrays.setAll(words, column -> columns.get(column).words(keys.get(column), add));
        return words;
    }

    public int size() {
        return table.size();
    }

    /** At least the size, and growing in large steps, for arrays that have an element for each key. */
    public int capacity() {
        return table.capacity();
    }

    /** The keys of these numbers. Nothing is added afterwards. */
    public List<Vector> keys(int[] numbers) {
        List<Vector> keys = new ArrayList<>();
        for (int column = 0; column < columns.size(); column++) {
            keys.add(columns.get(column).values(table.words(numbers, column)));
        }
        return keys;
    }

    /**
     * The columns to partition by. Each partition keeps its own copy of the strings that it meets, so a column with many
     * different ones is taken alone, and each of those is kept once.
     */
    public int[] partitionColumns() {
        int[] chosen = IntStream.range(0, columns.size()).toArray();
        int most = STRINGS_TO_PARTITION_BY;
        for (int column = 0; column < columns.size(); column++) {
            if (columns.get(column) instanceof BytesKeyColumn strings && strings.size() > most) {
                most = strings.size();
                chosen = new int[] {column};
            }
        }
        return chosen;
    }

    /** Spreads keys over {@code 1 << bits} partitions by some columns, in the same way in every table. */
    public int[] partitions(int[] numbers, int[] by, int bits) {
        long[] hashes = new long[numbers.length];
        for (int column : by) {
            KeyColumn key = columns.get(column);
            long[] words = table.words(numbers, column);
            for (int i = 0; i < hashes.length; i++) {
                hashes[i] = HashSlots.mix(hashes[i] + 1, key.portableHash(words[i]));
            }
        }
        int[] partitions = new int[numbers.length];
        for (int i = 0; i < partitions.length; i++) {
            partitions[i] = (int) (hashes[i] >>> Integer.SIZE >>> (Integer.SIZE - bits));
        }
        return partitions;
    }
}
