package org.apache.nifi.processors.iceberg.read.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.read.file.FileBytes;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.read.file.RowScope;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.apache.nifi.processors.iceberg.read.file.StoredFile;
import org.apache.nifi.processors.iceberg.read.file.StoredRows;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/** A Parquet file. A slice has the row groups whose middle byte it holds, as in every other reader. */
public final class ParquetStoredFile implements StoredFile<ParquetNode> {
    private static final int TRAILER_BYTES = 8;

    /** Before 1.2.9, the size of a chunk left out the header of its dictionary page. */
    private static final Pattern EARLIEST_WRITERS =
            Pattern.compile("parquet-mr( version (0\\.|1\\.[01]\\.|1\\.2\\.[0-8]\\b).*)?");

    private static final int LONGEST_DICTIONARY_HEADER = 100;

    private final FileBytes bytes;
    private final ReadOptions options;
    private final ParquetMetadata footer;

    public ParquetStoredFile(FileBytes bytes, ReadOptions options) throws IOException {
        this.bytes = bytes;
        this.options = options;
        byte[] trailer = bytes.read(Math.max(0, bytes.length() - TRAILER_BYTES), TRAILER_BYTES);
        String magic = new String(trailer, Integer.BYTES, Integer.BYTES, StandardCharsets.ISO_8859_1);
        if (magic.equals("PARE")) {
            throw IcebergReadException.unsupported("it is encrypted, and Parquet encryption is not supported");
        }
        if (!magic.equals("PAR1")) {
            throw IcebergReadException.data("it is truncated or not Parquet, as it does not end with PAR1");
        }
        int footerBytes =
                ByteBuffer.wrap(trailer).order(ByteOrder.LITTLE_ENDIAN).getInt();
        byte[] encoded = bytes.read(bytes.length() - TRAILER_BYTES - footerBytes, footerBytes);
        FileMetaData stored = ParquetThrift.footer(encoded);
        if (EARLIEST_WRITERS.matcher(String.valueOf(stored.getCreated_by())).matches()) {
            Objects.requireNonNull(stored.getRow_groups()).stream()
                    .flatMap(group -> Objects.requireNonNull(group.getColumns()).stream())
                    .map(chunk -> Objects.requireNonNull(chunk.getMeta_data()))
                    .forEach(this::makeRoomForDictionaryHeader);
        }
        footer = new ParquetMetadataConverter().fromParquetMetadata(stored);
    }

    private void makeRoomForDictionaryHeader(ColumnMetaData chunk) {
        long room = bytes.length() - chunk.getData_page_offset() - chunk.getTotal_compressed_size();
        chunk.setTotal_compressed_size(
                chunk.getTotal_compressed_size() + Math.clamp(room, 0, LONGEST_DICTIONARY_HEADER));
    }

    @Override
    public StoredField<ParquetNode> schema() {
        return ParquetFileSchema.describe(footer.getFileMetaData().getSchema());
    }

    @Override
    public StoredRows rows(StoredField<ParquetNode> projection, RowScope scope) {
        scope.checkRowCount(footer.getBlocks().stream()
                .mapToLong(BlockMetaData::getRowCount)
                .sum());
        RowGroupPruner pruner = new RowGroupPruner(scope.filter(), projection);
        List<RowGroup> groups = new ArrayList<>();
        long firstRow = 0;
        for (BlockMetaData block : footer.getBlocks()) {
            if (block.getRowCount() > 0
                    && scope.contains(block.getStartingPos() + block.getCompressedSize() / 2)
                    && scope.positions().mayKeepAny(firstRow, block.getRowCount())) {
                RowGroup group = RowGroup.of(block, firstRow, projection);
                if (pruner.mayMatch(group)) {
                    groups.add(group);
                }
            }
            firstRow += block.getRowCount();
        }
        RowGroups rowGroups = new RowGroups(
                bytes,
                groups,
                ReadLimits.fetchWindow(bytes.isRemote(), options.workers().parallelism()));
        if (options.vectorised()) {
            if (VectorisedParquetRows.canRead(projection)) {
                return new VectorisedParquetRows(projection, rowGroups);
            }
            options.counters().fallbacks.increment();
        }
        return new PlainParquetRows(footer.getFileMetaData().getSchema(), projection, rowGroups);
    }
}
