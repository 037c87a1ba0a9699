package org.apache.nifi.processors.iceberg.read.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOConsumer;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.read.file.FileBytes;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.read.file.RowScope;
import org.apache.nifi.processors.iceberg.read.file.StagedRows;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.apache.nifi.processors.iceberg.read.file.StoredFile;
import org.apache.nifi.processors.iceberg.read.file.StoredRows;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** A Parquet file. A slice has the row groups whose middle byte it holds, as in every other reader. */
public final class ParquetStoredFile implements StoredFile<ParquetNode> {
    private static final int TRAILER_BYTES = 8;

    /** What the heap takes for a column's place in the schema, and for one of its chunks. */
    private static final int BYTES_PER_COLUMN = 1024;

    private static final int BYTES_PER_CHUNK = 512;

    /** Before 1.2.9, the size of a chunk left out the header of its dictionary page. */
    private static final Pattern EARLIEST_WRITERS =
            Pattern.compile("parquet-mr( version (0\\.|1\\.[01]\\.|1\\.2\\.[0-8]\\b).*)?");

    private static final int LONGEST_DICTIONARY_HEADER = 100;
    private static final int LARGEST_CACHED_FOOTER = 128 << 10;

    /** How many times its size a footer takes in the heap once it is parsed. */
    private static final int PARSED_FOOTER_FACTOR = 16;

    private final FileBytes bytes;
    private final ReadOptions options;
    private final MemoryAccount footerMemory;
    private final MessageType schema;
    private final StoredField<ParquetNode> fields;
    private final @Nullable String writer;
    private @Nullable Blocks blocks;

    @FunctionalInterface
    private interface Blocks {
        void forEach(IOConsumer<org.apache.parquet.format.RowGroup> action) throws IOException;
    }

    private record Footer(
            MessageType schema,
            StoredField<ParquetNode> fields,
            @Nullable String writer,
            Blocks blocks) {}

    public ParquetStoredFile(FileBytes bytes, ReadOptions options) throws IOException {
        this.bytes = bytes;
        this.options = options;
        this.footerMemory = bytes.memory().child();
        Footer cached = bytes.cached(FileBytes.FOOTER, Footer.class);
        Footer footer = cached == null ? readFooter(bytes, footerMemory) : cached;
        schema = footer.schema();
        fields = footer.fields();
        writer = footer.writer();
        blocks = footer.blocks();
    }

    private static Footer readFooter(FileBytes bytes, MemoryAccount memory) throws IOException {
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
        memory.reserve(ReadLimits.allocatable(footerBytes, "its footer"));
        ParquetThrift.Footer stored =
                ParquetThrift.footer(bytes.read(bytes.length() - TRAILER_BYTES - footerBytes, footerBytes));
        bytes.memory().reserve((long) BYTES_PER_COLUMN * stored.metadata().getSchemaSize());
        String writer = stored.metadata().getCreated_by();
        MessageType schema = new ParquetMetadataConverter()
                .fromParquetMetadata(stored.metadata())
                .getFileMetaData()
                .getSchema();
        if (footerBytes > LARGEST_CACHED_FOOTER || isEarliest(writer)) {
            return new Footer(schema, ParquetFileSchema.describe(schema), writer, stored::forEachRowGroup);
        }
        List<org.apache.parquet.format.RowGroup> parsed = new ArrayList<>();
        memory.reserve((long) PARSED_FOOTER_FACTOR * footerBytes);
        stored.forEachRowGroup(parsed::add);
        Footer footer = new Footer(
                schema, ParquetFileSchema.describe(schema), writer, action -> IOConsumer.forEach(parsed, action));
        bytes.cache(FileBytes.FOOTER, footer, (long) PARSED_FOOTER_FACTOR * footerBytes);
        return footer;
    }

    private static boolean isEarliest(@Nullable String writer) {
        return EARLIEST_WRITERS.matcher(String.valueOf(writer)).matches();
    }

