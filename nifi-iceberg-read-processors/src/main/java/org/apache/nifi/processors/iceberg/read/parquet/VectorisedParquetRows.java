package org.apache.nifi.processors.iceberg.read.parquet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.nifi.processors.iceberg.read.file.RowSelection;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.apache.nifi.processors.iceberg.read.file.StoredRows;
import org.apache.nifi.processors.iceberg.work.OutOfLine;

/** The vectorised Parquet reader: pages are decoded straight into vectors, and only where a row is wanted. */
final class VectorisedParquetRows implements StoredRows {
    private final List<StoredField<ParquetNode>> fields;
    private final RowGroups groups;
    private final List<ColumnDecoder> columns = new ArrayList<>();
    private final boolean[] read;
    private final int mostRows;
    private long position;
    private long rowsLeft;
    private int size;

    VectorisedParquetRows(StoredField<ParquetNode> projection, RowGroups groups) {
        this.fields = projection.children();
        this.groups = groups;
        this.mostRows = ReadLimits.rowsOf(RowGroup.leavesOf(projection).count());
        this.read = new boolean[fields.size()];
    }

    /** Levels are held in bytes, and only Iceberg's readers put a shredded variant together. */
    static boolean canRead(StoredField<ParquetNode> projection) {
        return projection
                .tree()
                .noneMatch(field -> field.shape() == StoredField.Shape.SHREDDED_VARIANT
                        || field.source().definition() >= Byte.MAX_VALUE);
    }

    @Override
    public int next() throws IOException {
        for (int index = 0; index < columns.size(); index++) {
            try {
                if (!read[index]) {
                    columns.get(index).skip(size);
                }
            } catch (IndexOutOfBoundsException failure) {
                throw corrupt(index, failure);
            }
        }
        position += size;
        rowsLeft -= size;
        size = 0;
        if (rowsLeft == 0 && !OutOfLine.call(this::nextGroup)) {
            return 0;
        }
        size = (int) Math.min(rowsLeft, mostRows);
        for (int index = 0; index < columns.size(); index++) {
            try {
                size = Math.min(size, columns.get(index).available());
            } catch (IndexOutOfBoundsException failure) {
                throw corrupt(index, failure);
            }
        }
        Arrays.fill(read, false);
        return size;
    }

    private boolean nextGroup() throws IOException {
        columns.forEach(ColumnDecoder::checkEnded);
        columns.clear();
        RowGroups.Open group = groups.next();
        if (group == null) {
            return false;
        }
        for (StoredField<ParquetNode> field : fields) {
            columns.add(ColumnDecoder.of(field, group));
        }
        position = group.firstRow();
        rowsLeft = group.rowCount();
        return true;
    }

    @Override
    public long firstPosition() {
        return position;
    }

    @Override
    public Vector column(int index, RowSelection rows) throws IOException {
        read[index] = true;
        try {
            return OutOfLine.call(() -> columns.get(index).read(size, rows));
        } catch (IndexOutOfBoundsException failure) {
            throw corrupt(index, failure);
        }
    }

    private IcebergReadException corrupt(int index, IndexOutOfBoundsException failure) {
        return ColumnDecoder.corrupt(fields.get(index), failure);
    }

    @Override
    public long planFirstRows() {
        return groups.firstBytes();
    }

    @Override
    public void fetchFirstRows() {
        groups.fetchFirst();
    }

    @Override
    public void close() {
        groups.close();
    }
}
