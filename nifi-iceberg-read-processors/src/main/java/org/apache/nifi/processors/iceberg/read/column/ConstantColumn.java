package org.apache.nifi.processors.iceberg.read.column;

import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.jspecify.annotations.Nullable;

/** A column that has the same value in every row of a file. */
final class ConstantColumn {
    private final Type type;
    private final Vector valueThenNull;
    private final @Nullable BytesVector dictionary;

    ConstantColumn(Type type, @Nullable Object value) {
        this.type = type;
        VectorBuilder builder = VectorBuilder.of(type, 2);
        builder.append(value);
        builder.appendNull();
        valueThenNull = builder.build();
        dictionary = value != null && valueThenNull instanceof BytesVector bytes ? bytes.take(new int[1], 1) : null;
    }

    /** @param nulls the rows in which the enclosing struct is NULL */
    Vector rows(int size, boolean @Nullable [] nulls) {
        int[] picks = new int[size];
        if (dictionary != null) {
            return new BytesVector(type, size, nulls, dictionary, picks);
        }
        for (int row = 0; nulls != null && row < size; row++) {
            picks[row] = nulls[row] ? 1 : 0;
        }
        return valueThenNull.take(picks, size);
    }
}
