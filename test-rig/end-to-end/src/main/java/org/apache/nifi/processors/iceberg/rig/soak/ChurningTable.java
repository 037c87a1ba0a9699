package org.apache.nifi.processors.iceberg.rig.soak;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;

/** A table that gains ids from 0 up, has some of them updated, and is compacted and expired as a real one is. */
final class ChurningTable {
    static final String NAME = "events";

    private static final int ROWS_PER_APPEND = 20;
    private static final int COMMITS_PER_COMPACTION = 25;
    private static final Duration HISTORY = Duration.ofMinutes(8);

    private final Table table;
    private final TableWriter writer;
    private final Random random;
    /** For each id, the commit that wrote it last. */
    private final List<Integer> versions = new ArrayList<>();

    private final List<DataFile> dataFiles = new ArrayList<>();
    private final List<DeleteFile> deleteFiles = new ArrayList<>();
    private int commits;
    private long inserted;

    ChurningTable(Warehouse warehouse, Random random) {
        this.random = random;
        table = warehouse.create(
                NAME,
                new Schema(
                        Types.NestedField.required(1, "id", Types.IntegerType.get()),
                        Types.NestedField.required(2, "version", Types.IntegerType.get())));
        writer = new TableWriter(table);
        append();
    }

    void commit() {
        commits++;
        if (commits % COMMITS_PER_COMPACTION == 0) {
            compact();
            table.expireSnapshots()
                    .expireOlderThan(System.currentTimeMillis() - HISTORY.toMillis())
                    .commit();
        } else if (random.nextInt(3) == 0) {
            update(random.nextInt(versions.size()));
        } else {
            append();
        }
    }

    private void append() {
        int first = versions.size();
        versions.addAll(Collections.nCopies(ROWS_PER_APPEND, commits));
        dataFiles.addAll(writer.append(rows(first, versions.size())));
        inserted += ROWS_PER_APPEND;
    }

    private void update(int id) {
        versions.set(id, commits);
        Schema key = table.schema().select("id");
        deleteFiles.add(writer.equalityDeletes(key, null, List.of(TableWriter.record(key.asStruct(), id))));
        dataFiles.addAll(writer.write(rows(id, id + 1)));
        table.newRowDelta()
                .addDeletes(deleteFiles.getLast())
                .addRows(dataFiles.getLast())
                .commit();
        inserted++;
    }

    private void compact() {
        RewriteFiles rewrite =
                table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
        dataFiles.forEach(rewrite::deleteFile);
        deleteFiles.forEach(rewrite::deleteFile);
        dataFiles.clear();
        deleteFiles.clear();
        dataFiles.addAll(writer.write(rows(0, versions.size())));
        rewrite.addFile(dataFiles.getFirst()).commit();
    }

    private List<Record> rows(int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(id -> writer.row(id, versions.get(id)))
                .toList();
    }

    int commits() {
        return commits;
    }

    /** The rows that all commits inserted, the new versions of updated rows among them. */
    long inserted() {
        return inserted;
    }

    /** Each row as its id and its version. */
    Set<List<Integer>> rows() {
        return IntStream.range(0, versions.size())
                .mapToObj(id -> List.of(id, versions.get(id)))
                .collect(Collectors.toSet());
    }
}
