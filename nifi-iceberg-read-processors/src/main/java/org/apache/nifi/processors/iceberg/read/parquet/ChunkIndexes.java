package org.apache.nifi.processors.iceberg.read.parquet;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.nifi.processors.iceberg.read.file.FileBytes;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** What a writer has stored beside the chunks of one row group to skip them by. What is missing or malformed is null. */
final class ChunkIndexes {
    private static final int LONGEST_BLOOM_HEADER = 64;
    private static final int BLOOM_BLOCK_BYTES = 32;

    /** Beyond this many values, one read of a filter is cheaper than one for each. */
    private static final int MOST_BLOCK_READS = 4;

    private static final int LARGEST_INDEX = 4 * ReadLimits.MEGABYTE;
    private static final int BYTES_PER_STATISTICS = 192;
    private static final Set<Encoding> OF_LEVELS = Set.of(Encoding.RLE, Encoding.BIT_PACKED);

    private final FileBytes bytes;
    private final Map<List<String>, ColumnChunk> chunks;

    /** @param group has the columns that are read */
    ChunkIndexes(FileBytes bytes, org.apache.parquet.format.RowGroup block, RowGroup group) {
        this.bytes = bytes;
        this.chunks = Objects.requireNonNull(block.getColumns()).stream()
                .filter(chunk -> chunk.isSetMeta_data()
                        && group.chunks().containsKey(metadataOf(chunk).getPath_in_schema()))
                .collect(Collectors.toMap(chunk -> metadataOf(chunk).getPath_in_schema(), chunk -> chunk));
    }

    private ColumnChunk chunk(ParquetNode leaf) {
        return Objects.requireNonNull(chunks.get(leaf.path()));
    }

    private static ColumnMetaData metadataOf(ColumnChunk chunk) {
        return Objects.requireNonNull(chunk.getMeta_data());
    }

    /** The name in the cache of something that is made for a chunk. */
    private static Object partOf(ColumnChunk chunk, Class<?> made) {
        return List.of(
                made, metadataOf(chunk).getPath_in_schema(), metadataOf(chunk).getData_page_offset());
    }

    private boolean isInFile(long position, long size) {
        return position > 0 && size > 0 && size <= LARGEST_INDEX && position <= bytes.length() - size;
    }

    /** Whether the bloom filter may have one of the hashes. */
    @Nullable
    Boolean bloomFilterHasAny(ParquetNode leaf, long[] hashes) throws IOException {
        long position = metadataOf(chunk(leaf)).getBloom_filter_offset();
        if (!isInFile(position, LONGEST_BLOOM_HEADER)) {
            return null;
        }
        ByteArrayInputStream rest = new ByteArrayInputStream(bytes.readCached(position, LONGEST_BLOOM_HEADER));
        BloomFilterHeader header = ParquetThrift.index(new BloomFilterHeader(), rest);
        long start = position + LONGEST_BLOOM_HEADER - rest.available();
        if (header == null
                || !Objects.requireNonNull(header.getAlgorithm()).isSetBLOCK()
                || !Objects.requireNonNull(header.getHash()).isSetXXHASH()
                || !Objects.requireNonNull(header.getCompression()).isSetUNCOMPRESSED()
                || header.getNumBytes() % BLOOM_BLOCK_BYTES != 0
                || !isInFile(start, header.getNumBytes())) {
            return null;
        }
        byte[] whole = hashes.length > MOST_BLOCK_READS ? bytes.readCached(start, header.getNumBytes()) : null;
        for (long hash : hashes) {
            int offset = BLOOM_BLOCK_BYTES
                    * (int) (((hash >>> Integer.SIZE) * (header.getNumBytes() / BLOOM_BLOCK_BYTES)) >>> Integer.SIZE);
            byte[] block = whole == null
                    ? bytes.read(start + offset, BLOOM_BLOCK_BYTES)
                    : Arrays.copyOfRange(whole, offset, offset + BLOOM_BLOCK_BYTES);
            if (new BlockSplitBloomFilter(block).findHash(hash)) {
                return true;
            }
        }
        return false;
    }

    /** Whether the chunk's dictionary has all its values. Writers go on without one once it is full. */
    boolean isAllDictionary(ParquetNode leaf) {
        ColumnMetaData chunk = metadataOf(chunk(leaf));
        List<Encoding> ofValues = chunk.isSetEncoding_stats()
                ? Objects.requireNonNull(chunk.getEncoding_stats()).stream()
                        .filter(pages -> pages.getPage_type() != PageType.DICTIONARY_PAGE)
                        .map(PageEncodingStats::getEncoding)
                        .toList()
                : Objects.requireNonNull(chunk.getEncodings()).stream()
                        .filter(encoding -> encoding == null || !OF_LEVELS.contains(encoding))
                        .toList();
        return !ofValues.isEmpty()
                && ofValues.stream()
                        .allMatch(encoding -> encoding == Encoding.PLAIN_DICTIONARY
                                || (encoding == Encoding.RLE_DICTIONARY && chunk.isSetEncoding_stats()));
    }

