package org.apache.nifi.processors.iceberg.read;

import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DeleteFileSet;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.read.column.TableFields;
import org.apache.nifi.processors.iceberg.read.delete.DeleteCache;
import org.apache.nifi.processors.iceberg.read.delete.DeleteLoader;
import org.apache.nifi.processors.iceberg.read.file.FileBytes;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.read.file.RowPositions;
import org.apache.nifi.processors.iceberg.read.scan.FileScan;
import org.apache.nifi.processors.iceberg.read.scan.RowMask;
import org.apache.nifi.processors.iceberg.read.scan.TableAccess;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** Reads slices of one table for the length of one read, and loads each delete file once. Safe for several threads. */
public final class SliceReader implements AutoCloseable {
    private final TableAccess table;
    private final Prefetcher prefetcher;
    private final DeleteCache cache;
    private final DeleteLoader deletes;

    public SliceReader(PinnedTable table, FileIO io, ReadOptions options) {
        this.table = new TableAccess(new TableFields(table), io, options);
        this.prefetcher = new Prefetcher(options);
        this.cache = new DeleteCache(options.resources());
        this.deletes = new DeleteLoader(this.table, cache);
    }

    /**
     * The live rows of a slice, in file order, as batches of exactly the type {@code columns}: fields of one of the
     * table's schemas, in any order and pruned at any depth, and metadata columns. It may have no field. Unless the slice
     * is prefetched, nothing is read before the first batch is asked for.
     *
     * @param filter rows that it does not match are left out; its input need not be among the columns
     */
    public Source<Batch> open(FileSlice slice, Types.StructType columns, @Nullable RowFilter filter) {
        return Source.<Prefetcher.Key>of(List.of(new Prefetcher.Key(slice, columns, filter)))
                .flatMap(key -> Objects.requireNonNullElseGet(prefetcher.take(key), () -> liveRows(key)));
    }

    /** Like {@link #open}, for those of the slice's rows that lie at some positions. It is never prefetched. */
    public Source<Batch> open(
            FileSlice slice, RowPositions rows, Types.StructType columns, @Nullable RowFilter filter) {
        return scan(slice, rows, columns, filter, () -> deletes.live(slice.file(), slice.deletes()));
    }

    private FileScan liveRows(Prefetcher.Key key) {
        FileSlice slice = key.slice();
        return scan(
                slice,
                RowPositions.ALL,
                key.columns(),
                key.filter(),
                () -> deletes.live(slice.file(), slice.deletes()));
    }

    /** Like {@link #open}, for the rows that are live under the slice's own deletes and deleted under {@code after}. */
    public Source<Batch> openDeletedBetween(
            FileSlice before, List<DeleteFile> after, Types.StructType columns, @Nullable RowFilter filter) {
        // A file that is in both lists deletes none of the rows in question.
        DeleteFileSet earlier = DeleteFileSet.of(before.deletes());
        List<DeleteFile> added =
                after.stream().filter(file -> !earlier.contains(file)).toList();
        if (added.isEmpty()) {
            return Source.of(List.of());
        }
        return scan(
                before,
                RowPositions.ALL,
                columns,
                filter,
                () -> deletes.between(before.file(), before.deletes(), added));
    }

    /**
     * The same items, looked at a little before they are given. On remote storage the first requests for their slices are
     * made by then, so that the latency passes while earlier slices are read.
     *
     * @param slicesOf what the caller will {@link #open} for an item, with these columns and this filter
     */
    public <T> Source<T> prefetching(
            Source<T> items,
            Function<T, List<FileSlice>> slicesOf,
            Types.StructType columns,
            @Nullable RowFilter filter) {
        Function<T, List<Prefetcher.Key>> keysOf = item -> slicesOf.apply(item).stream()
                .filter(slice -> FileBytes.isRemote(slice.file().location()))
                .map(slice -> new Prefetcher.Key(slice, columns, filter))
                .toList();
        return new PrefetchingSource<>(
                items,
                item -> keysOf.apply(item).forEach(key -> prefetcher.announce(key, liveRows(key))),
                rest -> prefetcher.withdraw(
                        rest.stream().map(keysOf).flatMap(List::stream).toList()));
    }

    private FileScan scan(
            FileSlice slice,
            RowPositions rows,
            Types.StructType columns,
            @Nullable RowFilter filter,
            Supplier<RowMask> choice) {
        // The last slice also takes whatever lies beyond the recorded length.
        boolean last = slice.length() >= slice.file().fileSizeInBytes() - slice.start();
        long end = last ? Long.MAX_VALUE : slice.start() + slice.length();
        return new FileScan(
                table, new FileScan.Request(slice.file(), slice.start(), end, rows, columns, filter, choice));
    }

    @Override
    public void close() {
        prefetcher.clear();
        cache.close();
    }
}
