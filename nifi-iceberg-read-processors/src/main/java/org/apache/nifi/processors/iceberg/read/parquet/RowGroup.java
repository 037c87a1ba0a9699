package org.apache.nifi.processors.iceberg.read.parquet;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.jspecify.annotations.Nullable;

/** A row group of a Parquet file, with the chunks of the columns that are read, by their paths. */
record RowGroup(long firstRow, long rowCount, Map<List<String>, ColumnChunkMetaData> chunks) {
    private static final long USUAL_PAGE_BYTES = 1 << 20;
    private static final long USUAL_PAGE_ROWS = 20_000;
    private static final long BYTES_PER_DECODER = 2 << 10;

    static RowGroup of(
            org.apache.parquet.format.RowGroup block,
            long firstRow,
            StoredField<ParquetNode> projection,
            @Nullable String writer) {
        Map<List<String>, ColumnChunk> all = new HashMap<>();
        for (ColumnChunk chunk : Objects.requireNonNull(block.getColumns())) {
            ColumnMetaData metadata = chunk.getMeta_data();
            if (metadata != null && all.put(metadata.getPath_in_schema(), chunk) != null) {
                throw IcebergReadException.unsupported(
                        "it has two columns named " + String.join(".", metadata.getPath_in_schema()));
            }
        }
        ParquetMetadataConverter converter = new ParquetMetadataConverter();
        Map<List<String>, ColumnChunkMetaData> chunks = new HashMap<>();
        leavesOf(projection).forEach(node -> {
            ColumnChunk chunk = all.get(node.path());
            if (chunk != null && chunk.isSetCrypto_metadata()) {
                throw IcebergReadException.unsupported("column " + String.join(".", node.path()) + " is encrypted");
            }
            ColumnMetaData metadata = chunk == null ? null : chunk.getMeta_data();
            if (metadata == null || (node.repetition() == 0 && metadata.getNum_values() != block.getNum_rows())) {
                throw IcebergReadException.data("column " + String.join(".", node.path())
                        + " does not have a value for each row of a row group");
            }
            chunks.put(
                    node.path(),
                    converter.buildColumnChunkMetaData(
                            metadata,
                            ColumnPath.get(node.path().toArray(String[]::new)),
                            node.type().asPrimitiveType(),
                            writer));
        });
        return new RowGroup(firstRow, block.getNum_rows(), chunks);
    }

    static Stream<ParquetNode> leavesOf(StoredField<ParquetNode> field) {
        return field.tree()
                .filter(below -> below.shape() == StoredField.Shape.VALUE)
                .map(StoredField::source);
    }

    ColumnChunkMetaData chunk(ParquetNode leaf) {
        return Objects.requireNonNull(chunks.get(leaf.path()));
    }

    RowGroup only(StoredField<ParquetNode> projection) {
        return new RowGroup(
                firstRow, rowCount, leavesOf(projection).collect(Collectors.toMap(ParquetNode::path, this::chunk)));
    }

    long compressedBytes() {
        return chunks.values().stream()
                .mapToLong(ColumnChunkMetaData::getTotalSize)
                .sum();
    }

    long bytesPerRow() {
        return chunks.values().stream()
                .mapToLong(chunk -> (Long.BYTES * chunk.getValueCount() + chunk.getTotalUncompressedSize()) / rowCount)
                .sum();
    }

    /**
     * About what the decoders of a field hold: for each column a page, a dictionary and some stored bytes.
     *
     * @param shortPages whether the writer limits the rows of a page too
     */
    long heapBytes(StoredField<ParquetNode> field, boolean shortPages) {
        return leavesOf(field)
                .map(this::chunk)
                .mapToLong(chunk -> {
                    long whole = chunk.getTotalUncompressedSize();
                    long page = shortPages ? whole / Math.max(1, rowCount / USUAL_PAGE_ROWS) : whole;
                    long dictionary = chunk.getFirstDataPageOffset() - chunk.getStartingPos();
                    return BYTES_PER_DECODER
                            + Math.min(
                                    whole,
                                    Math.min(page, USUAL_PAGE_BYTES) + 2 * Math.min(dictionary, USUAL_PAGE_BYTES))
                            + Math.min(chunk.getTotalSize(), RowGroups.SMALLEST_PART);
                })
                .sum();
    }
}
