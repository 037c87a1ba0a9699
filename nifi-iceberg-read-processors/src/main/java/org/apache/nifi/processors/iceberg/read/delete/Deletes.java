package org.apache.nifi.processors.iceberg.read.delete;

import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.read.column.FileColumns;
import org.apache.nifi.processors.iceberg.read.column.RowRun;
import org.roaringbitmap.RoaringBitmap;

/** The loaded deletes that apply to one data file. */
record Deletes(RoaringBitmap positions, List<EqualityDeletes> equalities) {

    List<Types.NestedField> keyColumns() {
        return equalities.stream()
                .flatMap(deletes -> deletes.key().columns().fields().stream())
                .toList();
    }

    boolean mayDeleteAny(long first, long count) {
        return !equalities.isEmpty() || (!positions.isEmpty() && positions.intersects(first, first + count));
    }

    boolean surelyDeletesAll(long first, long count) {
        return !positions.isEmpty() && positions.contains(first, first + count);
    }

    /** Tells for each row of a whole run whether it is deleted. */
    Function<RowRun, boolean[]> bind(FileColumns<?> columns) {
        List<Function<RowRun, Batch>> keys = equalities.stream()
                .map(deletes -> columns.batches(deletes.key().columns()))
                .toList();
        return run -> {
            boolean[] deleted = new boolean[run.size()];
            if (!positions.isEmpty()) {
                int first = Math.toIntExact(run.position(0));
                positions.forEachInRange(first, deleted.length, position -> deleted[position - first] = true);
            }
            for (int index = 0; index < keys.size(); index++) {
                equalities.get(index).mark(keys.get(index).apply(run), deleted);
            }
            return deleted;
        };
    }
}
