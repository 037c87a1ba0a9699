package org.apache.nifi.processors.iceberg.read.delete;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.read.scan.FileScan;
import org.apache.nifi.processors.iceberg.read.scan.RowMask;
import org.apache.nifi.processors.iceberg.read.scan.TableAccess;
import org.apache.nifi.processors.iceberg.resource.FileCache;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Gathers the deletes of a data file from the delete files that apply to it. Safe for several threads. */
public final class DeleteLoader {
    private final TableAccess table;
    private final DeleteCache cache;

    /** Fewer keys than this are loaded whatever the room, since passes over the data file would save little. */
    private static final long FEW_KEYS = 10_000;

    /** The fewest keys of one data file that did not fit. */
    private volatile long overflowingKeys = Long.MAX_VALUE;

    /** One Puffin file holds many deletion vectors. */
    private record FileKey(
            String location,
            @Nullable Long offset,
            @Nullable List<Integer> keyIds) {
        static FileKey of(DeleteFile file) {
            return new FileKey(file.location(), file.contentOffset(), file.equalityFieldIds());
        }
    }

    private record ResolvedKey(String dataFile, List<FileKey> deletes) {}

    private static final class Overflow extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    private sealed interface Loaded {}

    private record Positions(@Nullable RoaringBitmap deleted) implements Loaded {}

    private record Keys(EqualityKey key, KeySet deleted) implements Loaded {}

    public DeleteLoader(TableAccess table, DeleteCache cache) {
        this.table = table;
        this.cache = cache;
    }

    /** The rows that the delete files leave. */
    public RowMask live(DataFile file, List<DeleteFile> deleteFiles) {
        if (deleteFiles.isEmpty()) {
            return RowMask.ALL;
        }
        return filter(file, deleteFiles, null);
    }

    /** The rows that the first delete files leave, and the added ones delete. */
    public RowMask between(DataFile file, List<DeleteFile> before, List<DeleteFile> added) {
        return filter(file, before, added);
    }

    private RowMask filter(DataFile file, List<DeleteFile> before, @Nullable List<DeleteFile> added) {
        long keys = Stream.concat(before.stream(), added == null ? Stream.empty() : added.stream())
                .filter(DeleteLoader::isEquality)
                .mapToLong(DeleteFile::recordCount)
                .sum();
        boolean resolve = keys >= overflowingKeys;
        DeleteCache.Pins pins = cache.new Pins();
        try {
            Deletes excluded = load(file, before, resolve, keys > FEW_KEYS, pins);
            if (added == null) {
                return new DeleteFilter(excluded, null, pins);
            }
            Deletes after = load(file, added, resolve, keys > FEW_KEYS, pins);
            return new DeleteFilter(
                    excluded,
                    new Deletes(RoaringBitmap.andNot(after.positions(), excluded.positions()), after.equalities()),
                    pins);
        } catch (Overflow overflow) {
            pins.close();
            overflowingKeys = Math.min(overflowingKeys, keys);
            return filter(file, before, added);
        } catch (RuntimeException | Error failure) {
            pins.close();
            throw failure;
        }
    }

    private static boolean isEquality(DeleteFile deletes) {
        return deletes.content() == FileContent.EQUALITY_DELETES;
    }

