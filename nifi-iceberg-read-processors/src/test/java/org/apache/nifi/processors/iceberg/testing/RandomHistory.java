package org.apache.nifi.processors.iceberg.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.ReplacePartitions;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.testing.TableModel.Data;
import org.apache.nifi.processors.iceberg.testing.TableModel.Delete;

/**
 * Writes a random history to a real table, and knows the rows of each snapshot without reading them. The columns id
 * (long) and kind (string) come first and never change; the others come and go. Ids and whole rows repeat.
 */
public final class RandomHistory {
    public enum Action {
        APPEND,
        /** Rewrites files with some rows changed, dropped or added. */
        COPY_ON_WRITE,
        REPLACE_PARTITIONS,
        DELETE_FILES,
        /** Position deletes or deletion vectors, also for a file of the same commit. */
        POSITION_DELETE,
        EQUALITY_DELETE,
        /** Removes a delete file, so that its rows come back. */
        REVIVE,
        COMPACT,
        REWRITE_MANIFESTS,
        /** Two snapshots: an append, and one that was staged before it. */
        CHERRY_PICK,
        EVOLVE_SCHEMA,
        EVOLVE_PARTITIONS,
        UPGRADE_FORMAT,
        /** Goes back one or two snapshots. */
        ROLL_BACK,
        /** Expires the oldest snapshot unless it is the current one, with or without its files. */
        EXPIRE
    }

    private static final int ID = 1;
    private static final int KIND = 2;
    private static final int IDS = 24;
    private static final Schema SCHEMA = new Schema(
            Types.NestedField.required(ID, "id", Types.LongType.get()),
            Types.NestedField.optional(KIND, "kind", Types.StringType.get()),
            Types.NestedField.optional(3, "amount", Types.IntegerType.get()));

    private final Random random;
    private final Table table;
    private final Map<Long, TableModel> models = new HashMap<>();
    private final List<Action> done = new ArrayList<>();
    private long sequence;

    /** The seed also picks the format version and the first partitioning. */
    public RandomHistory(Warehouse warehouse, String name, long seed) {
        random = new Random(new SplittableRandom(seed).nextLong());
        PartitionSpec spec = random.nextBoolean()
                ? PartitionSpec.unpartitioned()
                : PartitionSpec.builderFor(SCHEMA).identity("kind").build();
        table = warehouse.create(
                name,
                SCHEMA,
                spec,
                Map.of(
                        "format-version",
                        pick(List.of("1", "2", "2", "3", "3")),
                        "commit.manifest.min-count-to-merge",
                        "3"));
    }

    public Table table() {
        return table;
    }

    /** The rows of a snapshot, even an expired one, as {@code Vector.get} gives them. Null is the empty table. */
    public List<List<Object>> rows(Long snapshotId, Types.StructType type) {
        return (snapshotId == null ? TableModel.EMPTY : models.get(snapshotId)).rows(type);
    }

    /** The current rows in the current schema. */
    public List<List<Object>> rows() {
        return model().rows(table.schema().asStruct());
    }

    /** Takes any action but the given ones. */
    public Action advance(Action... except) {
        List<Action> allowed = new ArrayList<>(List.of(Action.values()));
        allowed.addAll(List.of(
                Action.APPEND,
                Action.COPY_ON_WRITE,
                Action.POSITION_DELETE,
                Action.POSITION_DELETE,
                Action.EQUALITY_DELETE));
        allowed.removeAll(List.of(except));
        return apply(pick(allowed));
    }

