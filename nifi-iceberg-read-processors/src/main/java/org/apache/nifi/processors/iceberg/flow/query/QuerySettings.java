package org.apache.nifi.processors.iceberg.flow.query;

import java.time.Duration;
import java.time.ZoneId;
import org.apache.nifi.processors.iceberg.flow.output.OutputSettings;
import org.apache.nifi.processors.iceberg.memory.MemoryPool;

/**
 * What QueryIceberg's properties ask for.
 *
 * @param timeout for each query, without its time under back pressure; zero for none
 */
public record QuerySettings(
        ZoneId zone, Duration timeout, MemoryPool memory, boolean includeEmptyResults, OutputSettings output) {}
