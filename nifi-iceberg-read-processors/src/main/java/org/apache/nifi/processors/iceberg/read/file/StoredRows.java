package org.apache.nifi.processors.iceberg.read.file;

import java.io.Closeable;
import java.io.IOException;
import org.apache.nifi.processors.iceberg.batch.Vector;

/** Steps through a file, a run of consecutive rows at a time. */
public interface StoredRows extends Closeable {
    /** Moves to the next run and returns its size, or 0 at the end. */
    int next() throws IOException;

    /** The position in the file of the run's first row. */
    long firstPosition();

    /** Some rows of one child of the projection. It is asked for at most once in a run. */
    Vector column(int index, RowSelection rows) throws IOException;

    /** Before the first run: about how many bytes the first requests to remote storage will ask for. */
    default long planFirstRows() {
        return 0;
    }

    /** Starts those requests. */
    default void fetchFirstRows() {}
}
