package org.apache.nifi.processors.iceberg.sql.operator.key;

import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.jspecify.annotations.Nullable;

/** One column of a key, whose values it turns into longs that are equal when the values are. */
sealed interface KeyColumn permits NumberKeyColumn, BytesKeyColumn, NestedKeyColumn {
    long NULL = Long.MIN_VALUE;

    /** What a look-up gives for a value that was never added. */
    long ABSENT = NULL + 1;

    static KeyColumn of(Type type, MemoryAccount memory) {
        if (type.isNestedType()) {
            return new NestedKeyColumn(type, memory);
        }
        return OrderedLongs.fit(type) || type.typeId() == Type.TypeID.DECIMAL
                ? new NumberKeyColumn(type, memory)
                : new BytesKeyColumn(type, memory);
    }

    /**
     * A word for each row, perhaps in the vector's own array.
     *
     * @param add false to change nothing, which is safe for several threads
     */
    long[] words(Vector values, boolean add);

    /** The values of these words. Nothing is added afterwards. */
    Vector values(long[] words);

    /** A hash of the value itself, which another column of the same type gives too. */
    long portableHash(long word);

    static boolean @Nullable [] nulls(long[] words) {
        boolean[] nulls = new boolean[words.length];
        boolean any = false;
        for (int row = 0; row < words.length; row++) {
            nulls[row] = words[row] == NULL;
            any |= nulls[row];
        }
        return any ? nulls : null;
    }
}
