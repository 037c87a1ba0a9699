package org.apache.nifi.processors.iceberg.read.column;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.jspecify.annotations.Nullable;

/** What the table's metadata says about fields, across all its schemas. Safe for several threads. */
public final class TableFields {
    private final List<Schema> schemas;
    private final Map<Integer, PartitionSpec> specs;
    private final @Nullable MappedFields nameMapping;

    public TableFields(PinnedTable pinned) {
        Table table = pinned.table();
        schemas = pinned.schemasNearestFirst();
        specs = table.specs();
        nameMapping = parse(table.properties().get(TableProperties.DEFAULT_NAME_MAPPING));
    }

    private static @Nullable MappedFields parse(@Nullable String mapping) {
        try {
            return mapping == null || mapping.isBlank()
                    ? null
                    : NameMappingParser.fromJson(mapping).asMappedFields();
        } catch (RuntimeException failure) {
            throw Failures.withContext(
                    "Cannot read the table property " + TableProperties.DEFAULT_NAME_MAPPING, failure);
        }
    }

    @Nullable
    MappedFields nameMapping() {
        return nameMapping;
    }

    /** The columns that a file is partitioned by, and whose values its manifest lacks. */
    Set<Integer> lostPartitionColumns(ContentFile<?> file) {
        return file.partition().size() > 0 ? Set.of() : specOf(file).identitySourceIds();
    }

    private PartitionSpec specOf(ContentFile<?> file) {
        PartitionSpec spec = specs.get(file.specId());
        if (spec == null) {
            throw IcebergReadException.data("the table has no partition spec " + file.specId());
        }
        return spec;
    }

    /** Null too if the file's spec has no such field. */
    @Nullable
    Object partitionValue(ContentFile<?> file, int partitionFieldId) {
        int position = specOf(file).fields().stream()
                .map(PartitionField::fieldId)
                .toList()
                .indexOf(partitionFieldId);
        return position < 0 || position >= file.partition().size()
                ? null
                : file.partition().get(position, Object.class);
    }

    /** The values of a file's identity partition fields, by the id of their column. */
    Map<Integer, Optional<Object>> partitionValues(ContentFile<?> file) {
        PartitionSpec spec = specOf(file);
        Map<Integer, Optional<Object>> values = new HashMap<>();
        for (int position = 0;
                position < Math.min(spec.fields().size(), file.partition().size());
                position++) {
            PartitionField field = spec.fields().get(position);
            if (field.transform().isIdentity()) {
                values.put(
                        field.sourceId(), Optional.ofNullable(file.partition().get(position, Object.class)));
            }
        }
        return values;
    }

    /**
     * A column that holds nothing but one field, in the type of the nearest schema, even if the field was dropped. All levels are
     * optional, since a file may be older or newer than the field.
     */
    public Types.NestedField pathTo(int fieldId) {
        for (Schema schema : schemas) {
            Types.NestedField path = pathTo(fieldId, schema.asStruct());
            if (path != null) {
                return path;
            }
        }
        throw IcebergReadException.unsupported(
                "its key has the field id " + fieldId + ", which no schema of the table has outside a list or map");
    }

    private static Types.@Nullable NestedField pathTo(int fieldId, Types.StructType struct) {
        for (Types.NestedField field : struct.fields()) {
            if (field.fieldId() == fieldId) {
                return field.asOptional();
            }
            Types.NestedField inner =
                    field.type().isStructType() ? pathTo(fieldId, field.type().asStructType()) : null;
            if (inner != null) {
                return Types.NestedField.optional(field.fieldId(), field.name(), Types.StructType.of(inner));
            }
        }
        return null;
    }
}
