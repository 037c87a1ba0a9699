package org.apache.nifi.processors.iceberg.split;

import java.time.Instant;
import java.time.ZoneId;

/**
 * All that defines the rows of a planned read, apart from its splits. It holds what the user typed, so that another
 * node can bind it to the same schema.
 *
 * @param columns the Columns property, or empty for all
 * @param filter the Filter property, or empty for none
 * @param zone the zone in which the filter reads local times
 * @param now what the filter takes for the current time
 * @param keyColumns the Key Columns property, or empty for the table's identifier fields
 */
public record ReadSpec(
        Step step,
        RowKind kind,
        String columns,
        String filter,
        ZoneId zone,
        Instant now,
        UpdateStyle updates,
        String keyColumns) {}
