package org.apache.nifi.processors.iceberg.sql.operator.key;

import java.util.Arrays;
import java.util.List;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.jspecify.annotations.Nullable;

/** Finds neighbouring rows that plainly have one key, as the lines of an order do, so that only the first is looked up. */
final class KeyRuns {
    private static final int SAMPLE_ROWS = 128;
    private static final int SHORTEST_USEFUL_RUN = 4;

    private KeyRuns() {}

    /** The first row of each run, or null if the runs are too short to save work. Two runs may have the same key. */
    static int @Nullable [] starts(List<Vector> keys) {
        int rows = keys.getFirst().size();
        return rows < SAMPLE_ROWS || starts(keys, SAMPLE_ROWS).length > SAMPLE_ROWS / SHORTEST_USEFUL_RUN
                ? null
                : starts(keys, rows);
    }

    /** Gives each row the value of its run. */
    static int[] spread(int[] values, int[] starts, int rows) {
        int[] spread = new int[rows];
        for (int run = 0; run < starts.length; run++) {
            Arrays.fill(spread, starts[run], run + 1 < starts.length ? starts[run + 1] : rows, values[run]);
        }
        return spread;
    }

    private static int[] starts(List<Vector> keys, int rows) {
        int[] changes = new int[rows];
        changes[0] = 1;
        keys.forEach(key -> noteChanges(key, changes));
        int count = 0;
        for (int row = 0; row < rows; row++) {
            int changed = HashSlots.allOnesUnlessZero(changes[row]);
            changes[count] = row;
            count -= changed;
        }
        return Arrays.copyOf(changes, count);
    }

    /** Makes the element of each row that may differ from the one before it other than zero. */
    private static void noteChanges(Vector key, int[] changes) {
        int[] codes = key.codes();
        if (codes != null) {
            for (int row = 1; row < changes.length; row++) {
                changes[row] |= codes[row] ^ codes[row - 1];
            }
        } else if (key instanceof LongVector longs) {
            long[] values = longs.values();
            for (int row = 1; row < changes.length; row++) {
                changes[row] |= HashSlots.allOnesUnlessZero(values[row] ^ values[row - 1]);
            }
        } else if (key instanceof BytesVector bytes) {
            for (int row = 1; row < changes.length; row++) {
                changes[row] |= (bytes.start(row) ^ bytes.start(row - 1)) | (bytes.end(row) ^ bytes.end(row - 1));
            }
        } else {
            Arrays.fill(changes, 1);
        }
        boolean[] nulls = key.nulls();
        for (int row = 1; nulls != null && row < changes.length; row++) {
            changes[row] |= nulls[row] == nulls[row - 1] ? 0 : 1;
        }
    }
}
