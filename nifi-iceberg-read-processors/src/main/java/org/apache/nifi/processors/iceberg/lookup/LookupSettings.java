package org.apache.nifi.processors.iceberg.lookup;

import java.time.ZoneId;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.processors.iceberg.name.Columns;
import org.apache.nifi.processors.iceberg.plan.history.TimeTravel;
import org.apache.nifi.processors.iceberg.record.TemporalValues;

/**
 * What a user asked a lookup service for.
 *
 * @param keys empty for the table's identifier fields
 */
public record LookupSettings(
        TableIdentifier table,
        TimeTravel version,
        Columns keys,
        Columns columns,
        String filter,
        ZoneId zone,
        TemporalValues temporalValues) {}
