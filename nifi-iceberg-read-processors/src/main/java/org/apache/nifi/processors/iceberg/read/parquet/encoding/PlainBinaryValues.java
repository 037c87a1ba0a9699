package org.apache.nifi.processors.iceberg.read.parquet.encoding;

import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.read.file.RowSelection;
import org.jspecify.annotations.Nullable;

/** Byte strings that each follow their length. They stay where they are, on the page. */
record PlainBinaryValues(PageBytes input, Type type) implements PageValues {
    @Override
    public Vector read(int count, RowSelection picks, boolean @Nullable [] nulls) {
        int[] starts = new int[count];
        int[] ends = new int[count];
        for (int value = 0; value < count; value++) {
            int length = input.readInt();
            int start = input.claim(length);
            starts[value] = start;
            ends[value] = start + length;
        }
        return new BytesVector(type, picks.size(), nulls, input.data, picks.of(starts), picks.of(ends));
    }

    @Override
    public void skip(int count) {
        for (int value = 0; value < count; value++) {
            input.claim(input.readInt());
        }
    }
}
