package org.apache.nifi.processors.iceberg.sql.scan;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.change.ChangeColumns;
import org.apache.nifi.processors.iceberg.change.StepRows;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.name.Columns;
import org.apache.nifi.processors.iceberg.plan.follow.Cursor;
import org.apache.nifi.processors.iceberg.plan.follow.GapPolicy;
import org.apache.nifi.processors.iceberg.plan.follow.HistoryWalker;
import org.apache.nifi.processors.iceberg.plan.follow.ReadMode;
import org.apache.nifi.processors.iceberg.plan.follow.ReadSettings;
import org.apache.nifi.processors.iceberg.plan.follow.Start;
import org.apache.nifi.processors.iceberg.plan.history.Lineage;
import org.apache.nifi.processors.iceberg.plan.history.Position;
import org.apache.nifi.processors.iceberg.plan.history.TimeTravel;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.split.ReadSpec;
import org.apache.nifi.processors.iceberg.split.UpdateStyle;
import org.apache.nifi.processors.iceberg.sql.context.QueryContext;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.sql.plan.ColumnPath;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;

/** The changes of some commits, as GetIceberg gives them, in the schema of the last. */
public final class ChangesTable implements QueryTable {
    private static final long ROWS_PER_COMMIT = 1 << 12;

    private final PinnedTable end;
    private final Schema schema;
    private final List<ReadSpec> commits = new ArrayList<>();

    public ChangesTable(Table table, Start start, TimeTravel until, QueryContext context) {
        end = until.pin(table);
        schema = new Schema(ChangeColumns.after(end.schema().asStruct()).fields());
        Snapshot first = start instanceof Start.AfterSnapshot after ? table.snapshot(after.id()) : null;
        if (first != null
                && Objects.requireNonNullElse(new Lineage(table, first).commitsAfter(Position.at(end.snapshot())), 0)
                        > 0) {
            throw IcebergReadException.configuration(
                    "The changes start after snapshot %d, which is later than their end".formatted(first.snapshotId()));
        }
        ReadSettings settings = new ReadSettings(
                ReadMode.CHANGES,
                until,
                Columns.parse(""),
                "",
                context.clock().zone(),
                start,
                GapPolicy.SKIP,
                UpdateStyle.DELETE_AND_INSERT,
                Columns.parse(""),
                false,
                ReadSettings.Volatile.NONE,
                (filter, anyCase) -> filter);
        Instant now = context.clock().now();
        HistoryWalker walker =
                new HistoryWalker(table, settings, now, context.read().resources());
        for (Cursor cursor = walker.next(null); cursor != null; cursor = walker.next(cursor.advance(table, true))) {
            context.read().cancellation().check();
            if (cursor.gap() != null) {
                throw IcebergReadException.configuration(
                        "The changes are not known. " + cursor.gap().reason());
            }
            if (cursor.step() == null) {
                break;
            }
            commits.add(settings.specOf(cursor.step().inSchema(end.schema().schemaId()), now));
        }
    }

    @Override
    public Schema schema() {
        return schema;
    }

    @Override
    public long rows() {
        return ROWS_PER_COMMIT * commits.size();
    }

    @Override
    public OpenScan open(List<ColumnPath> paths, ScanFilter filter, QueryContext context) {
        PathProjection columns = new PathProjection(schema.asStruct(), paths);
        Types.StructType read = Types.StructType.of(end.schema().columns().stream()
                .filter(column -> columns.read().field(column.fieldId()) != null
                        || filter.input().field(column.fieldId()) != null)
                .toList());
        return new FilteringScan(
                end,
                () -> Source.<ReadSpec>of(commits).<Part>map(commit -> () -> {
                    StepRows rows = new StepRows(end.table(), commit, read, null, filter.pruning(), context.read());
                    return Sources.whenClosed(rows.splits().flatMap(rows::open), rows::close);
                }),
                columns,
                filter);
    }
}
