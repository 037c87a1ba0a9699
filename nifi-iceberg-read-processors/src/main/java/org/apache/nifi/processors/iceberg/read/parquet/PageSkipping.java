package org.apache.nifi.processors.iceberg.read.parquet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.read.file.FileBytes;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.nifi.processors.iceberg.read.file.RowPositions;
import org.apache.nifi.processors.iceberg.read.file.RowScope;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.apache.nifi.processors.iceberg.read.file.StoredRows;
import org.apache.parquet.column.statistics.Statistics;
import org.jspecify.annotations.Nullable;

/** Chooses the row groups of one slice that a filter may match, and the pages of them if that saves much. */
final class PageSkipping {
    private static final int LOCAL_SAVING = 2;

    /** Each page is a request of its own. */
    private static final int REMOTE_SAVING = 8;

    private static final long LEAST_REMOTE_BYTES = 2L * ReadLimits.MEGABYTE;
    private static final long NARROW_ROWS = 50_000;

    /** Longer rows need the reader of whole chunks, which watches the size of each batch. */
    private static final long LONGEST_ROW = 16 << 10;

    /** Where so many pages from all over a row group may match, its values are in no order, and the others are not asked. */
    private static final int SAMPLES = 4;

    private final FileBytes bytes;
    private final StoredField<ParquetNode> projection;
    private final RowPositions piece;
    private final RowGroupPruner pruner;
    private final Set<Integer> tested;
    private final List<Candidate> candidates = new ArrayList<>();

    private record Candidate(RowGroup group, ChunkIndexes indexes, NavigableMap<Long, Long> ranges, boolean rare) {
        long rows() {
            return ranges.entrySet().stream()
                    .mapToLong(range -> range.getValue() - range.getKey())
                    .sum();
        }
    }

    PageSkipping(FileBytes bytes, RowScope scope, StoredField<ParquetNode> projection) {
        RowFilter filter = scope.filter();
        this.piece = scope.piece();
        this.bytes = bytes;
        this.projection = projection;
        this.pruner = new RowGroupPruner(filter, projection);
        this.tested = filter == null
                ? Set.of()
                : filter.input().fields().stream()
                        .map(field -> projection.indexOf(field.fieldId()))
                        .filter(index -> index >= 0)
                        .collect(Collectors.toSet());
    }

    /**
     * Whether any of its rows may match.
     *
     * @param group has some rows of the piece
     */
    boolean offer(RowGroup group, ChunkIndexes indexes) throws IOException {
        if (!pruner.prunes() && piece.equals(RowPositions.ALL)) {
            return true;
        }
        NavigableMap<Long, Long> ranges = pruner.mayMatch(group) ? rangesOf(group, indexes) : new TreeMap<>();
        ValueProbe.Verdict verdict = ranges.isEmpty()
                ? ValueProbe.Verdict.ABSENT
                : new ValueProbe(bytes, group, indexes, pruner.columns()).of(pruner.condition());
        if (verdict != ValueProbe.Verdict.ABSENT) {
            candidates.add(new Candidate(group, indexes, ranges, verdict == ValueProbe.Verdict.RARE));
        }
        return verdict != ValueProbe.Verdict.ABSENT;
    }

    /** Cuts the rows wherever a page of a tested column begins, and judges each range by the pages that it lies on. */
    private NavigableMap<Long, Long> rangesOf(RowGroup group, ChunkIndexes indexes) throws IOException {
        // Without bounds for the chunk, the writer's order of this type is not to be trusted.
        List<ParquetNode> leaves = pruner.columns().values().stream()
                .map(StoredField::source)
                .filter(leaf -> group.chunk(leaf).getStatistics().hasNonNullValue())
                .toList();
        Map<List<String>, PageIndex> pages = Objects.requireNonNullElse(indexes.pageIndexes(leaves, group), Map.of());
        Map<List<String>, List<Statistics<?>>> statistics = new HashMap<>();
        long from = Math.max(0, piece.first() - group.firstRow());
        long to = Math.min(group.rowCount(), piece.end() - group.firstRow());
        NavigableSet<Long> cuts = new TreeSet<>(List.of(from, to));
        for (ParquetNode leaf : leaves) {
            PageIndex index = pages.get(leaf.path());
            List<Statistics<?>> ofPages = index == null ? null : indexes.pageStatistics(leaf, index);
            if (index != null && ofPages != null) {
                statistics.put(leaf.path(), ofPages);
                Arrays.stream(index.firstRows()).forEach(cuts::add);
            }
        }
        LongPredicate mayMatch = row -> pruner.mayMatch(leaf -> {
            PageIndex index = pages.get(leaf.path());
            List<Statistics<?>> ofPages = statistics.get(leaf.path());
            return index == null || ofPages == null
                    ? new RowGroupPruner.Rows(
                            group.rowCount(), group.chunk(leaf).getStatistics())
                    : new RowGroupPruner.Rows(index.rowsOf(index.pageOf(row)), ofPages.get(index.pageOf(row)));
        });
        NavigableMap<Long, Long> ranges = new TreeMap<>();
        if (LongStream.range(0, SAMPLES)
                .allMatch(sample -> mayMatch.test(from + (to - from - 1) * sample / (SAMPLES - 1)))) {
            ranges.put(from, to);
            return ranges;
        }
        for (long first : cuts.subSet(from, to)) {
            if (mayMatch.test(first)) {
                ranges.put(
                        !ranges.isEmpty() && ranges.lastEntry().getValue() == first ? ranges.lastKey() : first,
                        Objects.requireNonNull(cuts.higher(first)));
            }
        }
        return ranges;
    }

    /** A reader of single pages, or null if whole chunks are as good. */
    @Nullable
    StoredRows rows() throws IOException {
        long all = candidates.stream()
                .mapToLong(candidate -> candidate.group().rowCount())
                .sum();
        long wanted = candidates.stream()
                .filter(candidate -> !candidate.rare())
                .mapToLong(Candidate::rows)
                .sum();
        if (all == 0
                || wanted * (bytes.isRemote() ? REMOTE_SAVING : LOCAL_SAVING) > all
                || (bytes.isRemote()
                        && candidates.stream()
                                        .mapToLong(
                                                candidate -> candidate.group().compressedBytes())
                                        .sum()
                                < LEAST_REMOTE_BYTES)) {
            return null;
        }
        List<IndexedParquetRows.Selection> selections = new ArrayList<>();
        for (Candidate candidate : candidates) {
            Map<List<String>, PageIndex> indexes = candidate
                    .indexes()
                    .pageIndexes(RowGroup.leavesOf(projection).toList(), candidate.group());
            if (indexes == null || candidate.group().bytesPerRow() > LONGEST_ROW) {
                return null;
            }
            selections.add(new IndexedParquetRows.Selection(
                    candidate.group(), indexes, candidate.ranges(), candidate.rows() <= NARROW_ROWS));
        }
        return new IndexedParquetRows(bytes, projection, tested, selections);
    }
}
