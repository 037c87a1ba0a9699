package org.apache.nifi.processors.iceberg.sql.operator.key;

import java.util.Arrays;
import java.util.Objects;
import java.util.stream.LongStream;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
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

    /** For each entry of that dictionary, its number plus one, or zero if no row has used it. */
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
        BytesVector bytes = (BytesVector) values;
        BytesVector entries = bytes.dictionary();
        if (entries == null || entries.size() > (add ? LARGEST_DICTIONARY : bytes.size())) {
            return plainWords(bytes, add);
        }
        if (!add) {
            return codedWords(bytes, new int[entries.size()], false);
        }
        if (entries != dictionary) {
            dictionary = entries;
            numbers = memory.grow(numbers, entries.size());
            Arrays.fill(numbers, 0, entries.size(), 0);
        }
        return codedWords(bytes, numbers, true);
    }

    private long[] plainWords(BytesVector bytes, boolean add) {
        int[] found = table.numbers(bytes, add);
        long[] words = new long[bytes.size()];
        for (int row = 0; row < words.length; row++) {
            words[row] = bytes.isNull(row) ? NULL : word(found[row]);
        }
        return words;
    }

    private long[] codedWords(BytesVector bytes, int[] known, boolean add) {
        int[] codes = Objects.requireNonNull(bytes.codes());
        boolean[] nulls = bytes.nulls();
        long[] words = new long[bytes.size()];
        int[] unknown = {};
        int count = 0;
        for (int row = 0; row < words.length; row++) {
            int code = codes[row];
            if (known[code] == 0 && (nulls == null || !nulls[row])) {
                unknown = count == 0 ? new int[words.length - row] : unknown;
                unknown[count++] = code;
                known[code] = -1;
            }
        }
        // Looked up together, they wait for the memory together.
        int[] found = table.numbers(Objects.requireNonNull(bytes.dictionary()).take(unknown, count), add);
        for (int i = 0; i < count; i++) {
            known[unknown[i]] = found[i] < 0 ? -1 : found[i] + 1;
        }
        for (int row = 0; row < words.length; row++) {
            words[row] = nulls != null && nulls[row] ? NULL : word(known[codes[row]] - 1);
        }
        return words;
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
