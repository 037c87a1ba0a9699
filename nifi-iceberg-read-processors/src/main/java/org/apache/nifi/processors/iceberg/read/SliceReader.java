package org.apache.nifi.processors.iceberg.read;

import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** Reads slices of one table for the length of one read, and loads each delete file once. Safe for several threads. */
public final class SliceReader implements AutoCloseable {
    public SliceReader(Table table, FileIO io, ReadOptions options) {}

    /**
     * The live rows of a slice, in file order, as batches of exactly the type {@code columns}: fields of one of the
     * table's schemas, in any order and pruned at any depth, and metadata columns. It may have no field.
     *
     * @param filter rows that it does not match are left out; its input need not be among the columns
     */
    public Source<Batch> open(FileSlice slice, Types.StructType columns, @Nullable RowFilter filter) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
}
