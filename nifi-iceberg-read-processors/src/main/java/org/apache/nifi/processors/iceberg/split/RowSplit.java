package org.apache.nifi.processors.iceberg.split;

import java.util.List;

/** The live rows of some slices, one slice after the other. */
public record RowSplit(List<FileSlice> slices) implements Split {
    public RowSplit {
        slices = List.copyOf(slices);
    }

    @Override
    public String key() {
        return SplitKeys.of("rows", slices);
    }

    @Override
    public Phase phase() {
        return Phase.INSERTS;
    }
}
