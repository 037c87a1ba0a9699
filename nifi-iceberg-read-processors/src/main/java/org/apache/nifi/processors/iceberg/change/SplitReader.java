package org.apache.nifi.processors.iceberg.change;

import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.read.SliceReader;
import org.apache.nifi.processors.iceberg.split.ReadSpec;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** Reads the splits of one plan. Safe for several threads. */
public final class SplitReader {
    /**
     * @param columns the table's columns to give, as {@link SliceReader#open} takes them
     * @param filter applies, like the columns, after rows have cancelled each other
     */
    public SplitReader(
            Table table,
            ReadSpec spec,
            Types.StructType columns,
            @Nullable RowFilter filter,
            SliceReader slices,
            Cancellation cancellation) {}

    /** The columns, and after them the three change columns if the read is one of changes. */
    public Types.StructType outputType() {
        throw new UnsupportedOperationException();
    }

    public Source<Batch> open(Split split) {
        throw new UnsupportedOperationException();
    }
}
