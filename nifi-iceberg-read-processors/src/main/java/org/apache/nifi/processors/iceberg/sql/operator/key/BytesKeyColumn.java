package org.apache.nifi.processors.iceberg.sql.operator.key;

import java.util.Arrays;
import java.util.Objects;
import java.util.stream.LongStream;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.EntryNumbers;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.jspecify.annotations.Nullable;

/** A string's word is its number in a table. The entries of a dictionary are looked up once, not for each row. */
final class BytesKeyColumn implements KeyColumn {
    private static final int LARGEST_DICTIONARY = 1 << 18;
    private static final int LARGEST_OWN_DICTIONARY = 1 << 12;

    private final Type type;
    private final BytesTable table;
    private final MemoryAccount memory;
    private volatile @Nullable BytesVector ownDictionary;
    private @Nullable BytesVector dictionary;

    /** Those of that dictionary's entries, as {@link EntryNumbers} keeps them. */
    private int[] numbers = {};

    BytesKeyColumn(Type type, MemoryAccount memory) {
        this.type = type;
        this.memory = memory;
        this.table = new BytesTable(memory);
    }

    int size() {
        return table.size();
    }

    @Override
    public long[] words(Vector values, boolean add) {
        int[] found = numbers((BytesVector) values, add);
        boolean[] nulls = values.nulls();
        long[] words = new long[values.size()];
        for (int row = 0; row < words.length; row++) {
            words[row] = nulls != null && nulls[row] ? NULL : word(found[row]);
        }
        return words;
    }

    private int[] numbers(BytesVector bytes, boolean add) {
        BytesVector entries = bytes.dictionary();
        if (entries == null || entries.size() > (add ? LARGEST_DICTIONARY : bytes.size())) {
            return table.numbers(bytes, add);
        }
        if (!add) {
            return ofEntries(bytes, entries, new int[entries.size()], false);
        }
        if (entries != dictionary) {
            dictionary = entries;
            numbers = memory.grow(numbers, entries.size());
            Arrays.fill(numbers, 0, entries.size(), 0);
        }
        return ofEntries(bytes, entries, numbers, true);
    }

    private int[] ofEntries(BytesVector bytes, BytesVector entries, int[] known, boolean add) {
        return EntryNumbers.of(
                Objects.requireNonNull(bytes.codes()),
                bytes.nulls(),
                bytes.size(),
                known,
                some -> table.numbers(entries.take(some, some.length), add));
    }

    private static long word(int number) {
        return number < 0 ? ABSENT : number;
    }

    @Override
    public Vector values(long[] words) {
        return table.size() > 0 && table.size() <= Math.min(words.length, LARGEST_OWN_DICTIONARY)
                ? codedValues(words)
                : plainValues(words);
    }

    /** Whoever groups these again looks each string up once. */
    private Vector codedValues(long[] words) {
        BytesVector entries = ownDictionary;
        if (entries == null || entries.size() != table.size()) {
            entries = plainValues(LongStream.range(0, table.size()).toArray());
            ownDictionary = entries;
        }
        int[] codes = new int[words.length];
        Arrays.setAll(codes, row -> words[row] == NULL ? 0 : (int) words[row]);
        return new BytesVector(type, words.length, KeyColumn.nulls(words), entries, codes);
    }

    private BytesVector plainValues(long[] words) {
        int[] starts = new int[words.length];
        int[] ends = new int[words.length];
        for (int row = 0; row < words.length; row++) {
            if (words[row] != NULL) {
                starts[row] = table.start((int) words[row]);
                ends[row] = table.end((int) words[row]);
            }
        }
        return new BytesVector(type, words.length, KeyColumn.nulls(words), table.data(), starts, ends);
    }

    @Override
    public long portableHash(long word) {
        return word == NULL ? NULL : table.hash((int) word);
    }
}
