package org.apache.nifi.processors.iceberg.sql.operator.key;

import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RowBuffer;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.jspecify.annotations.Nullable;

/** Structs, lists and maps are numbered by their bytes, and the first of each is kept as it was. */
final class NestedKeyColumn implements KeyColumn {
    private final BytesKeyColumn encoded;
    private final RowBuffer firsts;
    private @Nullable Vector values;

    NestedKeyColumn(Type type, MemoryAccount memory) {
        this.encoded = new BytesKeyColumn(Types.BinaryType.get(), memory);
        this.firsts = new RowBuffer(List.of(type), memory, Cancellation.NEVER);
        firsts.add(List.of(Vector.constant(type, null, 1)), 1);
    }

    @Override
    public long[] words(Vector nested, boolean add) {
        long[] words = encoded.words(OrderedBytes.of(nested), add);
        if (add) {
            int[] rows = new int[words.length];
            int count = 0;
            for (int row = 0; row < words.length; row++) {
                if (position(words[row]) == firsts.size() + count) {
                    rows[count++] = row;
                }
            }
            if (count > 0) {
                firsts.add(List.of(nested.take(rows, count)), count);
            }
        }
        return words;
    }

    private static int position(long word) {
        return word == NULL ? 0 : (int) word + 1;
    }

    @Override
    public Vector values(long[] words) {
        if (values == null) {
            values = firsts.finish().column(0);
        }
        return values.take(
                Arrays.stream(words).mapToInt(NestedKeyColumn::position).toArray(), words.length);
    }

    @Override
    public long portableHash(long word) {
        return encoded.portableHash(word);
    }
}
