package org.apache.nifi.processors.iceberg.sql.operator.key;

/**
 * For one column whose words already count up from zero as its values first appear, so that no second table is needed. NULL
 * takes a number too, which moves the later words up by one.
 */
final class IdentityIndex implements TupleIndex {
    private static final int NO_NULL = Integer.MAX_VALUE;

    private int numberOfNull = NO_NULL;
    private int size;
    private int capacity = 16;

    @Override
    public int[] numbers(long[][] columns, int rows, boolean add) {
        long[] words = columns[0];
        int[] numbers = new int[rows];
        int seen = size;
        for (int row = 0; row < rows; row++) {
            long word = words[row];
            if (add && word == KeyColumn.NULL && numberOfNull == NO_NULL) {
                numberOfNull = seen;
            }
            numbers[row] = number(word);
            seen = Math.max(seen, numbers[row] + 1);
        }
        if (add) {
            size = seen;
            capacity = size > capacity ? size + size / 4 : capacity;
        }
        return numbers;
    }

    private int number(long word) {
        if (word >= 0) {
            return (int) word + (word < numberOfNull ? 0 : 1);
        }
        return word == KeyColumn.NULL && numberOfNull != NO_NULL ? numberOfNull : -1;
    }

    @Override
    public long[] words(int[] numbers, int column) {
        long[] words = new long[numbers.length];
        for (int i = 0; i < words.length; i++) {
            int number = numbers[i];
            words[i] = number == numberOfNull ? KeyColumn.NULL : number - (number < numberOfNull ? 0L : 1L);
        }
        return words;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public int capacity() {
        return capacity;
    }
}
