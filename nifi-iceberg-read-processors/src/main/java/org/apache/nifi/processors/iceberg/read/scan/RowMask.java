package org.apache.nifi.processors.iceberg.read.scan;

import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.read.column.FileColumns;
import org.apache.nifi.processors.iceberg.read.column.RowRun;

/** Which rows of a file a scan gives, before its filter is applied. */
public interface RowMask {
    RowMask ALL = new RowMask() {};

    /** Whether no row is given, so that the file need not be opened. */
    default boolean isEmpty() {
        return false;
    }

    /** The columns by which it tells rows apart. */
    default List<Types.NestedField> keyColumns() {
        return List.of();
    }

    default boolean mayKeepAny(long first, long count) {
        return true;
    }

    /** Narrows a whole run to the rows that are given. */
    default Consumer<RowRun> bind(FileColumns<?> columns) {
        return run -> {};
    }

    /** Lets go of the deletes. */
    default void release() {}
}
