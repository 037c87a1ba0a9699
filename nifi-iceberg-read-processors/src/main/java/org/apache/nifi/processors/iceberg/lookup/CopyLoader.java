package org.apache.nifi.processors.iceberg.lookup;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.change.StepRows;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.plan.follow.Cursor;
import org.apache.nifi.processors.iceberg.plan.follow.GapPolicy;
import org.apache.nifi.processors.iceberg.plan.follow.HistoryWalker;
import org.apache.nifi.processors.iceberg.plan.follow.ReadMode;
import org.apache.nifi.processors.iceberg.plan.follow.ReadSettings;
import org.apache.nifi.processors.iceberg.plan.follow.Start;
import org.apache.nifi.processors.iceberg.read.file.ReadCounters;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.split.ChangeSplit;
import org.apache.nifi.processors.iceberg.split.Phase;
import org.apache.nifi.processors.iceberg.split.ReadSpec;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.split.Step;
import org.apache.nifi.processors.iceberg.split.UpdateStyle;
import org.apache.nifi.processors.iceberg.sql.SqlCondition;
import org.apache.nifi.processors.iceberg.sql.context.SqlClock;
import org.apache.nifi.processors.iceberg.work.ReadAhead;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** Brings a copy up to one state of its table, beside the copy that is being served. */
final class CopyLoader {

    private static final long READ_AHEAD_BYTES = 4L << 20;

    /** A segment is merged into the one before it once it is this part of its size, so a lookup meets only a few. */
    private static final int GROWTH = 8;

    private final Table table;
    private final LookupSettings settings;
    private final SegmentStore store;
    private final Resources resources;
    private final Instant now = Instant.now();
    private final ReadSettings changes;
    private final HistoryWalker walker;
    private final Schema schema;
    private final @Nullable SqlCondition filter;

    CopyLoader(Table table, LookupSettings settings, SegmentStore store, Resources resources) {
        this.table = table;
        this.settings = settings;
        this.store = store;
        this.resources = resources;
        changes = new ReadSettings(
                ReadMode.CHANGES,
                settings.version(),
                settings.columns(),
                settings.filter(),
                settings.zone(),
                new Start.WholeTable(),
                GapPolicy.RELOAD,
                UpdateStyle.DELETE_AND_INSERT,
                settings.keys(),
                true,
                ReadSettings.Volatile.NONE,
                SqlCondition::meaningOf);
        walker = new HistoryWalker(table, changes, now, resources);
        schema = settings.version().pin(table).schema();
        filter = settings.filter().isEmpty() ? null : SqlCondition.parse(settings.filter());
    }

    TableCopy load() {
        LookupLayout layout = new LookupLayout(schema, settings);
        Cursor first = Objects.requireNonNull(walker.next(null));
        TableCopy empty = new TableCopy(layout, new LookupKeys(layout.keys, settings.zone()), first, List.of());
        return first.step() == null ? empty : apply(empty, first);
    }

    /** The new copy shares the old one's segments, unless it had to be loaded again. */
    TableCopy refresh(TableCopy old) {
        if (old.layout().schemaId != schema.schemaId() || (filter != null && filter.readsClock())) {
            return load();
        }
        try {
            TableCopy copy = old;
            Cursor next = next(copy);
            for (; next.step() != null && next.gap() == null; next = next(copy)) {
                copy = apply(copy, next);
            }
            return next.gap() == null ? copy.with(next, copy.segments()) : load();
        } catch (RuntimeException failure) {
            // The files of earlier snapshots may be gone while the newest is whole.
            if (Failures.mayPass(failure)) {
                throw failure;
            }
            store.retain(old.segments());
            return load();
        }
    }

    private Cursor next(TableCopy copy) {
        return Objects.requireNonNull(walker.next(copy.cursor())).keeping(table);
    }

    private TableCopy apply(TableCopy copy, Cursor cursor) {
        resources.memory().admit(resources.workers().threads());
        Step step = Objects.requireNonNull(cursor.step()).inSchema(schema.schemaId());
        List<Segment> segments = new ArrayList<>(step.fromSnapshotId() == null ? List.of() : copy.segments());
        segments.add(read(step, copy.layout()));
        return copy.with(cursor.advance(table, true), segments);
    }

    private Segment read(Step step, LookupLayout layout) {
        ReadSpec spec = changes.specOf(step, now);
        RowFilter rowFilter = filter == null ? null : filter.bind(schema, new SqlClock(settings.zone(), now));
        try (StepRows reader = new StepRows(
                        table,
                        spec,
                        layout.read,
                        rowFilter,
                        rowFilter == null ? Expressions.alwaysTrue() : rowFilter.pruning(),
                        new ReadOptions(true, resources, new ReadCounters()));
                Source<Batch> rows = resources.readAhead(
                        reader.splits(), new Counting(reader, layout), READ_AHEAD_BYTES, resources)) {
            return new SegmentSorter(layout, store, resources).sort(rows);
        }
    }

    private record Counting(StepRows reader, LookupLayout layout) implements ReadAhead.Job<Split, Batch> {
        @Override
        public Source<Batch> open(Split split) {
            long count = split instanceof ChangeSplit changed && changed.phase() == Phase.DELETES ? -1 : 1;
            return reader.open(split).map(batch -> {
                long[] counts = new long[batch.size()];
                Arrays.fill(counts, count);
                return layout.counted(batch, counts).detached();
            });
        }

        @Override
        public long bytesOf(Batch batch) {
            return batch.bytes();
        }
    }

    /** The same rows in fewer segments. */
    TableCopy compact(TableCopy copy) {
        List<Segment> all =
                copy.segments().stream().filter(segment -> segment.rows() > 0).toList();
        int kept = all.size();
        long rows = 0;
        while (kept > 0 && (rows == 0 || rows * GROWTH >= all.get(kept - 1).rows())) {
            rows += all.get(--kept).rows();
        }
        if (all.size() - kept < 2) {
            return copy.with(copy.cursor(), all);
        }
        resources.memory().admit(1);
        List<Segment> segments = new ArrayList<>(all.subList(0, kept));
        segments.add(new SegmentSorter(copy.layout(), store, resources).merge(all.subList(kept, all.size())));
        return copy.with(copy.cursor(), segments);
    }
}
