package org.apache.nifi.processors.iceberg.format.parquet;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.nifi.processors.iceberg.format.encode.OutputBuffer;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;

/** Puts finished pages into a file, and ends it with the footer that says where they are. */
final class ParquetFile {
    static final byte[] MAGIC = "PAR1".getBytes(StandardCharsets.US_ASCII);

    /** Readers distrust the statistics of a file whose writer is not named in this form. */
    private static final String CREATED_BY = "nifi-iceberg-read version 1.0.0";

    private final CountingStream out;
    private final List<ColumnDescriptor> columns;
    private final List<SchemaElement> leaves;
    private final FileMetaData footer;
    private final List<ColumnMetaData> chunks = new ArrayList<>();

    ParquetFile(MessageType schema, OutputStream target) throws IOException {
        this.out = new CountingStream(target);
        this.columns = schema.getColumns();
        this.footer = new ParquetMetadataConverter()
                .toParquetMetadata(
                        1,
                        new ParquetMetadata(
                                new org.apache.parquet.hadoop.metadata.FileMetaData(schema, Map.of(), CREATED_BY),
                                List.of()));
        this.leaves = Objects.requireNonNull(footer.getSchema()).stream()
                .filter(SchemaElement::isSetType)
                .toList();
        out.write(MAGIC);
    }

    /** Writes the next leaf column of a row group, and fills in the metadata's type, path, sizes and offsets. */
    void writeChunk(ColumnMetaData metadata, Source<ParquetPage> pages) throws IOException {
        long start = out.position;
        long slots = 0;
        long savedBytes = 0;
        metadata.setData_page_offset(start);
        for (ParquetPage page = pages.next(); page != null; page = pages.next()) {
            page.writeTo(out);
            if (page.isDictionary()) {
                metadata.setDictionary_page_offset(start).setData_page_offset(out.position);
            }
            slots += page.slots();
            savedBytes += page.savedBytes();
        }
        metadata.setType(leaves.get(chunks.size()).getType())
                .setPath_in_schema(List.of(columns.get(chunks.size()).getPath()))
                .setNum_values(slots)
                .setTotal_compressed_size(out.position - start)
                .setTotal_uncompressed_size(out.position - start + savedBytes);
        chunks.add(metadata);
    }

    void endRowGroup(long rows) {
        long compressed = chunks.stream()
                .mapToLong(ColumnMetaData::getTotal_compressed_size)
                .sum();
        long uncompressed = chunks.stream()
                .mapToLong(ColumnMetaData::getTotal_uncompressed_size)
                .sum();
        List<ColumnChunk> located = chunks.stream()
                .map(chunk -> new ColumnChunk(0).setMeta_data(chunk))
                .toList();
        footer.addToRow_groups(new RowGroup(located, uncompressed, rows)
                .setFile_offset(out.position - compressed)
                .setTotal_compressed_size(compressed));
        footer.setNum_rows(footer.getNum_rows() + rows);
        chunks.clear();
    }

    void finish() throws IOException {
        long start = out.position;
        Util.writeFileMetaData(footer, out);
        OutputBuffer tail = new OutputBuffer(Long.BYTES);
        tail.putWord(out.position - start, Integer.BYTES);
        tail.put(MAGIC);
        tail.writeTo(out);
        out.buffered.flush();
    }

    /** Thrift writes byte by byte and flushes after each header. Neither should reach the target. */
    private static final class CountingStream extends OutputStream {
        private final OutputStream buffered;
        private long position;

        CountingStream(OutputStream target) {
            this.buffered = new BufferedOutputStream(target, 1 << 16);
        }

        @Override
        public void write(int value) throws IOException {
            buffered.write(value);
            position++;
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            buffered.write(bytes, offset, length);
            position += length;
        }
    }
}
