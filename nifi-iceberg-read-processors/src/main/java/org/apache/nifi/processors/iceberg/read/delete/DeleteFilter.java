package org.apache.nifi.processors.iceberg.read.delete;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.read.column.FileColumns;
import org.apache.nifi.processors.iceberg.read.column.RowRun;
import org.apache.nifi.processors.iceberg.read.scan.RowMask;
import org.jspecify.annotations.Nullable;

/**
 * Which rows of a file to give, as far as deletes decide it.
 *
 * @param excluded rows that these delete are left out
 * @param required if present, only rows that these delete are given
 */
record DeleteFilter(Deletes excluded, @Nullable Deletes required, DeleteCache.Pins pins) implements RowMask {
    @Override
    public void release() {
        pins.close();
    }

    @Override
    public boolean isEmpty() {
        return required != null
                && required.positions().isEmpty()
                && required.equalities().isEmpty();
    }

    @Override
    public List<Types.NestedField> keyColumns() {
        return required == null
                ? excluded.keyColumns()
                : Stream.concat(excluded.keyColumns().stream(), required.keyColumns().stream())
                        .toList();
    }

    @Override
    public boolean mayKeepAny(long first, long count) {
        return !excluded.surelyDeletesAll(first, count) && (required == null || required.mayDeleteAny(first, count));
    }

    @Override
    public Consumer<RowRun> bind(FileColumns<?> columns) {
        Function<RowRun, boolean[]> dropped = excluded.bind(columns);
        Function<RowRun, boolean[]> needed = required == null ? null : required.bind(columns);
        return run -> {
            int size = run.size();
            if (needed == null && !excluded.mayDeleteAny(run.position(0), size)) {
                return;
            }
            boolean[] drop = dropped.apply(run);
            if (needed != null) {
                boolean[] need = needed.apply(run);
                for (int row = 0; row < size; row++) {
                    drop[row] |= !need[row];
                }
            }
            int[] kept = new int[size];
            int count = 0;
            for (int row = 0; row < size; row++) {
                kept[count] = row;
                count += drop[row] ? 0 : 1;
            }
            run.keep(kept, count);
        };
    }
}
