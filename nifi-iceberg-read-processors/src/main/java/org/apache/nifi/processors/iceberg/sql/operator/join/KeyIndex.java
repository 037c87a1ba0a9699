package org.apache.nifi.processors.iceberg.sql.operator.join;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.expression.SelectionVector;
import org.apache.nifi.processors.iceberg.sql.operator.key.KeyTable;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.work.Cancellation;

/** Numbers the distinct keys of a join's build side from zero. Safe for several threads. */
sealed interface KeyIndex permits DenseIndex, KeyIndex.Hashed {
    int size();

    /** The number of each row's key, or -1. */
    int[] find(List<Vector> keys);

    /** The rows, ascending, that have one of the keys of a single column. */
    default int[] select(Vector keys) {
        return found(find(List.of(keys)), keys.size()).toArray();
    }

    /** The rows to which {@link #find} has given a number. */
    static SelectionVector found(int[] numbers, int rows) {
        SelectionVector all = SelectionVector.all(rows);
        byte[] found = all.newMask();
        for (int row = 0; row < rows; row++) {
            found[row] = (byte) (~numbers[row] >>> 31);
        }
        return all.where(found);
    }

    /**
     * @param nullMatchesNull for each column; a key with any other NULL is left out
     * @param numbers gets the number of each row's key, or -1
     */
    static KeyIndex of(
            List<Vector> keys,
            List<Boolean> nullMatchesNull,
            int[] numbers,
            MemoryAccount memory,
            Cancellation cancellation) {
        KeyIndex dense =
                keys.size() == 1 && !nullMatchesNull.getFirst() ? DenseIndex.of(keys.getFirst(), memory) : null;
        if (dense instanceof DenseIndex index) {
            index.find((LongVector) keys.getFirst(), numbers);
            return dense;
        }
        Arrays.fill(numbers, -1);
        KeyTable table = new KeyTable(keys.stream().map(Vector::type).toList(), KeyTable.Keys.ANY, memory);
        List<Vector> strict = IntStream.range(0, keys.size())
                .filter(column ->
                        !nullMatchesNull.get(column) && keys.get(column).nulls() != null)
                .mapToObj(keys::get)
                .toList();
        for (int from = 0; from < numbers.length; from += Batch.PREFERRED_ROWS) {
            cancellation.check();
            int[] all = Vectors.range(from, Math.min(numbers.length, from + Batch.PREFERRED_ROWS));
            int[] rows = strict.isEmpty()
                    ? all
                    : Arrays.stream(all)
                            .filter(row -> strict.stream().noneMatch(key -> key.isNull(row)))
                            .toArray();
            int[] added = table.add(Vectors.take(keys, rows, rows.length));
            for (int i = 0; i < rows.length; i++) {
                numbers[rows[i]] = added[i];
            }
        }
        return new Hashed(table);
    }

    record Hashed(KeyTable table) implements KeyIndex {
        @Override
        public int size() {
            return table.size();
        }

        @Override
        public int[] find(List<Vector> keys) {
            return table.find(keys);
        }
    }
}
