package org.apache.nifi.processors.iceberg.flow.query;

import java.time.Duration;
import java.time.ZoneId;
import org.apache.nifi.processors.iceberg.flow.output.OutputSettings;
import org.apache.nifi.processors.iceberg.memory.MemoryPool;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.jspecify.annotations.Nullable;

/**
 * What QueryIceberg's properties ask for.
 *
 * @param timeout for each query, without its time under back pressure; zero for none
 * @param reader makes the input a table
 */
public record QuerySettings(
        ZoneId zone,
        Duration timeout,
        MemoryPool memory,
        boolean includeEmptyResults,
        OutputSettings output,
        @Nullable RecordReaderFactory reader) {}
