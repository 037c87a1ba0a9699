package org.apache.nifi.processors.iceberg.plan.scan;

import java.util.OptionalLong;

/**
 * The totals of a whole plan.
 *
 * @param exactRows the number of rows that the splits give before any filter, if metadata proves it
 */
public record ScanMetrics(
        long resultDataFiles, long skippedDataFiles, long skippedDataManifests, long splits, OptionalLong exactRows) {}
