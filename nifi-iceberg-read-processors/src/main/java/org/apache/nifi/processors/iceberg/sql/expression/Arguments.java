package org.apache.nifi.processors.iceberg.sql.expression;

import java.math.BigDecimal;
import java.util.List;
import org.apache.nifi.processors.iceberg.batch.BooleanVector;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.jspecify.annotations.Nullable;

/** The operands of a function, at one row after another. */
public final class Arguments {
    private final Vector[] vectors;
    private int row;

    public Arguments(List<Vector> vectors) {
        this.vectors = vectors.toArray(Vector[]::new);
    }

    public Arguments at(int newRow) {
        row = newRow;
        return this;
    }

    public int row() {
        return row;
    }

    public int count() {
        return vectors.length;
    }

    public boolean has(int index) {
        return index < vectors.length;
    }

    public boolean isNull(int index) {
        return vectors[index].isNull(row);
    }

    public boolean hasNull() {
        for (Vector vector : vectors) {
            if (vector.isNull(row)) {
                return true;
            }
        }
        return false;
    }

    public Vector vector(int index) {
        return vectors[index];
    }

    public @Nullable Object value(int index) {
        return vectors[index].get(row);
    }

    boolean bool(int index) {
        return ((BooleanVector) vectors[index]).values()[row];
    }

    /** An integer, or the internal value of a date, time, timestamp or interval. */
    public long integer(int index) {
        return ((LongVector) vectors[index]).values()[row];
    }

    public double real(int index) {
        return ((DoubleVector) vectors[index]).values()[row];
    }

    public BigDecimal decimal(int index) {
        return ExactNumbers.read(vectors[index], row);
    }

    public String text(int index) {
        return ((BytesVector) vectors[index]).string(row);
    }

    public byte[] bytes(int index) {
        return ((BytesVector) vectors[index]).copy(row);
    }
}
