package org.apache.nifi.processors.iceberg.sql.operator.key;

import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;

/** Gives every row a number of its own, without looking for an equal tuple. */
final class TupleList implements TupleIndex {
    private final long[][] words;
    private final MemoryAccount memory;
    private int size;

    TupleList(int width, MemoryAccount memory) {
        this.words = new long[width][0];
        this.memory = memory;
    }

    @Override
    public int[] numbers(long[][] columns, int rows, boolean add) {
        if (!add) {
            throw new IllegalStateException("A list has no index");
        }
        long capacity = size + rows > capacity() ? 4L * rows + 2L * size : capacity();
        for (int column = 0; column < words.length; column++) {
            words[column] = memory.grow(words[column], capacity);
            System.arraycopy(columns[column], 0, words[column], size, rows);
        }
        size += rows;
        return Vectors.range(size - rows, size);
    }

    @Override
    public long[] words(int[] numbers, int column) {
        long[] all = words[column];
        long[] taken = new long[numbers.length];
        for (int i = 0; i < taken.length; i++) {
            taken[i] = all[numbers[i]];
        }
        return taken;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public int capacity() {
        return words[0].length;
    }
}
