package org.apache.nifi.processors.iceberg.read.parquet;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;

/** A row group of a Parquet file, with the chunks of the columns that are read, by their paths. */
record RowGroup(long firstRow, long rowCount, Map<List<String>, ColumnChunkMetaData> chunks) {
    static RowGroup of(BlockMetaData block, long firstRow, StoredField<ParquetNode> projection) {
        Map<List<String>, ColumnChunkMetaData> all = new HashMap<>();
        for (ColumnChunkMetaData chunk : block.getColumns()) {
            if (all.put(chunk.getPath().toList(), chunk) != null) {
                throw IcebergReadException.unsupported(
                        "it has two columns named " + chunk.getPath().toDotString());
            }
        }
        Map<List<String>, ColumnChunkMetaData> chunks = new HashMap<>();
        projection
                .tree()
                .filter(field -> field.shape() == StoredField.Shape.VALUE)
                .map(StoredField::source)
                .forEach(node -> {
                    ColumnChunkMetaData chunk = all.get(node.path());
                    if (chunk != null && chunk.isEncrypted()) {
                        throw IcebergReadException.unsupported(
                                "column " + String.join(".", node.path()) + " is encrypted");
                    }
                    if (chunk == null || (node.repetition() == 0 && chunk.getValueCount() != block.getRowCount())) {
                        throw IcebergReadException.data("column " + String.join(".", node.path())
                                + " does not have a value for each row of a row group");
                    }
                    chunks.put(node.path(), chunk);
                });
        return new RowGroup(firstRow, block.getRowCount(), chunks);
    }

    long compressedBytes() {
        return chunks.values().stream()
                .mapToLong(ColumnChunkMetaData::getTotalSize)
                .sum();
    }
}
