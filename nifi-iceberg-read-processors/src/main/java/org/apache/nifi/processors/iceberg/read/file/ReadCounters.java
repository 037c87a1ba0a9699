package org.apache.nifi.processors.iceberg.read.file;

import java.util.concurrent.atomic.LongAdder;

/** What the readers of one trigger have done so far. */
public final class ReadCounters {
    /** Slices of data files that were opened. */
    public final LongAdder files = new LongAdder();
    /** Bytes taken from data and delete files. */
    public final LongAdder bytes = new LongAdder();
    /** Slices of Parquet files that the vectorised reader left to the plain one. */
    public final LongAdder fallbacks = new LongAdder();
}
