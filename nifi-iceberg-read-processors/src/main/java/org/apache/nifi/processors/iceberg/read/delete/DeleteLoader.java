package org.apache.nifi.processors.iceberg.read.delete;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.RowKeys;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.nifi.processors.iceberg.read.scan.FileScan;
import org.apache.nifi.processors.iceberg.read.scan.TableAccess;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Gathers the deletes of a data file from the delete files that apply to it. Safe for several threads. */
public final class DeleteLoader {
    private final TableAccess table;
    private final DeleteCache cache;

    private sealed interface Loaded {}

    private record Positions(@Nullable RoaringBitmap deleted) implements Loaded {}

    private record Keys(EqualityKey key, KeySet deleted) implements Loaded {}

    public DeleteLoader(TableAccess table, DeleteCache cache) {
        this.table = table;
        this.cache = cache;
    }

    public Deletes load(DataFile file, List<DeleteFile> deleteFiles) {
        RoaringBitmap positions = new RoaringBitmap();
        Map<List<Integer>, List<Keys>> keysByIds = new LinkedHashMap<>();
        long keyBytes = 0;
        try (Source<Loaded> all = loadAll(file, deleteFiles)) {
            for (Loaded loaded = all.next(); loaded != null; loaded = all.next()) {
                if (loaded instanceof Keys keys) {
                    keyBytes += keys.deleted().bytes();
                    checkFits(keyBytes, "The equality deletes of data file " + file.location());
                    keysByIds
                            .computeIfAbsent(keys.key().fieldIds(), ids -> new ArrayList<>())
                            .add(keys);
                } else if (loaded instanceof Positions(RoaringBitmap deleted) && deleted != null) {
                    positions.or(deleted);
                }
            }
        }
        return new Deletes(
                positions,
                keysByIds.values().stream()
                        .map(group -> EqualityDeletes.of(
                                group.getFirst().key(),
                                group.stream().map(Keys::deleted).toList(),
                                file.recordCount()))
                        .toList());
    }

    private Source<Loaded> loadAll(DataFile file, List<DeleteFile> deleteFiles) {
        Function<DeleteFile, Loaded> load =
                deletes -> deletes.content() == FileContent.EQUALITY_DELETES ? keys(deletes) : positions(deletes, file);
        return deleteFiles.size() > 1
                ? table.options()
                        .workers()
                        .map(Source.of(deleteFiles), load, table.options().cancellation())
                : Source.of(deleteFiles.stream().map(load).toList());
    }

    private Positions positions(DeleteFile deletes, DataFile file) {
        if (file.recordCount() > Integer.MAX_VALUE) {
            throw FileScan.cannotRead(
                    file,
                    IcebergReadException.unsupported(
                            "it has position deletes, and more than " + Integer.MAX_VALUE + " rows"));
        }
        PositionDeletes loaded = cache.get(
                deletes,
                PositionDeletes.class,
                () -> deletes.format() == FileFormat.PUFFIN
                        ? PositionDeletes.readVector(table, deletes)
                        : PositionDeletes.readFile(table, deletes),
                PositionDeletes::bytes);
        return new Positions(loaded.byFile().get(file.location()));
    }

    private Keys keys(DeleteFile deletes) {
        EqualityKey key = keyOf(deletes);
        return new Keys(key, cache.get(deletes, KeySet.class, () -> readKeys(deletes, key), KeySet::bytes));
    }

    private EqualityKey keyOf(DeleteFile deletes) {
        try {
            return EqualityKey.of(deletes, table.fields());
        } catch (IcebergReadException failure) {
            throw FileScan.cannotRead(deletes, failure);
        }
    }

    private KeySet readKeys(DeleteFile deletes, EqualityKey key) {
        KeySet set = new KeySet();
        try (FileScan scan = new FileScan(table, FileScan.Request.whole(deletes, key.columns()))) {
            for (Batch batch = scan.next(); batch != null; batch = scan.next()) {
                RowKeys keys = key.keysOf(batch);
                for (int row = 0; row < batch.size(); row++) {
                    int length = keys.encode(row);
                    set.add(keys.buffer(), 0, length);
                }
                // A set that grows needs room for its old and its new arrays.
                checkFits(set.bytes() * 3 / 2, "The keys of delete file " + deletes.location());
            }
        }
        return set;
    }

    private static void checkFits(long bytes, String what) {
        if (bytes > ReadLimits.SLICE_DELETE_BYTES) {
            throw IcebergReadException.unsupported(
                    what + " need more than " + ReadLimits.SLICE_DELETE_BYTES / ReadLimits.MEGABYTE
                            + " MB, which is half the heap. Compact the table, or give NiFi more heap");
        }
    }
}
