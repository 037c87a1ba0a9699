package org.apache.nifi.processors.iceberg.flow;

import java.time.Duration;
import java.time.ZoneId;
import org.apache.nifi.processors.iceberg.sql.operator.MemoryPool;

/**
 * What QueryIceberg's properties ask for.
 *
 * @param timeout for each query, without its time under back pressure; zero for none
 */
public record QuerySettings(
        ZoneId zone, Duration timeout, MemoryPool memory, boolean includeEmptyResults, OutputSettings output) {}