    /** Appends instead if the table's state does not allow the action. Returns what it did. */
    public Action apply(Action wanted) {
        Action action = isPossible(wanted) ? wanted : Action.APPEND;
        done.add(action);
        sequence++;
        switch (action) {
            case APPEND -> append();
            case COPY_ON_WRITE -> copyOnWrite();
            case REPLACE_PARTITIONS -> replacePartitions();
            case DELETE_FILES -> deleteFile();
            case POSITION_DELETE -> deletePositions();
            case EQUALITY_DELETE -> deleteByEquality();
            case REVIVE -> commitDelta(List.of(), List.of(pick(model().deletes())), List.of());
            case COMPACT -> compact();
            case REWRITE_MANIFESTS -> commit(model(), table.rewriteManifests().clusterBy(file -> 0)::commit);
            case CHERRY_PICK -> cherryPick();
            case EVOLVE_SCHEMA -> evolveSchema();
            case EVOLVE_PARTITIONS -> evolvePartitions();
            case UPGRADE_FORMAT ->
                table.updateProperties()
                        .set("format-version", Integer.toString(version() + 1))
                        .commit();
            case ROLL_BACK ->
                table.manageSnapshots()
                        .rollbackTo(pick(SnapshotUtil.currentAncestorIds(table).stream()
                                .skip(1)
                                .limit(2)
                                .toList()))
                        .commit();
            case EXPIRE ->
                table.expireSnapshots()
                        .expireSnapshotId(oldest())
                        .cleanupLevel(
                                random.nextBoolean()
                                        ? ExpireSnapshots.CleanupLevel.ALL
                                        : ExpireSnapshots.CleanupLevel.NONE)
                        .commit();
        }
        return action;
    }

    private boolean isPossible(Action action) {
        boolean hasFiles = !model().data().isEmpty();
        return switch (action) {
            case APPEND, EVOLVE_SCHEMA, EVOLVE_PARTITIONS -> true;
            case COPY_ON_WRITE, DELETE_FILES, COMPACT, REWRITE_MANIFESTS, CHERRY_PICK -> hasFiles;
            case REPLACE_PARTITIONS ->
                !table.spec().fields().isEmpty() == table.spec().isPartitioned();
            case POSITION_DELETE, EQUALITY_DELETE -> hasFiles && version() > 1;
            case REVIVE -> !model().deletes().isEmpty();
            case UPGRADE_FORMAT -> version() < 3;
            case ROLL_BACK -> SnapshotUtil.currentAncestorIds(table).size() > 1;
            case EXPIRE ->
                table.currentSnapshot() != null
                        && oldest() != table.currentSnapshot().snapshotId();
        };
    }

    private void append() {
        List<Data> added = write(newRows(1));
        AppendFiles append = random.nextBoolean() ? table.newFastAppend() : table.newAppend();
        added.forEach(data -> append.appendFile(data.file()));
        commit(model().change(List.of(), added, List.of(), List.of()), append::commit);
    }

    private void cherryPick() {
        List<Data> added = write(newRows(1));
        AppendFiles stage = table.newAppend().stageOnly();
        added.forEach(data -> stage.appendFile(data.file()));
        stage.commit();
        long staged = StreamSupport.stream(table.snapshots().spliterator(), false)
                .toList()
                .getLast()
                .snapshotId();
        models.put(staged, model().change(List.of(), added, List.of(), List.of()));
        append();
        commit(
                model().change(List.of(), added, List.of(), List.of()),
                table.manageSnapshots().cherrypick(staged)::commit);
    }

    private void copyOnWrite() {
        List<Data> removed = some(model().data());
        List<Map<Integer, Object>> rows = newRows(0);
        for (Map<Integer, Object> row : liveRows(removed)) {
            int fate = random.nextInt(6);
            if (fate > 0) {
                rows.add(fate == 1 ? newRow((Long) row.get(ID)) : row);
            }
        }
        List<Data> added = write(rows);
        OverwriteFiles overwrite = table.newOverwrite();
        removed.forEach(data -> overwrite.deleteFile(listed(data)));
        added.forEach(data -> overwrite.addFile(data.file()));
        commit(model().change(removed, added, List.of(), List.of()), overwrite::commit);
    }

    private void replacePartitions() {
        List<Map<Integer, Object>> rows = newRows(1);
        rows.addAll(liveRows(model().data().stream().limit(1).toList()));
        List<Data> added = write(rows);
        List<Data> removed = model().data().stream()
                .filter(old -> table.spec().isUnpartitioned()
                        || added.stream()
                                .anyMatch(data ->
                                        data.file().specId() == old.file().specId()
                                                && data.file()
                                                        .partition()
                                                        .equals(old.file().partition())))
                .toList();
        ReplacePartitions replace = table.newReplacePartitions();
        added.forEach(data -> replace.addFile(data.file()));
        commit(model().change(removed, added, List.of(), List.of()), replace::commit);
    }

