package org.apache.nifi.processors.iceberg.plan.manifest;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.transforms.UnknownTransform;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.filter.ValueRange;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.jspecify.annotations.Nullable;

/** A table's fields and partition specs over its whole history, with those whose columns were dropped. */
public final class TableLayout {
    private final Map<Integer, Types.NestedField> fields = new HashMap<>();
    private final Set<Integer> topLevelIds = new HashSet<>();
    private final Map<Integer, PartitionSpec> currentSpecs;
    private final Map<Integer, PartitionSpec> specs = new ConcurrentHashMap<>();

    public TableLayout(PinnedTable table) {
        for (Schema schema : table.schemasNearestFirst()) {
            TypeUtil.indexById(schema.asStruct()).forEach(fields::putIfAbsent);
            schema.columns().forEach(field -> topLevelIds.add(field.fieldId()));
        }
        currentSpecs = table.table().specs();
    }

    public PartitionSpec spec(int specId) {
        PartitionSpec spec = currentSpecs.get(specId);
        if (spec == null) {
            throw IcebergReadException.data("The table's metadata has no partition spec " + specId);
        }
        return specs.computeIfAbsent(specId, id -> withOwnSources(spec));
    }

    /** The table binds its specs to its current schema, where a source may be dropped or have another type. */
    private PartitionSpec withOwnSources(PartitionSpec spec) {
        List<Types.NestedField> sources = spec.fields().stream()
                .map(PartitionField::sourceId)
                .distinct()
                .map(fields::get)
                .filter(Objects::nonNull)
                .toList();
        if (sources.stream()
                .allMatch(source -> source.type().equals(spec.schema().findType(source.fieldId())))) {
            return spec;
        }
        Schema own = new Schema(sources.stream()
                .map(field -> Types.NestedField.optional(field.fieldId(), "source " + field.fieldId(), field.type()))
                .toList());
        return PartitionSpecParser.fromJson(own, PartitionSpecParser.toJson(spec));
    }

    /** The fields of all specs that can be applied to these schemas, under their latest names. */
    public Types.StructType allPartitionFields() {
        Map<Integer, Types.NestedField> byId = new TreeMap<>();
        for (PartitionSpec stated : new TreeMap<>(currentSpecs).values()) {
            if (stated.fields().stream()
                    .allMatch(field -> field(field.sourceId()) instanceof Types.NestedField source
                            && field.transform().canTransform(source.type()))) {
                PartitionSpec spec = spec(stated.specId());
                spec.fields().stream()
                        .filter(field -> !(field.transform() instanceof UnknownTransform)
                                && !(field.transform().isVoid() && byId.containsKey(field.fieldId())))
                        .forEach(field ->
                                byId.put(field.fieldId(), spec.partitionType().field(field.fieldId())));
            }
        }
        Set<String> names = new HashSet<>();
        return Types.StructType.of(byId.values().stream()
                .map(field -> names.add(field.name())
                        ? field
                        : Types.NestedField.optional(
                                field.fieldId(), field.name() + "_" + field.fieldId(), field.type()))
                .toList());
    }

    /** False if the manifest's partition fields could not be matched with the spec's. */
    public boolean knows(Partition partition) {
        return partition.values().size() == spec(partition.specId()).fields().size();
    }

    /** The field in the nearest schema that has it. */
    public Types.@Nullable NestedField field(int fieldId) {
        return fields.get(fieldId);
    }

    public boolean isTopLevel(int fieldId) {
        return topLevelIds.contains(fieldId);
    }

    /** Whether a manifest's partition summaries leave room for any of the partitions. */
    public boolean mayHoldAny(ManifestFile manifest, Set<Partition> partitions) {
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
                .anyMatch(partition -> partition.specId() == manifest.partitionSpecId()
                        && (!knows(partition) || isWithin(partition, ranges)));
    }

    /** Whether the summaries have the spec's fields, and each its lower bound below its upper. */
    public boolean hasSoundSummaries(ManifestFile manifest) {
        List<Types.NestedField> columns =
                spec(manifest.partitionSpecId()).partitionType().fields();
        List<ManifestFile.PartitionFieldSummary> summaries = manifest.partitions();
        return summaries.size() == columns.size()
                && IntStream.range(0, columns.size()).allMatch(position -> {
                    ManifestFile.PartitionFieldSummary summary = summaries.get(position);
                    return summary.lowerBound() == null
                            || ValueRange.asStated(
                                            columns.get(position).type(), summary.lowerBound(), summary.upperBound())
                                    != null;
                });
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