    private void makeRoomForDictionaryHeader(ColumnMetaData chunk) {
        long room = bytes.length() - chunk.getData_page_offset() - chunk.getTotal_compressed_size();
        chunk.setTotal_compressed_size(
                chunk.getTotal_compressed_size() + Math.clamp(room, 0, LONGEST_DICTIONARY_HEADER));
    }

    @Override
    public StoredField<ParquetNode> schema() {
        return fields;
    }

    @Override
    public StoredRows rows(StoredField<ParquetNode> projection, RowScope scope) throws IOException {
        PageSkipping skipping = new PageSkipping(bytes, scope, projection);
        List<RowGroup> groups = groupsIn(scope, projection, skipping);
        boolean vectorised = options.vectorised() && VectorisedParquetRows.canRead(projection);
        if (options.vectorised() && !vectorised) {
            options.counters().fallbacks.increment();
        }
        boolean shortPages = String.valueOf(writer).startsWith("parquet-mr");
        ToLongFunction<StoredField<ParquetNode>> heapOf = field -> groups.stream()
                .mapToLong(group -> group.heapBytes(field, shortPages))
                .max()
                .orElse(0);
        if (!StagedRows.isNeeded(projection.children().size(), heapOf.applyAsLong(projection), options.memory())) {
            StoredRows pages = vectorised ? skipping.rows() : null;
            return pages == null ? read(projection, groups, vectorised) : pages;
        }
        return new StagedRows<>(
                projection,
                heapOf,
                groups.stream().mapToLong(RowGroup::bytesPerRow).max().orElse(0),
                groups.stream()
                        .<StagedRows.Section<ParquetNode>>map(
                                group -> some -> read(some, List.of(group.only(some)), vectorised))
                        .toList(),
                options.resources());
    }

    private List<RowGroup> groupsIn(RowScope scope, StoredField<ParquetNode> projection, PageSkipping skipping)
            throws IOException {
        boolean earliest = isEarliest(writer);
        List<RowGroup> groups = new ArrayList<>();
        AtomicLong rows = new AtomicLong();
        Objects.requireNonNull(blocks).forEach(block -> {
            long firstRow = rows.getAndAdd(block.getNum_rows());
            List<ColumnMetaData> chunks = Objects.requireNonNull(block.getColumns()).stream()
                    .map(ColumnChunk::getMeta_data)
                    .filter(Objects::nonNull)
                    .toList();
            if (earliest) {
                chunks.forEach(this::makeRoomForDictionaryHeader);
            }
            if (block.getNum_rows() > 0
                    && scope.contains(middleOf(chunks))
                    && scope.mayKeepAny(firstRow, block.getNum_rows())) {
                RowGroup group = RowGroup.of(block, firstRow, projection, writer);
                if (skipping.offer(group, new ChunkIndexes(bytes, block, group))) {
                    bytes.memory()
                            .reserve((long) BYTES_PER_CHUNK * group.chunks().size());
                    groups.add(group);
                }
            }
        });
        scope.checkRowCount(rows.get());
        blocks = null;
        footerMemory.close();
        return groups;
    }

    private static long middleOf(List<ColumnMetaData> chunks) {
        if (chunks.isEmpty()) {
            return 0;
        }
        long dictionary = chunks.getFirst().getDictionary_page_offset();
        long data = chunks.getFirst().getData_page_offset();
        return (dictionary > 0 ? Math.min(dictionary, data) : data)
                + chunks.stream()
                                .mapToLong(ColumnMetaData::getTotal_compressed_size)
                                .sum()
                        / 2;
    }

    private StoredRows read(StoredField<ParquetNode> projection, List<RowGroup> groups, boolean vectorised) {
        RowGroups rowGroups = new RowGroups(bytes, projection, groups);
        return vectorised
                ? new VectorisedParquetRows(projection, rowGroups)
                : new PlainParquetRows(schema, projection, rowGroups);
    }
}
