package org.apache.nifi.processors.iceberg.change;

import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.plan.StepColumns;
import org.apache.nifi.processors.iceberg.read.SliceReader;
import org.apache.nifi.processors.iceberg.split.ChangeSplit;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.split.ReadSpec;
import org.apache.nifi.processors.iceberg.split.RowKind;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** Reads the splits of one plan. Safe for several threads. */
public final class SplitReader {
    private final Types.StructType columns;
    private final @Nullable RowFilter filter;
    private final SliceReader slices;
    private final @Nullable ChangeColumns changeColumns;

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
            Cancellation cancellation) {
        this.columns = columns;
        this.filter = filter;
        this.slices = slices;
        this.changeColumns = spec.kind() == RowKind.CHANGES
                ? new ChangeColumns(columns, StepColumns.commit(table, spec.step()))
                : null;
    }

    /** The columns, and after them the three change columns if the read is one of changes. */
    public Types.StructType outputType() {
        return changeColumns == null ? columns : changeColumns.type();
    }

    public Source<Batch> open(Split split) {
        if (split instanceof ChangeSplit) {
            throw new UnsupportedOperationException();
        }
        return Source.<FileSlice>of(split.slices())
                .flatMap(slice -> slices.open(slice, columns, filter))
                .map(rows -> changeColumns == null ? rows : changeColumns.add(rows, row -> ChangeType.INSERT));
    }
}