    /** The statistics of each page. */
    @Nullable
    List<Statistics<?>> pageStatistics(ParquetNode leaf, PageIndex pages) throws IOException {
        ColumnChunk chunk = chunk(leaf);
        long position = chunk.getColumn_index_offset();
        if (!isInFile(position, chunk.getColumn_index_length())) {
            return null;
        }
        PageStatistics cached = bytes.cached(partOf(chunk, PageStatistics.class), PageStatistics.class);
        if (cached != null) {
            return cached.pages();
        }
        ColumnIndex index = ParquetThrift.index(
                new ColumnIndex(), new ByteArrayInputStream(bytes.read(position, chunk.getColumn_index_length())));
        if (index == null
                || !Stream.of(index.getNull_pagesSize(), index.getMin_valuesSize(), index.getMax_valuesSize())
                        .allMatch(size -> size == pages.count())) {
            return null;
        }
        List<Statistics<?>> parsed = IntStream.range(0, pages.count())
                .<Statistics<?>>mapToObj(page -> statisticsOf(leaf, index, page))
                .toList();
        bytes.cache(
                partOf(chunk, PageStatistics.class),
                new PageStatistics(parsed),
                chunk.getColumn_index_length() + (long) BYTES_PER_STATISTICS * pages.count());
        return parsed;
    }

    private record PageStatistics(List<Statistics<?>> pages) {}

    private static Statistics<?> statisticsOf(ParquetNode leaf, ColumnIndex index, int page) {
        Statistics.Builder statistics =
                Statistics.getBuilderForReading(leaf.type().asPrimitiveType());
        if (index.getNull_countsSize() == index.getNull_pagesSize()) {
            statistics.withNumNulls(
                    Objects.requireNonNull(index.getNull_counts()).get(page));
        }
        try {
            return Objects.requireNonNull(index.getNull_pages()).get(page)
                    ? statistics.build()
                    : statistics
                            .withMin(ByteBuffers.toByteArray(Objects.requireNonNull(index.getMin_values())
                                    .get(page)))
                            .withMax(ByteBuffers.toByteArray(Objects.requireNonNull(index.getMax_values())
                                    .get(page)))
                            .build();
        } catch (IndexOutOfBoundsException | IllegalArgumentException malformed) {
            return Statistics.getBuilderForReading(leaf.type().asPrimitiveType())
                    .build();
        }
    }

    /** Null unless every one of the chunks has one. A row group's indexes are neighbours, so they take one read. */
    @Nullable
    Map<List<String>, PageIndex> pageIndexes(List<ParquetNode> leaves, RowGroup group) throws IOException {
        List<ColumnChunk> stored = leaves.stream().map(this::chunk).toList();
        long start = stored.stream()
                .mapToLong(ColumnChunk::getOffset_index_offset)
                .min()
                .orElse(0);
        long end = stored.stream()
                .mapToLong(chunk -> chunk.getOffset_index_offset() + chunk.getOffset_index_length())
                .max()
                .orElse(0);
        if (!isInFile(start, end - start)
                || stored.stream()
                        .anyMatch(chunk -> !isInFile(chunk.getOffset_index_offset(), chunk.getOffset_index_length()))) {
            return null;
        }
        byte[] all = null;
        Map<List<String>, PageIndex> indexes = new HashMap<>();
        for (ColumnChunk chunk : stored) {
            List<String> path = metadataOf(chunk).getPath_in_schema();
            long position = chunk.getOffset_index_offset();
            PageIndex pages = bytes.cached(partOf(chunk, PageIndex.class), PageIndex.class);
            if (pages == null) {
                all = all == null ? bytes.read(start, end - start) : all;
                OffsetIndex index = ParquetThrift.index(
                        new OffsetIndex(),
                        new ByteArrayInputStream(all, (int) (position - start), chunk.getOffset_index_length()));
                pages = index == null
                        ? null
                        : PageIndex.of(
                                Objects.requireNonNull(index.getPage_locations()),
                                Objects.requireNonNull(group.chunks().get(path)),
                                group.rowCount());
                if (pages == null) {
                    return null;
                }
                bytes.cache(partOf(chunk, PageIndex.class), pages, 2L * Long.BYTES * pages.count());
            }
            indexes.put(path, pages);
        }
        return indexes;
    }
}
