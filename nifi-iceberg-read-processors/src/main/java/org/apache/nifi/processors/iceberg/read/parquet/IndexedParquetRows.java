package org.apache.nifi.processors.iceberg.read.parquet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.read.file.FileBytes;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.nifi.processors.iceberg.read.file.RowSelection;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.apache.nifi.processors.iceberg.read.file.StoredRows;
import org.jspecify.annotations.Nullable;

/** Reads some ranges of rows through the page indexes. A page is fetched only once a row of it is asked for. */
final class IndexedParquetRows implements StoredRows {
    /** So many pages of the filter's columns are fetched before their turn. */
    private static final int PAGES_AHEAD = 8;

    private final FileBytes bytes;
    private final List<StoredField<ParquetNode>> fields;
    private final Set<Integer> tested;
    private final Iterator<Selection> groups;
    private final PageDecompressor decompressor = new PageDecompressor();
    private final List<ColumnDecoder> columns = new ArrayList<>();
    private final List<List<IndexedChunk>> chunks = new ArrayList<>();
    private @Nullable Selection group;
    private long row;
    private int size;

    /**
     * @param ranges the first row of each, and the one after its last
     * @param narrow whether the ranges are so short that all columns are worth fetching at once
     */
    record Selection(
            RowGroup group, Map<List<String>, PageIndex> indexes, NavigableMap<Long, Long> ranges, boolean narrow) {
        /** The first selected row from this one on, or -1. */
        long from(long row) {
            Map.Entry<Long, Long> around = ranges.floorEntry(row);
            return around != null && row < around.getValue()
                    ? row
                    : Objects.requireNonNullElse(ranges.higherKey(row), -1L);
        }
    }

    /** @param tested the positions of the columns that the filter reads */
    IndexedParquetRows(
            FileBytes bytes, StoredField<ParquetNode> projection, Set<Integer> tested, List<Selection> groups) {
        this.bytes = bytes;
        this.fields = projection.children();
        this.tested = tested;
        this.groups = groups.iterator();
    }

    @Override
    public int next() {
        row = group == null ? -1 : group.from(row + size);
        Selection current = row < 0 ? nextGroup() : group;
        if (current == null) {
            return 0;
        }
        long end = Math.min(
                current.ranges().floorEntry(row).getValue(),
                row + Math.clamp(ReadLimits.BATCH_BYTES / current.group().bytesPerRow(), 1, Batch.PREFERRED_ROWS));
        size = (int) (Math.min(
                        end,
                        chunks.stream()
                                .flatMap(List::stream)
                                .mapToLong(chunk -> chunk.pageEnd(row))
                                .min()
                                .orElse(end))
                - row);
        if (bytes.isRemote()) {
            tested.forEach(column -> chunks.get(column)
                    .forEach(chunk -> LongStream.iterate(
                                    row, ahead -> ahead >= 0, ahead -> current.from(chunk.pageEnd(ahead)))
                            .limit(PAGES_AHEAD)
                            .forEach(chunk::prefetch)));
            if (current.narrow()) {
                prefetchAll();
            }
        }
        return size;
    }

    private void prefetchAll() {
        chunks.forEach(leaves -> leaves.forEach(chunk -> chunk.prefetch(row)));
    }

    private @Nullable Selection nextGroup() {
        closeGroup();
        Selection next = groups.hasNext() ? groups.next() : null;
        group = next;
        if (next == null) {
            return null;
        }
        for (StoredField<ParquetNode> field : fields) {
            List<IndexedChunk> leaves = field.tree()
                    .filter(leaf -> leaf.shape() == StoredField.Shape.VALUE)
                    .map(leaf -> new IndexedChunk(
                            bytes,
                            next.group().chunk(leaf.source()),
                            leaf,
                            Objects.requireNonNull(
                                    next.indexes().get(leaf.source().path())),
                            decompressor))
                    .toList();
            chunks.add(leaves);
            columns.add(new ColumnDecoder(
                    field, leaves.stream().map(IndexedChunk::decoder).toList()));
        }
        row = next.from(0);
        return next;
    }

    @Override
    public long firstPosition() {
        return Objects.requireNonNull(group).group().firstRow() + row;
    }

    @Override
    public Vector column(int index, RowSelection rows) throws IOException {
        if (bytes.isRemote() && !tested.contains(index)) {
            prefetchAll();
        }
        try {
            for (IndexedChunk chunk : chunks.get(index)) {
                chunk.moveTo(row, size);
            }
            return columns.get(index).read(size, rows);
        } catch (IndexOutOfBoundsException failure) {
            throw ColumnDecoder.corrupt(fields.get(index), failure);
        }
    }

    private void closeGroup() {
        chunks.forEach(leaves -> leaves.forEach(IndexedChunk::close));
        chunks.clear();
        columns.clear();
    }

    @Override
    public void close() {
        closeGroup();
        decompressor.close();
    }
}
