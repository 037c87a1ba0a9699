package org.apache.nifi.processors.iceberg.plan.manifest;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.MetricsUtil;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.filter.FileStatistics;
import org.apache.nifi.processors.iceberg.filter.ValueRange;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.jspecify.annotations.Nullable;

/** A snapshot's files, in the columns of Iceberg's own {@code files} table, which fails on tables that can be read here. */
public final class FilesTable {
    private final PinnedTable table;
    private final TableLayout layout;
    private final Schema schema;

    public FilesTable(PinnedTable table) {
        this.table = table;
        layout = new TableLayout(table);
        Types.StructType partition = layout.allPartitionFields();
        Schema files = new Schema(DataFile.getType(partition).fields().stream()
                .filter(field -> field.fieldId() != DataFile.PARTITION_ID
                        || !partition.fields().isEmpty())
                .toList());
        schema = TypeUtil.join(files, MetricsUtil.readableMetricsSchema(table.schema(), files));
    }

    public Schema schema() {
        return schema;
    }

    public Source<StructLike> rows(Set<ManifestContent> contents) {
        Snapshot snapshot = table.snapshot();
        FileIO io = table.table().io();
        List<ManifestFile> manifests = snapshot == null ? List.of() : ManifestLists.read(snapshot, io);
        return Sources.filter(Source.<ManifestFile>of(manifests), manifest -> contents.contains(manifest.content()))
                .flatMap(manifest -> ManifestEntries.whole(manifest, io, layout))
                .map(file -> record(schema.asStruct(), field -> value(file, field)));
    }

    private static StructLike record(Types.StructType type, Function<Types.NestedField, @Nullable Object> values) {
        GenericRecord record = GenericRecord.create(type);
        type.fields().forEach(field -> record.setField(field.name(), values.apply(field)));
        return record;
    }

    private @Nullable Object value(ContentFile<?> file, Types.NestedField field) {
        DeleteFile deletes = file instanceof DeleteFile delete ? delete : null;
        return switch (field.name()) {
            case "content" -> file.content().id();
            case "file_path" -> file.location();
            case "file_format" -> file.format().name();
            case "spec_id" -> file.specId();
            case "partition" -> record(field.type().asStructType(), part -> partitionValue(file, part));
            case "record_count" -> file.recordCount();
            case "file_size_in_bytes" -> file.fileSizeInBytes();
            case "column_sizes" -> file.columnSizes();
            case "value_counts" -> file.valueCounts();
            case "null_value_counts" -> file.nullValueCounts();
            case "nan_value_counts" -> file.nanValueCounts();
            case "lower_bounds" -> file.lowerBounds();
            case "upper_bounds" -> file.upperBounds();
            case "key_metadata" -> file.keyMetadata();
            case "split_offsets" -> file.splitOffsets();
            case "equality_ids" -> file.equalityFieldIds();
            case "sort_order_id" -> file.sortOrderId();
            case "first_row_id" -> file.firstRowId();
            case "referenced_data_file" -> deletes == null ? null : deletes.referencedDataFile();
            case "content_offset" -> deletes == null ? null : deletes.contentOffset();
            case "content_size_in_bytes" -> deletes == null ? null : deletes.contentSizeInBytes();
            case MetricsUtil.READABLE_METRICS -> record(field.type().asStructType(), column -> metrics(file, column));
            default -> null;
        };
    }

    private @Nullable Object partitionValue(ContentFile<?> file, Types.NestedField field) {
        int position = layout.spec(file.specId()).fields().stream()
                .map(PartitionField::fieldId)
                .toList()
                .indexOf(field.fieldId());
        return position < 0 || position >= file.partition().size()
                ? null
                : file.partition().get(position, Object.class);
    }

    /** Bounds that cannot be decoded are NULL. */
    private StructLike metrics(ContentFile<?> file, Types.NestedField column) {
        Types.NestedField source = table.schema().findField(column.name());
        int id = source.fieldId();
        return record(column.type().asStructType(), metric -> switch (metric.name()) {
            case "column_size" -> FileStatistics.entry(file.columnSizes(), id);
            case "value_count" -> FileStatistics.entry(file.valueCounts(), id);
            case "null_value_count" -> FileStatistics.entry(file.nullValueCounts(), id);
            case "nan_value_count" -> FileStatistics.entry(file.nanValueCounts(), id);
            case "lower_bound" -> bound(source.type(), FileStatistics.entry(file.lowerBounds(), id));
            case "upper_bound" -> bound(source.type(), FileStatistics.entry(file.upperBounds(), id));
            default -> null;
        });
    }

    private static @Nullable Object bound(Type type, @Nullable ByteBuffer bytes) {
        ValueRange decoded = ValueRange.asStated(type, bytes, bytes);
        return decoded == null ? null : decoded.lower();
    }
}
