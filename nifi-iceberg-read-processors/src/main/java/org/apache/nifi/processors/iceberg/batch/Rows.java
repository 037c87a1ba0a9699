package org.apache.nifi.processors.iceberg.batch;

/** Some rows on their way to the output: a {@link Batch}, or rows that are passed on without being decoded. */
public interface Rows {
    int size();

    /** About how much heap they keep alive. */
    long bytes();
}
