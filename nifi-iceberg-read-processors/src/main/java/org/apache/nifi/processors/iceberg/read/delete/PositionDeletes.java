package org.apache.nifi.processors.iceberg.read.delete;

import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.read.file.FileBytes;
import org.apache.nifi.processors.iceberg.read.scan.FileScan;
import org.apache.nifi.processors.iceberg.read.scan.OpenFile;
import org.apache.nifi.processors.iceberg.read.scan.TableAccess;
import org.roaringbitmap.RoaringBitmap;

/** A position delete file or a deletion vector: the deleted positions, by the location of their data file. */
record PositionDeletes(Map<String, RoaringBitmap> byFile) {
    private static final Schema SCHEMA = new Schema(MetadataColumns.DELETE_FILE_PATH, MetadataColumns.DELETE_FILE_POS);

    private static final int BYTES_PER_ENTRY = 200;

    static PositionDeletes readFile(TableAccess table, DeleteFile file) {
        Map<String, RoaringBitmap> byFile = new HashMap<>();
        try (FileScan scan = new FileScan(table, FileScan.Request.whole(file, SCHEMA.asStruct()))) {
            for (Batch batch = scan.next(); batch != null; batch = scan.next()) {
                BytesVector paths = (BytesVector) batch.column(0);
                long[] positions = ((LongVector) batch.column(1)).values();
                RoaringBitmap current = null;
                for (int row = 0; row < batch.size(); row++) {
                    if (current == null || !sameAsPrevious(paths, row)) {
                        current = byFile.computeIfAbsent(paths.string(row), path -> new RoaringBitmap());
                    }
                    add(current, positions[row]);
                }
            }
        }
        byFile.values().forEach(RoaringBitmap::runOptimize);
        return new PositionDeletes(byFile);
    }

    private static boolean sameAsPrevious(BytesVector paths, int row) {
        int[] codes = paths.codes();
        return codes == null
                ? Arrays.equals(
                        paths.data(),
                        paths.start(row - 1),
                        paths.end(row - 1),
                        paths.data(),
                        paths.start(row),
                        paths.end(row))
                : codes[row - 1] == codes[row];
    }

    /** Reads the blob by its offset alone: some writers leave out the Puffin header and footer. */
    static PositionDeletes readVector(TableAccess table, DeleteFile file) {
        Long offset = file.contentOffset();
        Long size = file.contentSizeInBytes();
        try {
            OpenFile.refuseEncrypted(file);
            if (offset == null || size == null || file.referencedDataFile() == null) {
                throw IcebergReadException.data("the manifest lacks the deletion vector's offset, size or data file");
            }
            try (FileBytes bytes =
                    new FileBytes(table.io(), file, Math.max(file.fileSizeInBytes(), offset + size), table.options())) {
                RoaringBitmap positions = new RoaringBitmap();
                PositionDeleteIndex.deserialize(bytes.read(offset, size), file)
                        .forEach(position -> add(positions, position));
                positions.runOptimize();
                return new PositionDeletes(Map.of(file.referencedDataFile(), positions));
            }
        } catch (IOException | RuntimeException failure) {
            throw FileScan.cannotRead(file, failure);
        }
    }

    /** A position beyond an int is no row's: {@link DeleteLoader} refuses data files of that size. */
    private static void add(RoaringBitmap positions, long position) {
        if (position >= 0 && position <= Integer.MAX_VALUE) {
            positions.add((int) position);
        }
    }

    long bytes() {
        return byFile.entrySet().stream()
                .mapToLong(entry -> BYTES_PER_ENTRY
                        + entry.getKey().length()
                        + entry.getValue().getLongSizeInBytes())
                .sum();
    }
}
