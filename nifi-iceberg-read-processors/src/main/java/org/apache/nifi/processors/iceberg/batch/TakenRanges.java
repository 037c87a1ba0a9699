package org.apache.nifi.processors.iceberg.batch;

/** The children that belong to some rows of a list or map vector. */
final class TakenRanges {
    private final int[] offsets;
    private final int[] children;

    TakenRanges(int[] sourceOffsets, int[] rows, int count) {
        offsets = new int[count + 1];
        for (int i = 0; i < count; i++) {
            offsets[i + 1] = Math.addExact(offsets[i], sourceOffsets[rows[i] + 1] - sourceOffsets[rows[i]]);
        }
        children = new int[offsets[count]];
        for (int i = 0; i < count; i++) {
            for (int child = offsets[i]; child < offsets[i + 1]; child++) {
                children[child] = sourceOffsets[rows[i]] + child - offsets[i];
            }
        }
    }

    int[] offsets() {
        return offsets;
    }

    Vector from(Vector source) {
        return source.take(children, children.length);
    }
}
