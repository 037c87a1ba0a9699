package org.apache.nifi.processors.iceberg.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.jspecify.annotations.Nullable;

/** A table's fields and partition specs over its whole history, with those whose columns were dropped. */
final class TableLayout {
    private final Map<Integer, Types.NestedField> fields;
    private final Set<Integer> topLevelIds = new HashSet<>();
    private final Map<Integer, PartitionSpec> specs = new HashMap<>();

    TableLayout(Table table) {
        fields = Schema.indexFields(table.schemas().values());
        table.schemas().values().forEach(schema -> schema.columns().forEach(field -> topLevelIds.add(field.fieldId())));
        table.specs().forEach((id, spec) -> specs.put(id, withAllSources(spec)));
    }

    /** The table binds its specs to its current schema, where a dropped source leaves a partition field untyped. */
    private PartitionSpec withAllSources(PartitionSpec spec) {
        List<Integer> sourceIds =
                spec.fields().stream().map(PartitionField::sourceId).distinct().toList();
        if (sourceIds.stream().allMatch(id -> spec.schema().findField(id) != null)) {
            return spec;
        }
        List<Types.NestedField> sources = sourceIds.stream()
                .map(fields::get)
                .filter(Objects::nonNull)
                .map(field -> Types.NestedField.optional(field.fieldId(), "source " + field.fieldId(), field.type()))
                .toList();
        return PartitionSpecParser.fromJson(new Schema(sources), PartitionSpecParser.toJson(spec));
    }

    Map<Integer, PartitionSpec> specs() {
        return specs;
    }

    PartitionSpec spec(int specId) {
        PartitionSpec spec = specs.get(specId);
        if (spec == null) {
            throw IcebergReadException.data("The table's metadata has no partition spec " + specId);
        }
        return spec;
    }

    /** The field in the latest schema that has it. */
    Types.@Nullable NestedField field(int fieldId) {
        return fields.get(fieldId);
    }

    boolean isTopLevel(int fieldId) {
        return topLevelIds.contains(fieldId);
    }

    /** Whether a manifest's partition summaries leave room for any of the partitions. */
    boolean mayHoldAny(ManifestFile manifest, Set<Partition> partitions) {
        List<Types.NestedField> columns =
                spec(manifest.partitionSpecId()).partitionType().fields();
        List<ManifestFile.PartitionFieldSummary> summaries = manifest.partitions();
        List<@Nullable ValueRange> ranges = new ArrayList<>();
        if (summaries != null && summaries.size() == columns.size()) {
            for (int position = 0; position < columns.size(); position++) {
                ranges.add(ValueRange.of(
                        columns.get(position).type(),
                        summaries.get(position).lowerBound(),
                        summaries.get(position).upperBound()));
            }
        }
        return partitions.stream()
                .anyMatch(partition -> partition.specId() == manifest.partitionSpecId() && isWithin(partition, ranges));
    }

    private static boolean isWithin(Partition partition, List<@Nullable ValueRange> ranges) {
        for (int position = 0; position < ranges.size(); position++) {
            ValueRange range = ranges.get(position);
            Object value = partition.values().get(position);
            if (range != null && value != null && !range.holds(value)) {
                return false;
            }
        }
        return true;
    }
}
