package org.apache.nifi.processors.iceberg.format.parquet;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.nifi.processors.iceberg.batch.Rows;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.schema.MessageType;

/** The footer of a data file whose pages could stand in another file as they are. */
record CopyableParquetFile(InputFile file, MessageType schema, List<RowGroup> rowGroups) {
    private static final int TAIL_BYTES = 1 << 16;
    private static final int LARGEST_FOOTER = 8 << 20;

    /** Gives nothing for a file that is odd in any way. Decoding it will then either work or name the fault. */
    static Optional<CopyableParquetFile> open(DataFile data, FileIO io) {
        try {
            InputFile file = io.newInputFile(data);
            return readFooter(file)
                    .filter(footer -> isPlain(footer, data.recordCount()))
                    .map(footer -> new CopyableParquetFile(file, schemaOf(footer), groupsOf(footer)));
        } catch (IOException | RuntimeException failure) {
            if (Failures.isCancellation(failure)) {
                throw new CancellationException();
            }
            return Optional.empty();
        }
    }

    private static Optional<FileMetaData> readFooter(InputFile file) throws IOException {
        long length = file.getLength();
        try (SeekableInputStream in = file.newStream()) {
            byte[] tail = readTail(in, length, TAIL_BYTES);
            int trailer = Integer.BYTES + ParquetFile.MAGIC.length;
            int size = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt(tail.length - trailer);
            boolean parquet = Arrays.equals(
                    Arrays.copyOfRange(tail, tail.length - ParquetFile.MAGIC.length, tail.length), ParquetFile.MAGIC);
            if (!parquet || size <= 0 || size > Math.min(LARGEST_FOOTER, length - trailer)) {
                return Optional.empty();
            }
            if (size + trailer > tail.length) {
                tail = readTail(in, length, size + trailer);
            }
            return Optional.of(
                    Util.readFileMetaData(new ByteArrayInputStream(tail, tail.length - trailer - size, size)));
        }
    }

    private static byte[] readTail(SeekableInputStream in, long length, int most) throws IOException {
        byte[] tail = new byte[(int) Math.min(length, most)];
        if (in instanceof RangeReadable ranges) {
            ranges.readFully(length - tail.length, tail);
        } else {
            in.seek(length - tail.length);
            new DataInputStream(in).readFully(tail);
        }
        return tail;
    }

    /** Writers from before column orders have faults that readers mend by the writer's name, which a copy loses. */
    private static boolean isPlain(FileMetaData footer, long rows) {
        return footer.isSetColumn_orders()
                && !footer.isSetEncryption_algorithm()
                && groupsOf(footer).stream().mapToLong(RowGroup::getNum_rows).sum() == rows
                && groupsOf(footer).stream()
                        .allMatch(group -> group.getNum_rows() <= Integer.MAX_VALUE
                                && group.getColumnsSize() == footer.getColumn_ordersSize()
                                && chunksOf(group).allMatch(CopyableParquetFile::isPlain));
    }

    private static boolean isPlain(ColumnChunk chunk) {
        ColumnMetaData metadata = chunk.getMeta_data();
        return !chunk.isSetFile_path() && metadata != null && ParquetPage.COPYABLE_CODECS.contains(metadata.getCodec());
    }

    private static List<RowGroup> groupsOf(FileMetaData footer) {
        return Objects.requireNonNull(footer.getRow_groups());
    }

    private static Stream<ColumnChunk> chunksOf(RowGroup group) {
        return Objects.requireNonNull(group.getColumns()).stream();
    }

    private static MessageType schemaOf(FileMetaData footer) {
        try {
            return new ParquetMetadataConverter()
                    .fromParquetMetadata(new FileMetaData(footer.getVersion(), footer.getSchema(), 0, List.of()))
                    .getFileMetaData()
                    .getSchema();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** A row group belongs to the slice in which its middle lies, as in every Parquet reader. */
    List<Rows> rowGroups(FileSlice slice, List<ParquetLeafMatcher.Leaf> leaves) {
        List<Rows> result = new ArrayList<>();
        for (RowGroup group : rowGroups) {
            List<ColumnMetaData> chunks =
                    chunksOf(group).map(ColumnChunk::getMeta_data).toList();
            long bytes = chunks.stream()
                    .mapToLong(ColumnMetaData::getTotal_compressed_size)
                    .sum();
            long middle = CopiedRowGroup.startOf(chunks.getFirst()) + bytes / 2;
            boolean inSlice =
                    slice.isWholeFile() || (middle >= slice.start() && middle - slice.start() < slice.length());
            if (inSlice && group.getNum_rows() > 0) {
                List<CopiedRowGroup.Chunk> wanted = leaves.stream()
                        .map(leaf -> new CopiedRowGroup.Chunk(chunks.get(leaf.position()), leaf.missingDefinition()))
                        .toList();
                result.add(new CopiedRowGroup(file, wanted, (int) group.getNum_rows()));
            }
        }
        return result;
    }
}
