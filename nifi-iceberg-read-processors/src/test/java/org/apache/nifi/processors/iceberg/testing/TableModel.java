package org.apache.nifi.processors.iceberg.testing;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.types.Types;

/** The files of one snapshot with the rows that were written to them, and what the specification makes of them. */
record TableModel(List<Data> data, List<Delete> deletes) {
    static final TableModel EMPTY = new TableModel(List.of(), List.of());

    /** @param rows each by field id */
    record Data(DataFile file, long sequence, List<Map<Integer, Object>> rows) {}

    /**
     * @param target the data file whose positions are deleted, or null for an equality delete
     * @param values positions, or the deleted values of the one equality field
     */
    record Delete(DeleteFile file, long sequence, Data target, Set<Object> values, boolean global) {
        boolean covers(Data data) {
            if (file.content() == FileContent.POSITION_DELETES) {
                return target == data;
            }
            boolean samePartition = file.specId() == data.file().specId()
                    && file.partition().equals(data.file().partition());
            return sequence > data.sequence() && (global || samePartition);
        }

        boolean removes(Data data, int position) {
            return covers(data)
                    && values.contains(
                            target != null
                                    ? (Object) (long) position
                                    : data.rows()
                                            .get(position)
                                            .get(file.equalityFieldIds().getFirst()));
        }
    }

    List<Map<Integer, Object>> live(Data file) {
        return IntStream.range(0, file.rows().size())
                .filter(position -> deletes.stream().noneMatch(delete -> delete.removes(file, position)))
                .mapToObj(file.rows()::get)
                .toList();
    }

    /** Deletes that cover no file are forgotten, since Iceberg drops them when it likes. */
    TableModel change(
            List<Data> removedData, List<Data> addedData, List<Delete> removedDeletes, List<Delete> addedDeletes) {
        List<Data> files = replace(data, removedData, addedData);
        return new TableModel(
                files,
                replace(deletes, removedDeletes, addedDeletes).stream()
                        .filter(delete -> files.stream().anyMatch(delete::covers))
                        .toList());
    }

    private static <T> List<T> replace(List<T> all, List<T> removed, List<T> added) {
        return Stream.concat(
                        all.stream().filter(item -> removed.stream().noneMatch(other -> other == item)), added.stream())
                .toList();
    }

    List<List<Object>> rows(Types.StructType type) {
        return data.stream()
                .flatMap(file -> live(file).stream())
                .map(row -> values(row, type))
                .toList();
    }

    static List<Object> values(Map<Integer, Object> row, Types.StructType type) {
        return Batches.row(type.fields().stream()
                .map(field -> {
                    Object value = row.containsKey(field.fieldId()) ? row.get(field.fieldId()) : field.initialDefault();
                    return value instanceof Integer number && field.type() instanceof Types.LongType
                            ? (Object) number.longValue()
                            : value;
                })
                .toArray());
    }
}
