package org.apache.nifi.processors.iceberg.split;

/** A unit of work. It gives the same rows in the same order whenever and wherever it is read. */
public sealed interface Split permits RowSplit, ChangeSplit {
    /** A short text that is the same whenever this split is planned, and differs from every other split's of the plan. */
    String key();
}
