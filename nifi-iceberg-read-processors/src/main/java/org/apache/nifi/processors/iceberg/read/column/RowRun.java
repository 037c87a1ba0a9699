package org.apache.nifi.processors.iceberg.read.column;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.read.file.RowSelection;
import org.apache.nifi.processors.iceberg.read.file.StoredRows;
import org.jspecify.annotations.Nullable;

/** The rows of a run that are still wanted. A column is decoded when it is first asked for, and for those rows alone. */
public final class RowRun {
    private final StoredRows rows;
    private final @Nullable Vector[] decoded;
    /** For each decoded column, which of its rows are still wanted. Those of a filter are seldom asked for again. */
    private final RowSelection[] left;

    private RowSelection selection;

    public RowRun(StoredRows rows, int columnCount, int size) {
        this.rows = rows;
        this.decoded = new Vector[columnCount];
        this.left = new RowSelection[columnCount];
        this.selection = new RowSelection(null, size);
    }

    public int size() {
        return selection.size();
    }

    /** The position in the file of one of the wanted rows. */
    public long position(int row) {
        return rows.firstPosition() + selection.row(row);
    }

    Vector column(int index) {
        Vector known = decoded[index];
        Vector vector;
        try {
            vector = known == null ? rows.column(index, selection) : left[index].of(known);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        decoded[index] = vector;
        left[index] = new RowSelection(null, size());
        return vector;
    }

    /** Drops all but the first {@code count} of the given rows, which ascend. */
    public void keep(int[] kept, int count) {
        if (count == size()) {
            return;
        }
        selection = selection.narrow(kept, count);
        for (int index = 0; index < decoded.length; index++) {
            if (decoded[index] != null) {
                left[index] = left[index].narrow(kept, count);
            }
        }
    }
}