    private void deleteFile() {
        Data removed = pick(model().data());
        commit(
                model().change(List.of(removed), List.of(), List.of(), List.of()),
                table.newDelete().deleteFile(listed(removed))::commit);
    }

    private void compact() {
        List<Data> removed = some(model().data());
        List<Data> added = write(liveRows(removed));
        RewriteFiles rewrite =
                table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
        removed.forEach(data -> rewrite.deleteFile(listed(data)));
        added.forEach(data -> rewrite.addFile(data.file()));
        commit(model().change(removed, added, List.of(), List.of()), rewrite::commit);
    }

    private void deletePositions() {
        List<Data> targets = new ArrayList<>(some(model().data()));
        List<Map<Integer, Object>> rows = newRows(0);
        liveRows(targets).stream().filter(row -> random.nextInt(4) == 0).forEach(rows::add);
        List<Data> added = random.nextBoolean() ? write(rows) : List.of();
        added.stream().filter(data -> random.nextInt(3) == 0).forEach(targets::add);
        List<Delete> replaced = new ArrayList<>();
        List<Delete> deletes = new ArrayList<>();
        for (Data target : targets) {
            Set<Object> positions = new HashSet<>();
            random.longs(2, 0, target.rows().size()).forEach(positions::add);
            if (version() >= 3) {
                List<Delete> earlier = model().deletes().stream()
                        .filter(delete -> delete.target() == target)
                        .toList();
                earlier.forEach(delete -> positions.addAll(delete.values()));
                replaced.addAll(earlier);
            }
            DeleteFile file = writer().positionDeletes(
                            target.file(),
                            positions.stream().mapToLong(Long.class::cast).toArray());
            deletes.add(new Delete(file, sequence, target, positions, false));
        }
        commitDelta(added, replaced, deletes);
    }

    private void deleteByEquality() {
        List<Map<Integer, Object>> victims = some(pick(model().data()).rows());
        Types.NestedField field = table.schema().findField(random.nextInt(4) == 0 ? KIND : ID);
        Schema keys = table.schema().select(field.name());
        Set<Object> values =
                victims.stream().map(row -> row.get(field.fieldId())).collect(Collectors.toSet());
        DeleteFile file = writer().equalityDeletes(
                        keys,
                        table.spec().fields().isEmpty() ? null : partitionOf(victims.getFirst()),
                        values.stream()
                                .map(value -> TableWriter.record(keys.asStruct(), value))
                                .toList());
        List<Map<Integer, Object>> upserts = victims.stream()
                .filter(row -> random.nextInt(3) > 0)
                .map(row -> random.nextBoolean() ? row : newRow((Long) row.get(ID)))
                .toList();
        commitDelta(
                write(upserts),
                List.of(),
                List.of(new Delete(file, sequence, null, values, table.spec().isUnpartitioned())));
    }

    private void commitDelta(List<Data> added, List<Delete> removedDeletes, List<Delete> addedDeletes) {
        RowDelta delta =
                table.newRowDelta().validateFromSnapshot(table.currentSnapshot().snapshotId());
        added.forEach(data -> delta.addRows(data.file()));
        removedDeletes.forEach(delete -> delta.removeDeletes(delete.file()));
        addedDeletes.forEach(delete -> delta.addDeletes(delete.file()));
        commit(model().change(List.of(), added, removedDeletes, addedDeletes), delta::commit);
    }