    /** @param resolve whether to find the positions that the equality deletes hit, in place of holding their keys */
    private Deletes load(
            DataFile file, List<DeleteFile> deleteFiles, boolean resolve, boolean mayOverflow, DeleteCache.Pins pins) {
        RoaringBitmap positions = new RoaringBitmap();
        Map<List<Integer>, List<Keys>> keysByIds = new LinkedHashMap<>();
        List<DeleteFile> resolved = deleteFiles.stream()
                .filter(deletes -> resolve && isEquality(deletes))
                .toList();
        List<DeleteFile> held = deleteFiles.stream()
                .filter(deletes -> !resolve || !isEquality(deletes))
                .toList();
        Sources.forEach(
                loadAll(
                        held,
                        deletes -> isEquality(deletes)
                                ? keys(deletes, mayOverflow, pins)
                                : positions(deletes, file, pins)),
                loaded -> {
                    if (loaded instanceof Keys keys) {
                        keysByIds
                                .computeIfAbsent(keys.key().fieldIds(), ids -> new ArrayList<>())
                                .add(keys);
                    } else if (loaded instanceof Positions(RoaringBitmap deleted) && deleted != null) {
                        positions.or(deleted);
                    }
                });
        if (!resolved.isEmpty()) {
            requireIntPositions(file);
            positions.or(pins.get(
                    new ResolvedKey(
                            file.location(), resolved.stream().map(FileKey::of).toList()),
                    RoaringBitmap.class,
                    memory -> EqualityPositions.find(table, file, resolved, memory)));
        }
        pins.memory().reserve(positions.getLongSizeInBytes());
        return new Deletes(
                positions,
                keysByIds.values().stream()
                        .map(group -> EqualityDeletes.of(
                                group.getFirst().key(),
                                group.stream().map(Keys::deleted).toList(),
                                file.recordCount(),
                                pins.memory()))
                        .toList());
    }

    private Source<Loaded> loadAll(List<DeleteFile> deleteFiles, Function<DeleteFile, Loaded> load) {
        return deleteFiles.size() > 1
                ? table.options()
                        .workers()
                        .map(Source.of(deleteFiles), load, table.options().cancellation())
                : Source.of(deleteFiles.stream().map(load).toList());
    }

    private static void requireIntPositions(DataFile file) {
        if (file.recordCount() > Integer.MAX_VALUE) {
            throw FileScan.cannotRead(
                    file,
                    IcebergReadException.unsupported(
                            "it has position deletes, and more than " + Integer.MAX_VALUE + " rows"));
        }
    }

    private Positions positions(DeleteFile deletes, DataFile file, DeleteCache.Pins pins) {
        requireIntPositions(file);
        PositionDeletes loaded = pins.get(FileKey.of(deletes), PositionDeletes.class, memory -> {
            PositionDeletes read = kept(
                    deletes,
                    Types.StructType.of(),
                    PositionDeletes.class,
                    PositionDeletes::bytes,
                    () -> deletes.format() == FileFormat.PUFFIN
                            ? PositionDeletes.readVector(table, deletes)
                            : PositionDeletes.readFile(table, deletes));
            memory.reserve(read.bytes());
            return read;
        });
        return new Positions(loaded.byFile().get(file.location()));
    }

    private Keys keys(DeleteFile deletes, boolean mayOverflow, DeleteCache.Pins pins) {
        EqualityKey key = EqualityKey.of(deletes, table.fields());
        return new Keys(key, pins.get(FileKey.of(deletes), KeySet.class, memory -> {
            KeySet set = kept(
                    deletes,
                    key.columns(),
                    KeySet.class,
                    KeySet::bytes,
                    () -> readKeys(deletes, key, mayOverflow, memory));
            memory.resize(set.bytes());
            return set;
        }));
    }

    private KeySet readKeys(DeleteFile deletes, EqualityKey key, boolean mayOverflow, MemoryAccount memory) {
        KeySet set = new KeySet();
        Sources.forEach(new FileScan(table, FileScan.Request.whole(deletes, key.columns())), batch -> {
            // A set that grows needs room for its old and its new arrays.
            if (mayOverflow && !memory.hasRoom(2 * set.bytes() + batch.bytes())) {
                throw new Overflow();
            }
            set.addAll(key.keysOf(batch), batch.size());
            memory.resize(set.bytes());
        });
        return set;
    }

    /** From an earlier run, or else read and kept for the next. */
    private <T> T kept(
            DeleteFile deletes, Types.StructType columns, Class<T> type, ToLongFunction<T> bytes, Supplier<T> read) {
        FileCache runs = table.options().resources().cache();
        // The FileIO refuses what this table may not name.
        Object key = Arrays.asList(
                table.io().newInputFile(deletes.location()).location(),
                FileKey.of(deletes),
                deletes.fileSizeInBytes(),
                deletes.dataSequenceNumber(),
                columns);
        T value = runs.find(key, type);
        if (value == null) {
            value = read.get();
            runs.keep(key, value, bytes.applyAsLong(value));
        }
        return value;
    }
}
