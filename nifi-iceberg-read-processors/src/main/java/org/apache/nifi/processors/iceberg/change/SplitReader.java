package org.apache.nifi.processors.iceberg.change;

import java.util.List;
import java.util.function.IntFunction;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.plan.scan.StepColumns;
import org.apache.nifi.processors.iceberg.read.SliceReader;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.split.ChangeSplit;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.split.Phase;
import org.apache.nifi.processors.iceberg.split.ReadSpec;
import org.apache.nifi.processors.iceberg.split.RowKind;
import org.apache.nifi.processors.iceberg.split.RowSplit;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.split.UpdateStyle;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.jspecify.annotations.Nullable;

/** Reads the splits of one plan. Safe for several threads. */
public final class SplitReader implements AutoCloseable {
    /** For each split that is being read. Which of several equal rows is given depends on it. */
    private static final long COMPARISON_BYTES = 12 << 20;

    private final Types.StructType columns;
    private final @Nullable RowFilter filter;
    private final SliceReader slices;
    private final Resources resources;
    private final long budget;
    private final Types.StructType wholeRow;
    private final Types.@Nullable StructType key;
    private final UpdateStyle updates;
    private final @Nullable ChangeColumns changeColumns;
    private final MemoryAccount memory;
    private final NetChangesCache shared;

    /**
     * @param columns the table's columns to give, as {@link SliceReader#open} takes them; rows are compared whole all the
     *     same
     * @param filter on the table's own columns. An update of which only one side matches is a delete or an insert
     */
    public SplitReader(
            Table table,
            ReadSpec spec,
            Types.StructType columns,
            @Nullable RowFilter filter,
            SliceReader slices,
            Resources resources) {
        this(table, spec, columns, filter, slices, resources, COMPARISON_BYTES);
    }

    SplitReader(
            Table table,
            ReadSpec spec,
            Types.StructType columns,
            @Nullable RowFilter filter,
            SliceReader slices,
            Resources resources,
            long budget) {
        this.columns = columns;
        this.filter = filter;
        this.slices = slices;
        this.resources = resources;
        this.budget = budget;
        this.memory = resources.memory().elastic("the changes of a commit");
        this.shared = new NetChangesCache(memory.child());
        this.wholeRow = StepColumns.wholeRow(table, spec.step());
        this.key = StepColumns.key(table, spec);
        this.updates = spec.updates();
        this.changeColumns = spec.kind() == RowKind.CHANGES
                ? new ChangeColumns(columns, StepColumns.commit(table, spec.step()))
                : null;
    }

    /** The columns, and after them the three change columns if the read is one of changes. */
    public Types.StructType outputType() {
        return changeColumns == null ? columns : changeColumns.type();
    }

    /** The same splits, whose first requests to remote storage are made before they are opened. */
    public Source<Split> prefetching(Source<Split> splits) {
        return slices.prefetching(
                splits, split -> split instanceof RowSplit rows ? rows.slices() : List.of(), columns, filter);
    }

    public Source<Batch> open(Split split) {
        return switch (split) {
            case RowSplit rows ->
                Source.<FileSlice>of(rows.slices())
                        .flatMap(slice -> slices.open(slice, columns, filter))
                        .map(batch -> label(batch, row -> ChangeType.INSERT));
            case ChangeSplit changes -> open(changes);
        };
    }

    /** The filter can apply before rows cancel, since equal rows match it alike. */
    private Source<Batch> open(ChangeSplit split) {
        ChangeSide losses = new ChangeSide(split.files(), false, slices, filter);
        ChangeSide gains = new ChangeSide(split.files(), true, slices, filter);
        boolean deletes = split.phase() == Phase.DELETES;
        if ((deletes ? gains : losses).isEmpty()) {
            return (deletes ? losses : gains)
                    .all(columns)
                    .map(batch -> label(batch, row -> deletes ? ChangeType.DELETE : ChangeType.INSERT));
        }
        if ((deletes ? losses : gains).isEmpty()) {
            return Source.of(List.of());
        }
        NetChanges net = changeColumns == null ? net(losses, gains) : shared.get(split, () -> net(losses, gains));
        if (deletes) {
            return losses.select(net.deletes(), columns).map(some -> label(some.rows(), row -> ChangeType.DELETE));
        }
        Source<ChangeSide.Numbered> inserts = gains.select(net.inserts(), columns);
        if (updates == UpdateStyle.BEFORE_AND_AFTER && changeColumns != null) {
            MemoryAccount images = memory.child();
            images.reserve(net.bytes() + Math.min(budget, net.deletedRowBytes() * net.updates().length));
            return Sources.whenClosed(
                    inserts.map(new BeforeImages(net, losses, columns, changeColumns, budget)::interleave),
                    images::close);
        }
        return inserts.map(some -> label(
                some.rows(), row -> net.updateOf(some.numbers()[row]) < 0 ? ChangeType.INSERT : ChangeType.UPDATE));
    }

    private NetChanges net(ChangeSide losses, ChangeSide gains) {
        NetChanges net = NetChanges.of(losses, gains, wholeRow, budget, resources);
        return key == null ? net : net.paired(losses, gains, key, budget, resources);
    }

    private Batch label(Batch rows, IntFunction<ChangeType> typeOfRow) {
        return changeColumns == null ? rows : changeColumns.add(rows, typeOfRow);
    }

    @Override
    public void close() {
        memory.close();
    }
}
