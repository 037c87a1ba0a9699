package org.apache.nifi.processors.iceberg.sql.operator.key;

/** Numbers tuples of words from zero, in the order in which they are added. Many threads may look up while none adds. */
sealed interface TupleIndex permits TupleHashTable, IdentityIndex, TupleList {
    /** Each row's number, or -1 where its tuple is new and is not to be added. */
    int[] numbers(long[][] columns, int rows, boolean add);

    /** One column of the tuples that have these numbers. */
    long[] words(int[] numbers, int column);

    int size();

    /** At least the size, and growing in large steps. */
    int capacity();
}