    /** Under a spec of only void fields, Iceberg does not find a file by the partition that its writer gave it. */
    private DataFile listed(Data data) {
        PartitionSpec spec = table.specs().get(data.file().specId());
        if (spec.isPartitioned() || spec.fields().isEmpty()) {
            return data.file();
        }
        try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
            return StreamSupport.stream(tasks.spliterator(), false)
                    .map(task -> task.file())
                    .filter(file -> file.location().equals(data.file().location()))
                    .findAny()
                    .orElseThrow();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void commit(TableModel result, Runnable commit) {
        commit.run();
        models.put(table.currentSnapshot().snapshotId(), result);
    }

    private void evolveSchema() {
        List<Types.NestedField> others =
                table.schema().columns().stream().skip(2).toList();
        Types.NestedField column = others.isEmpty() ? null : pick(others);
        String name = table.schema().findField("amount") == null ? "amount" : "column" + sequence;
        UpdateSchema update = table.updateSchema();
        switch (column == null ? 0 : random.nextInt(4)) {
            case 0 -> update.addColumn(name, Types.IntegerType.get(), null, version() >= 3 ? Literal.of(7) : null);
            case 1 -> update.renameColumn(column.name(), name);
            case 2 -> update.updateColumn(column.name(), Types.LongType.get());
            default -> update.deleteColumn(column.name());
        }
        update.commit();
    }

    private void evolvePartitions() {
        List<String> active = table.spec().fields().stream()
                .filter(field -> !field.transform().isVoid())
                .map(field -> field.name())
                .toList();
        if (active.size() > 1 || (!active.isEmpty() && random.nextBoolean())) {
            table.updateSpec().removeField(pick(active)).commit();
        } else if (active.contains("kind") || (active.isEmpty() && random.nextBoolean())) {
            table.updateSpec().addField(Expressions.truncate("id", IDS / 2)).commit();
        } else {
            table.updateSpec().addField("kind").commit();
        }
    }

    private List<Data> write(List<Map<Integer, Object>> rows) {
        Map<PartitionKey, List<Map<Integer, Object>>> byPartition = new LinkedHashMap<>();
        rows.forEach(row -> byPartition
                .computeIfAbsent(partitionOf(row), key -> new ArrayList<>())
                .add(asWritten(row)));
        return byPartition.values().stream()
                .map(some -> new Data(
                        writer().write(some.stream().map(this::record).toList()).getFirst(), sequence, some))
                .toList();
    }

    private Map<Integer, Object> asWritten(Map<Integer, Object> row) {
        Record record = record(row);
        Map<Integer, Object> written = new HashMap<>();
        table.schema().columns().forEach(field -> written.put(field.fieldId(), record.getField(field.name())));
        return written;
    }

    private Record record(Map<Integer, Object> row) {
        return TableWriter.record(
                table.schema().asStruct(),
                TableModel.values(row, table.schema().asStruct()).toArray());
    }

    private PartitionKey partitionOf(Map<Integer, Object> row) {
        PartitionKey key = new PartitionKey(table.spec(), table.schema());
        key.partition(record(row));
        return key;
    }

    private List<Map<Integer, Object>> newRows(int atLeast) {
        return random.longs(atLeast + random.nextInt(4 + 6 * atLeast), 0, IDS)
                .mapToObj(this::newRow)
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private Map<Integer, Object> newRow(long id) {
        Map<Integer, Object> row = new HashMap<>();
        table.schema().columns().forEach(field -> row.put(field.fieldId(), pick(Arrays.asList(null, 1, 2))));
        row.put(ID, id);
        row.put(KIND, pick(Arrays.asList(null, "a", "b")));
        return row;
    }

    private List<Map<Integer, Object>> liveRows(List<Data> files) {
        return files.stream().flatMap(file -> model().live(file).stream()).toList();
    }

    private TableModel model() {
        return table.currentSnapshot() == null
                ? TableModel.EMPTY
                : models.get(table.currentSnapshot().snapshotId());
    }

    private TableWriter writer() {
        return new TableWriter(table, random.nextInt(3) == 0 ? FileFormat.AVRO : FileFormat.PARQUET);
    }

    private long oldest() {
        return table.snapshots().iterator().next().snapshotId();
    }

    private int version() {
        return TableUtil.formatVersion(table);
    }

    private <T> T pick(List<T> items) {
        return items.get(random.nextInt(items.size()));
    }

    /** One to three different items. */
    private <T> List<T> some(List<T> items) {
        return random.ints(3, 0, items.size()).distinct().mapToObj(items::get).toList();
    }

    @Override
    public String toString() {
        return table.name() + " after " + done;
    }
}
