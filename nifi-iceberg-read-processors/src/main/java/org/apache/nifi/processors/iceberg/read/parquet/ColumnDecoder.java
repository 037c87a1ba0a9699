package org.apache.nifi.processors.iceberg.read.parquet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.ListVector;
import org.apache.nifi.processors.iceberg.batch.StructVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.read.file.RowSelection;
import org.apache.nifi.processors.iceberg.read.file.StoredField;

/** Decodes one top-level column of a row group, and builds its structs and lists from the levels of their leaves. */
final class ColumnDecoder {
    private final StoredField<ParquetNode> column;
    private final List<ChunkDecoder> leaves;
    private final Map<StoredField<ParquetNode>, Type> types = new IdentityHashMap<>();

    /** A vector, and a leaf below it. Any leaf knows the shape of all fields around it. */
    private record Built(Vector vector, LeafRun leaf) {}

    /** @param leaves in the order of the column's tree */
    ColumnDecoder(StoredField<ParquetNode> column, List<ChunkDecoder> leaves) {
        this.column = column;
        this.leaves = leaves;
        column.tree().forEach(field -> types.put(field, field.vectorType()));
    }

    static ColumnDecoder of(StoredField<ParquetNode> column, RowGroups.Open group) throws IOException {
        List<ChunkDecoder> leaves = new ArrayList<>();
        for (StoredField<ParquetNode> field : column.tree().toList()) {
            if (field.shape() == StoredField.Shape.VALUE) {
                leaves.add(new ChunkDecoder(group.pages(field.source().path()), field));
            }
        }
        return new ColumnDecoder(column, leaves);
    }

    static IcebergReadException corrupt(StoredField<ParquetNode> column, IndexOutOfBoundsException failure) {
        return new IcebergReadException(
                ErrorKind.DATA,
                "column " + column.name() + " is corrupt: "
                        + Failures.explain(failure).getMessage(),
                failure);
    }

    int available() throws IOException {
        int rows = Integer.MAX_VALUE;
        for (ChunkDecoder leaf : leaves) {
            rows = Math.min(rows, leaf.available());
        }
        return rows;
    }

    Vector read(int rows, RowSelection wanted) throws IOException {
        if (column.shape() == StoredField.Shape.VALUE) {
            return leaves.getFirst().read(rows, wanted);
        }
        return wanted.of(build(column, leaves.iterator(), rows).vector());
    }

    private Built build(StoredField<ParquetNode> field, Iterator<ChunkDecoder> remaining, int rows) throws IOException {
        if (field.shape() == StoredField.Shape.VALUE) {
            LeafRun run = remaining.next().readWithLevels(rows);
            return new Built(run.values(), run);
        }
        List<Built> children = new ArrayList<>();
        for (StoredField<ParquetNode> child : field.children()) {
            children.add(build(child, remaining, rows));
        }
        List<Vector> vectors = children.stream().map(Built::vector).toList();
        LeafRun leaf = children.getFirst().leaf();
        Type type = Objects.requireNonNull(types.get(field));
        int size = leaf.slots(field.source());
        boolean[] nulls = leaf.nulls(field.source(), size);
        if (field.shape() == StoredField.Shape.STRUCT) {
            vectors.forEach(vector -> checkSize(vector, size));
            return new Built(new StructVector(type.asStructType(), size, nulls, vectors), leaf);
        }
        int[] offsets = leaf.offsets(field.source(), size);
        checkSize(vectors.getFirst(), offsets[size]);
        return new Built(new ListVector(type.asListType(), size, nulls, offsets, vectors.getFirst()), leaf);
    }

    private static void checkSize(Vector vector, int size) {
        if (vector.size() != size) {
            throw new IndexOutOfBoundsException("the levels of its fields disagree");
        }
    }

    void skip(int rows) throws IOException {
        for (ChunkDecoder leaf : leaves) {
            leaf.skip(rows);
        }
    }

    void checkEnded() {
        leaves.forEach(ChunkDecoder::checkEnded);
    }
}
