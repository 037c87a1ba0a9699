package org.apache.nifi.processors.iceberg.testing;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;

/** A small table t of ids and names, with one call for each kind of commit. Each returns the new snapshot's id. */
public final class People {
    public static final Schema SCHEMA = new Schema(
            List.of(
                    Types.NestedField.required(1, "id", Types.IntegerType.get()),
                    Types.NestedField.optional(2, "name", Types.StringType.get())),
            Set.of(1));

    private final Table table;
    private final Map<Integer, DataFile> files = new HashMap<>();

    public People(Warehouse warehouse) {
        this(warehouse, "t");
    }

    public People(Warehouse warehouse, String name) {
        this(warehouse.create(name, SCHEMA));
    }

    public People(Table table) {
        this.table = table;
    }

    public Table table() {
        return table;
    }

    /** The data file that the id was last written to. */
    public DataFile fileOf(int id) {
        return files.get(id);
    }

    public DataFile write(String name, int... ids) {
        TableWriter writer = new TableWriter(table);
        DataFile file = writer.write(Arrays.stream(ids)
                        .mapToObj(id -> writer.row(id, name + id))
                        .toList())
                .getFirst();
        Arrays.stream(ids).forEach(id -> files.put(id, file));
        return file;
    }

    public long append(int... ids) {
        return commit(table.newFastAppend().appendFile(write("n", ids)));
    }

    public long appendRange(int from, int to) {
        return append(IntStream.range(from, to).toArray());
    }

    /** An equality delete of the ids, and rows for them with new names. */
    public long upsert(int... ids) {
        Schema key = table.schema().select("id");
        List<Record> keys = Arrays.stream(ids)
                .mapToObj(id -> TableWriter.record(key.asStruct(), id))
                .toList();
        return commit(table.newRowDelta()
                .addDeletes(new TableWriter(table).equalityDeletes(key, null, keys))
                .addRows(write("new", ids)));
    }

    /** Copy-on-write: replaces the file that holds the first id by one with these ids. */
    public long rewrite(int... ids) {
        return commit(table.newOverwrite().deleteFile(fileOf(ids[0])).addFile(write("n", ids)));
    }

    public long compact(int... ids) {
        RewriteFiles rewrite = table.newRewrite();
        Arrays.stream(ids).mapToObj(this::fileOf).distinct().forEach(rewrite::deleteFile);
        return commit(rewrite.addFile(write("n", ids)));
    }

    public long deleteAll() {
        return commit(table.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()));
    }

    public void expire(long... snapshotIds) {
        ExpireSnapshots expiry = table.expireSnapshots();
        Arrays.stream(snapshotIds).forEach(expiry::expireSnapshotId);
        expiry.commit();
    }

    public void rollBackTo(long snapshotId) {
        table.manageSnapshots().rollbackTo(snapshotId).commit();
    }

    /** No two commits share a millisecond, so a time can tell them apart. */
    public long commit(SnapshotUpdate<?> update) {
        long last = System.currentTimeMillis();
        while (System.currentTimeMillis() == last) {
            Thread.onSpinWait();
        }
        update.commit();
        return table.currentSnapshot().snapshotId();
    }

    public long timeOf(long snapshotId) {
        return table.snapshot(snapshotId).timestampMillis();
    }
}
