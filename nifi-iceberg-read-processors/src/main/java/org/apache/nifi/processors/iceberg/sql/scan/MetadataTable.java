package org.apache.nifi.processors.iceberg.sql.scan;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.MetadataTableType;
import org.apache.iceberg.MetadataTableUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BatchBuilder;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.plan.manifest.FilesTable;
import org.apache.nifi.processors.iceberg.plan.scan.SnapshotPlanner;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.sql.context.QueryContext;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.sql.plan.ColumnPath;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** The rows of a metadata table such as {@code "t$files"}. Those that list files do so for the pinned snapshot. */
public final class MetadataTable implements QueryTable {
    private static final long USUAL_ROWS = 1 << 7;
    private static final Set<MetadataTableType> OF_SNAPSHOT =
            EnumSet.of(MetadataTableType.MANIFESTS, MetadataTableType.PARTITIONS, MetadataTableType.ENTRIES);
    private static final Map<MetadataTableType, Set<ManifestContent>> OF_FILES = Map.of(
            MetadataTableType.FILES, Set.of(ManifestContent.DATA, ManifestContent.DELETES),
            MetadataTableType.DATA_FILES, Set.of(ManifestContent.DATA),
            MetadataTableType.DELETE_FILES, Set.of(ManifestContent.DELETES));
    private static final long BATCH_BYTES = 1 << 20;

    private final PinnedTable pinned;
    private final MetadataTableType type;
    private final Table table;

    public MetadataTable(PinnedTable pinned, MetadataTableType type) {
        this.pinned = pinned;
        this.type = type;
        this.table = type == MetadataTableType.POSITION_DELETES
                ? pinned.table()
                : MetadataTableUtils.createMetadataTableInstance(SnapshotPlanner.forMetadataTables(pinned), type);
    }

    @Override
    public Schema schema() {
        if (type == MetadataTableType.POSITION_DELETES) {
            return new DeletedPositions(pinned).schema();
        }
        return OF_FILES.containsKey(type) ? new FilesTable(pinned).schema() : table.schema();
    }

    @Override
    public long rows() {
        return USUAL_ROWS;
    }

    @Override
    public OpenScan open(List<ColumnPath> columns, ScanFilter filter, QueryContext context) {
        Part all = () -> type == MetadataTableType.POSITION_DELETES
                ? new DeletedPositions(pinned).rows(context.read())
                : read(context.read().cancellation());
        return new FilteringScan(
                pinned, () -> Source.of(List.of(all)), new PathProjection(schema().asStruct(), columns), filter);
    }

    private Source<Batch> read(Cancellation cancellation) {
        Set<ManifestContent> contents = OF_FILES.get(type);
        Source<StructLike> rows = contents != null
                ? new FilesTable(pinned).rows(contents)
                : type == MetadataTableType.SNAPSHOTS
                        ? snapshots()
                        : Source.<FileScanTask>of(tasks())
                                .flatMap(task -> stream(task.asDataTask().rows()));
        Types.StructType columns = schema().asStruct();
        return new Source<>() {
            @Override
            public @Nullable Batch next() {
                cancellation.check();
                BatchBuilder batch = new BatchBuilder(columns, 1);
                while (batch.size() < Batch.PREFERRED_ROWS && batch.bytes() < BATCH_BYTES) {
                    StructLike row = rows.next();
                    if (row == null) {
                        break;
                    }
                    batch.append(row);
                }
                return batch.size() == 0 ? null : batch.build();
            }

            @Override
            public void close() {
                rows.close();
            }
        };
    }

    /** Iceberg's own table would hold every summary at once. */
    private Source<StructLike> snapshots() {
        return Source.<Snapshot>of(pinned.table().snapshots()).map(snapshot -> {
            GenericRecord row = GenericRecord.create(table.schema());
            row.setField("committed_at", TimeUnit.MILLISECONDS.toMicros(snapshot.timestampMillis()));
            row.setField("snapshot_id", snapshot.snapshotId());
            row.setField("parent_id", snapshot.parentId());
            row.setField("operation", snapshot.operation());
            row.setField("manifest_list", snapshot.manifestListLocation());
            row.setField("summary", snapshot.summary());
            return row;
        });
    }

    /** At most one for each manifest. */
    private List<FileScanTask> tasks() {
        TableScan scan = table.newScan();
        if (OF_SNAPSHOT.contains(type)) {
            Snapshot snapshot = pinned.snapshot();
            if (snapshot == null) {
                return List.of();
            }
            if (type == MetadataTableType.MANIFESTS && snapshot.manifestListLocation() == null) {
                throw IcebergReadException.unsupported(
                        "This snapshot has no manifest list, so the counts of its manifests are not known. Query the table's $files");
            }
            scan = scan.useSnapshot(snapshot.snapshotId());
        }
        // Iceberg's shared pool would outlive the NAR.
        try (ExecutorService executor = Executors.newSingleThreadExecutor();
                CloseableIterable<FileScanTask> planned =
                        scan.planWith(executor).planFiles()) {
            List<FileScanTask> tasks = new ArrayList<>();
            planned.forEach(tasks::add);
            return tasks;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static Source<StructLike> stream(CloseableIterable<StructLike> rows) {
        Iterator<StructLike> iterator = rows.iterator();
        return new Source<>() {
            @Override
            public @Nullable StructLike next() {
                return iterator.hasNext() ? iterator.next() : null;
            }

            @Override
            public void close() {
                try {
                    rows.close();
                } catch (IOException failure) {
                    throw new UncheckedIOException(failure);
                }
            }
        };
    }
}
