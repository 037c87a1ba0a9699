package org.apache.nifi.processors.iceberg.format.parquet;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Rows;
import org.apache.nifi.processors.iceberg.format.encode.RowWriter;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Writes Parquet from batches, and from row groups of data files, which it copies without decoding them. One serves one read. */
public final class ParquetRowWriter implements RowWriter {
    /** Smaller row groups are merged by decoding them. Copies of them would fill the heap with the footer. */
    private static final int FEWEST_COPIED_ROWS = 4096;

    private final Types.StructType type;
    private final Resources resources;
    private final int fewestCopiedRows;
    private final List<MessageType> possibleSchemas;
    /** Chosen by the first file that can be copied, or by the first output that begins. */
    private final AtomicReference<@Nullable MessageType> schema = new AtomicReference<>();

    public ParquetRowWriter(Types.StructType type, Resources resources) {
        this(type, resources, FEWEST_COPIED_ROWS);
    }

    public ParquetRowWriter(Types.StructType type, Resources resources, int fewestCopiedRows) {
        this.type = type;
        this.resources = resources;
        this.fewestCopiedRows = fewestCopiedRows;
        this.possibleSchemas = Arrays.stream(ParquetOutputSchema.values())
                .map(layout -> layout.of(type))
                .distinct()
                .toList();
    }

    @Override
    public String fileExtension() {
        return ".parquet";
    }

    /**
     * The slice's row groups, if they provably hold the output's columns and values just as they are stored. Otherwise
     * the slice must be decoded. Reads only the footer, on any thread.
     *
     * @param io must stay open until the row groups are written
     */
    public Optional<List<Rows>> rowGroups(FileSlice slice, FileIO io) {
        DataFile data = slice.file();
        if (data.format() != FileFormat.PARQUET
                || !slice.deletes().isEmpty()
                || data.keyMetadata() != null
                || data.recordCount() < fewestCopiedRows) {
            return Optional.empty();
        }
        return CopyableParquetFile.open(data, io)
                .filter(file -> data.recordCount()
                        >= (long) fewestCopiedRows * file.rowGroups().size())
                .flatMap(file -> matchingLeaves(file.schema()).map(leaves -> file.rowGroups(slice, leaves)));
    }

    private Optional<List<ParquetLeafMatcher.Leaf>> matchingLeaves(MessageType stored) {
        for (MessageType candidate : possibleSchemas) {
            Optional<List<ParquetLeafMatcher.Leaf>> leaves = ParquetLeafMatcher.match(type, candidate, stored);
            if (leaves.isPresent() && choose(candidate).equals(candidate)) {
                return leaves;
            }
        }
        return Optional.empty();
    }

    private MessageType choose(MessageType candidate) {
        return Objects.requireNonNullElse(schema.compareAndExchange(null, candidate), candidate);
    }

    @Override
    public Map<String, String> write(Source<Batch> rows, OutputStream out) throws IOException {
        return writeRows(rows, out);
    }

    /** As {@link #write}, for a mix of batches and of what {@link #rowGroups} gave. */
    public Map<String, String> writeRows(Source<? extends Rows> source, OutputStream out) throws IOException {
        Rows rows = source.next();
        MessageType chosen = choose(possibleSchemas.getFirst());
        ParquetFile file = new ParquetFile(chosen, out);
        while (rows != null) {
            if (rows instanceof CopiedRowGroup copied) {
                copied.writeTo(file, resources.cancellation());
                rows = source.next();
            } else {
                try (ParquetRowGroup group = new ParquetRowGroup(type, chosen, resources)) {
                    do {
                        resources.cancellation().check();
                        group.add((Batch) rows);
                        rows = source.next();
                    } while (rows instanceof Batch && !group.isFull());
                    group.writeTo(file);
                }
            }
        }
        file.finish();
        return Map.of(MIME_TYPE, "application/vnd.apache.parquet");
    }
}
