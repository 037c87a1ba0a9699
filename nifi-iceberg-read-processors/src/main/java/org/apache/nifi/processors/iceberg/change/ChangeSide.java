package org.apache.nifi.processors.iceberg.change;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.read.SliceReader;
import org.apache.nifi.processors.iceberg.split.FileChange;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * The matching rows that some files lose in a step, or those that they gain, before any cancel. They are numbered in
 * the order in which they are read, which is the same whatever the columns.
 */
final class ChangeSide {
    private final List<FileChange> files;
    private final boolean gains;
    private final SliceReader slices;
    private final @Nullable RowFilter filter;

    /** @param numbers of the batch's rows */
    record Numbered(Batch rows, int[] numbers) {}

    /**
     * Some of a side's rows.
     *
     * @param fileStarts the number of each file's first row, and then the number of rows
     */
    record Selection(RoaringBitmap rows, int[] fileStarts) {
        Selection withRows(RoaringBitmap others) {
            return new Selection(others, fileStarts);
        }
    }

    ChangeSide(List<FileChange> files, boolean gains, SliceReader slices, @Nullable RowFilter filter) {
        this.files = files.stream()
                .filter(gains ? FileChange::mayGainRows : FileChange::mayLoseRows)
                .toList();
        this.gains = gains;
        this.slices = slices;
        this.filter = filter;
    }

    int fileCount() {
        return files.size();
    }

    Source<Batch> open(int file, Types.StructType columns) {
        FileChange change = files.get(file);
        FileSlice liveIn = Objects.requireNonNull(gains ? change.after() : change.before());
        FileSlice notIn = gains ? change.before() : change.after();
        return notIn == null
                ? slices.open(liveIn, columns, filter)
                : slices.openDeletedBetween(liveIn, notIn.deletes(), columns, filter);
    }

    Source<Batch> all(Types.StructType columns) {
        return fileNumbers().flatMap(file -> open(file, columns));
    }

    boolean isEmpty() {
        try (Source<Batch> rows = all(Types.StructType.of())) {
            return rows.next() == null;
        }
    }

    /** Opens only the files that have a selected row, and reads each up to the last of those. */
    Source<Numbered> select(Selection selection, Types.StructType columns) {
        return fileNumbers().flatMap(file -> {
            int start = selection.fileStarts()[file];
            long wanted = selection.rows().rangeCardinality(start, selection.fileStarts()[file + 1]);
            if (wanted == 0) {
                return Source.of(List.of());
            }
            PeekableIntIterator numbers = selection.rows().getIntIterator();
            numbers.advanceIfNeeded(start);
            return new SelectedRows(open(file, columns), start, numbers, wanted, files.get(file));
        });
    }

    private Source<Integer> fileNumbers() {
        return Source.of(IntStream.range(0, files.size()).boxed().toList());
    }

    private static final class SelectedRows implements Source<Numbered> {
        private final Source<Batch> batches;
        private final PeekableIntIterator wanted;
        private final FileChange file;
        private int start;
        private long remaining;

        SelectedRows(Source<Batch> batches, int start, PeekableIntIterator wanted, long count, FileChange file) {
            this.batches = batches;
            this.start = start;
            this.wanted = wanted;
            this.remaining = count;
            this.file = file;
        }

        @Override
        public @Nullable Numbered next() {
            while (remaining > 0) {
                Batch batch = batches.next();
                if (batch == null) {
                    throw IcebergReadException.data(
                            "Data file " + file.slice().file().location() + " changed while it was being read");
                }
                int first = start;
                start += batch.size();
                int[] rows = new int[batch.size()];
                int count = 0;
                while (count < remaining && wanted.peekNext() < start) {
                    rows[count++] = wanted.next() - first;
                }
                remaining -= count;
                if (count > 0) {
                    return new Numbered(
                            count == batch.size() ? batch : batch.take(rows, count),
                            Arrays.stream(rows, 0, count)
                                    .map(row -> row + first)
                                    .toArray());
                }
            }
            return null;
        }

        @Override
        public void close() {
            batches.close();
        }
    }
}
