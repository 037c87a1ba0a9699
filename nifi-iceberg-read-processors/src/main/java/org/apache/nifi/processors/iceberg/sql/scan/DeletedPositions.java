package org.apache.nifi.processors.iceberg.sql.scan;

import java.util.List;
import java.util.Set;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.plan.scan.SnapshotPlanner;
import org.apache.nifi.processors.iceberg.read.SliceReader;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;

/** The metadata table position_deletes: the rows that each position delete file or deletion vector takes from the snapshot. */
final class DeletedPositions {
    private final PinnedTable pinned;
    private final Types.StructType read;
    private final Types.StructType type;

    DeletedPositions(PinnedTable pinned) {
        this.pinned = pinned;
        read = Types.StructType.of(
                MetadataColumns.FILE_PATH,
                MetadataColumns.ROW_POSITION,
                DataTable.partitionColumn(pinned),
                MetadataColumns.SPEC_ID);
        type = Types.StructType.of(
                Types.NestedField.required(1, "file_path", Types.StringType.get()),
                Types.NestedField.required(2, "pos", Types.LongType.get()),
                Types.NestedField.optional(3, "partition", read.fields().get(2).type()),
                Types.NestedField.required(4, "spec_id", Types.IntegerType.get()),
                Types.NestedField.required(5, "delete_file_path", Types.StringType.get()));
    }

    Schema schema() {
        return new Schema(type.fields());
    }

    Source<Batch> rows(ReadOptions options) {
        SliceReader reader = new SliceReader(pinned, pinned.table().io(), options);
        Source<Batch> rows = SnapshotPlanner.files(pinned, Expressions.alwaysTrue(), Set.of(), options.resources())
                .flatMap(file -> Sources.filter(
                                Source.<DeleteFile>of(file.deletes()),
                                deletes -> deletes.content() == FileContent.POSITION_DELETES)
                        .flatMap(deletes -> reader.openDeletedBetween(
                                        FileSlice.whole(file.file(), List.of()), List.of(deletes), read, null)
                                .map(batch -> new Batch(
                                        type,
                                        PlanNodes.concat(
                                                batch.columns(),
                                                List.of(Vector.constant(
                                                        Types.StringType.get(), deletes.location(), batch.size()))),
                                        batch.size()))));
        return Sources.whenClosed(rows, reader::close);
    }
}
