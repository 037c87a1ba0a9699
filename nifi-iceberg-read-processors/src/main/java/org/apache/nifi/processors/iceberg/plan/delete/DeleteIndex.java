package org.apache.nifi.processors.iceberg.plan.delete;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.filter.ValueRange;
import org.apache.nifi.processors.iceberg.plan.manifest.Partition;
import org.apache.nifi.processors.iceberg.plan.manifest.TableLayout;

/** Finds which of some delete files apply to a data file, by the rules of Iceberg's specification. */
public final class DeleteIndex {
    private final TableLayout layout;
    private final Map<String, List<Delete>> byDataFile = new HashMap<>();
    private final Map<Partition, List<Delete>> byPartition = new HashMap<>();
    private final List<Delete> global = new ArrayList<>();
    private List<DeleteFile> previous = List.of();

    /** @param ranges of the values by which it names rows, by field id, where no NULL can match instead */
    private record Delete(DeleteFile file, Map<Integer, ValueRange> ranges) {}

    public DeleteIndex(TableLayout layout, Stream<DeleteFile> files) {
        this.layout = layout;
        files.forEach(this::add);
    }

    /** A copy with only the statistics that matching needs. */
    static DeleteFile trim(DeleteFile file) {
        if (file.content() == FileContent.EQUALITY_DELETES) {
            return file.copyWithStats(Set.copyOf(Objects.requireNonNullElse(file.equalityFieldIds(), List.of())));
        }
        return file.referencedDataFile() != null
                ? file.copyWithoutStats()
                : file.copyWithStats(Set.of(MetadataColumns.DELETE_FILE_PATH.fieldId()));
    }

    public static long sequenceOf(ContentFile<?> file) {
        Long sequence = file.dataSequenceNumber();
        if (sequence == null) {
            throw IcebergReadException.data(
                    "Manifest " + file.manifestLocation() + " gives no sequence number for " + file.location());
        }
        return sequence;
    }

    static boolean isGlobal(DeleteFile file, TableLayout layout) {
        return file.content() == FileContent.EQUALITY_DELETES
                && layout.spec(file.specId()).isUnpartitioned();
    }

    private void add(DeleteFile file) {
        String target = ContentFileUtil.referencedDataFileLocation(file);
        if (target != null) {
            byDataFile.computeIfAbsent(target, path -> new ArrayList<>(1)).add(new Delete(file, Map.of()));
        } else if (isGlobal(file, layout)) {
            global.add(new Delete(file, ranges(file)));
        } else {
            byPartition
                    .computeIfAbsent(Partition.of(file), partition -> new ArrayList<>())
                    .add(new Delete(file, ranges(file)));
        }
    }

    private Map<Integer, ValueRange> ranges(DeleteFile file) {
        List<Types.NestedField> keys = file.content() == FileContent.POSITION_DELETES
                ? List.of(MetadataColumns.DELETE_FILE_PATH)
                : Objects.requireNonNullElse(file.equalityFieldIds(), List.<Integer>of()).stream()
                        .map(layout::field)
                        .filter(Objects::nonNull)
                        .toList();
        Map<Integer, ValueRange> ranges = new HashMap<>();
        for (Types.NestedField key : keys) {
            ValueRange range = ValueRange.of(file, key);
            if (range != null) {
                ranges.put(key.fieldId(), range);
            }
        }
        return ranges;
    }

    /** Safe for several threads. */
    public boolean touches(DataFile file) {
        return !matching(file).isEmpty();
    }

    public List<DeleteFile> deletesOf(DataFile file) {
        List<DeleteFile> deletes = matching(file);
        long vectors = deletes.stream().filter(ContentFileUtil::isDV).count();
        if (vectors > 1) {
            throw IcebergReadException.data("The snapshot has " + vectors + " deletion vectors for data file "
                    + file.location() + ", and may have only one");
        }
        if (vectors == 1) {
            // A vector holds all the positions of the delete files before it.
            deletes.removeIf(
                    delete -> delete.content() == FileContent.POSITION_DELETES && !ContentFileUtil.isDV(delete));
        }
        // Neighbours often have the same long list of equality deletes.
        if (!deletes.equals(previous)) {
            previous = List.copyOf(deletes);
        }
        return previous;
    }

    private List<DeleteFile> matching(DataFile file) {
        List<Delete> inPartition =
                byPartition.isEmpty() ? List.of() : byPartition.getOrDefault(Partition.of(file), List.of());
        List<DeleteFile> matching = new ArrayList<>();
        Map<Integer, Optional<ValueRange>> dataRanges = new HashMap<>();
        for (List<Delete> candidates :
                List.of(global, inPartition, byDataFile.getOrDefault(file.location(), List.of()))) {
            for (Delete delete : candidates) {
                if (applies(delete, file, dataRanges)) {
                    matching.add(delete.file());
                }
            }
        }
        return matching;
    }

    private boolean applies(Delete delete, DataFile file, Map<Integer, Optional<ValueRange>> dataRanges) {
        if (delete.file().content() == FileContent.POSITION_DELETES) {
            ValueRange paths = delete.ranges().get(MetadataColumns.DELETE_FILE_PATH.fieldId());
            return sequenceOf(delete.file()) >= sequenceOf(file) && (paths == null || paths.holds(file.location()));
        }
        if (sequenceOf(delete.file()) <= sequenceOf(file)) {
            return false;
        }
        for (Map.Entry<Integer, ValueRange> key : delete.ranges().entrySet()) {
            int fieldId = key.getKey();
            Optional<ValueRange> values = dataRanges.computeIfAbsent(
                    fieldId, id -> Optional.ofNullable(layout.field(id)).map(field -> ValueRange.of(file, field)));
            boolean apart = values.isPresent() && !values.get().overlaps(key.getValue());
            if (apart && (hasNoNull(file, fieldId) || hasNoNull(delete.file(), fieldId))) {
                return false;
            }
        }
        return true;
    }

    private boolean hasNoNull(ContentFile<?> file, int fieldId) {
        // ORC does not count a field as NULL where its struct is.
        Map<Integer, Long> nulls = file.nullValueCounts();
        return layout.isTopLevel(fieldId) && nulls != null && nulls.getOrDefault(fieldId, 1L) == 0;
    }
}
