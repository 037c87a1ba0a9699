package org.apache.nifi.processors.iceberg.read.file;

import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Workers;

/** @param vectorised false to use the plain reader for every file */
public record ReadOptions(boolean vectorised, Workers workers, Cancellation cancellation, ReadCounters counters) {}
