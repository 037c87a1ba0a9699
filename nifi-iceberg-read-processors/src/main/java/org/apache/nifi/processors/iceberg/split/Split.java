package org.apache.nifi.processors.iceberg.split;

import java.util.List;

/** A unit of work. It gives the same rows in the same order whenever and wherever it is read. */
public sealed interface Split permits RowSplit, ChangeSplit {
    /** A short text that is the same whenever this split is planned, and differs from every other split's of the plan. */
    String key();

    Phase phase();

    /** The parts of data files that it reads. */
    List<FileSlice> slices();

    /** The recorded size of those parts. */
    default long bytes() {
        return slices().stream().mapToLong(FileSlice::bytes).sum();
    }
}
