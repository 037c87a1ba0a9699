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
final class Arguments {
    private final Vector[] vectors;
    private int row;

    Arguments(List<Vector> vectors) {
        this.vectors = vectors.toArray(Vector[]::new);
    }

    Arguments at(int newRow) {
        row = newRow;
        return this;
    }

    int row() {
        return row;
    }

    int count() {
        return vectors.length;
    }

    boolean has(int index) {
        return index < vectors.length;
    }

    boolean isNull(int index) {
        return vectors[index].isNull(row);
    }

    boolean hasNull() {
        for (Vector vector : vectors) {
            if (vector.isNull(row)) {
                return true;
            }
        }
        return false;
    }

    Vector vector(int index) {
        return vectors[index];
    }

    @Nullable
    Object value(int index) {
        return vectors[index].get(row);
    }

    boolean bool(int index) {
        return ((BooleanVector) vectors[index]).values()[row];
    }

    /** An integer, or the internal value of a date, time, timestamp or interval. */
    long integer(int index) {
        return ((LongVector) vectors[index]).values()[row];
    }

    double real(int index) {
        return ((DoubleVector) vectors[index]).values()[row];
    }

    BigDecimal decimal(int index) {
        return ExactNumbers.read(vectors[index], row);
    }

    String text(int index) {
        return ((BytesVector) vectors[index]).string(row);
    }

    byte[] bytes(int index) {
        return ((BytesVector) vectors[index]).copy(row);
    }
}
