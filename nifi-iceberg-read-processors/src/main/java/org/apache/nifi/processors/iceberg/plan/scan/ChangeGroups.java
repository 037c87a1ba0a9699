package org.apache.nifi.processors.iceberg.plan.scan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.transforms.UnknownTransform;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestScanner;
import org.apache.nifi.processors.iceberg.plan.manifest.Partition;
import org.apache.nifi.processors.iceberg.plan.manifest.TableLayout;
import org.apache.nifi.processors.iceberg.split.FileChange;
import org.apache.nifi.processors.iceberg.split.Phase;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.jspecify.annotations.Nullable;

/**
 * Sorts the files of a step by whether their rows can cancel, or pair with, those of others. Rows that agree in some
 * columns agree in every partition field that is made from them, so those fields divide the files into groups.
 */
final class ChangeGroups {
    private final ChangedFiles files;
    private final Map<Integer, List<Integer>> sharedPositionsBySpec = new HashMap<>();
    private final Map<List<@Nullable Object>, List<FileChange>> mixed = new LinkedHashMap<>();

    private record Derivation(int sourceId, String transform) {
        static Derivation of(PartitionField field) {
            return new Derivation(field.sourceId(), field.transform().toString());
        }
    }

    /** @param compared the columns in which two rows must agree */
    ChangeGroups(ChangedFiles files, Types.StructType compared, TableLayout layout) {
        this.files = files;
        Set<Partition> losing = new HashSet<>();
        Set<Partition> gaining = new HashSet<>();
        Sources.forEach(files.open(), file -> {
            if (file.mayLoseRows()) {
                losing.add(Partition.of(file.slice().file()));
            }
            if (file.mayGainRows()) {
                gaining.add(Partition.of(file.slice().file()));
            }
        });
        List<PartitionSpec> specs = Stream.concat(losing.stream(), gaining.stream())
                .map(Partition::specId)
                .distinct()
                .sorted()
                .map(layout::spec)
                .toList();
        if (Stream.concat(losing.stream(), gaining.stream()).allMatch(layout::knows)) {
            findSharedFields(specs, TypeUtil.indexById(compared).keySet());
        }

        Set<List<@Nullable Object>> both = losing.stream().map(this::groupOf).collect(Collectors.toSet());
        both.retainAll(gaining.stream().map(this::groupOf).collect(Collectors.toSet()));
        if (!both.isEmpty()) {
            Sources.forEach(files.open(), file -> {
                List<@Nullable Object> group = groupOf(file);
                if (both.contains(group)) {
                    files.memory().reserve(ChangedFiles.weight(file) * ManifestScanner.FILE_BYTES);
                    mixed.computeIfAbsent(group, key -> new ArrayList<>()).add(file);
                }
            });
        }
    }

    private void findSharedFields(List<PartitionSpec> specs, Set<Integer> comparedIds) {
        List<Derivation> shared = specs.stream()
                .limit(1)
                .flatMap(spec -> spec.fields().stream())
                // It may have more sources than the one that is known.
                .filter(field -> !(field.transform() instanceof UnknownTransform))
                .map(Derivation::of)
                .filter(field -> comparedIds.contains(field.sourceId())
                        && specs.stream().allMatch(spec -> derivations(spec).contains(field)))
                .toList();
        specs.forEach(spec -> sharedPositionsBySpec.put(
                spec.specId(), shared.stream().map(derivations(spec)::indexOf).toList()));
    }

    private static List<Derivation> derivations(PartitionSpec spec) {
        return spec.fields().stream().map(Derivation::of).toList();
    }

    private List<@Nullable Object> groupOf(FileChange file) {
        return groupOf(Partition.of(file.slice().file()));
    }

    private List<@Nullable Object> groupOf(Partition partition) {
        List<@Nullable Object> values = new ArrayList<>();
        sharedPositionsBySpec
                .getOrDefault(partition.specId(), List.of())
                .forEach(position -> values.add(partition.values().get(position)));
        return values;
    }

    Source<Split> splits(Phase phase, SplitPacker sizes) {
        return Sources.concat(List.of(
                () -> sizes.pack(mixed.values(), phase),
                () -> sizes.cutAndPack(Sources.filter(files.open(), file -> isAlone(file, phase)), phase)));
    }

    private boolean isAlone(FileChange file, Phase phase) {
        return (phase == Phase.DELETES ? file.mayLoseRows() : file.mayGainRows()) && !mixed.containsKey(groupOf(file));
    }
}
