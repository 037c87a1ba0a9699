package org.apache.nifi.processors.iceberg.read;

import org.apache.iceberg.io.FileIO;

/** What all scans of one {@link SliceReader} share. */
record TableAccess(TableFields fields, FileIO io, ReadOptions options, Prefetcher prefetcher) {}
