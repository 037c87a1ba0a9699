package org.apache.nifi.processors.iceberg;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.lookup.LookupFailureException;
import org.apache.nifi.lookup.RecordLookupService;
import org.apache.nifi.processors.iceberg.name.Columns;
import org.apache.nifi.processors.iceberg.property.PropertyValues;
import org.apache.nifi.processors.iceberg.record.TemporalValues;
import org.apache.nifi.serialization.record.Record;

@Tags({"iceberg", "table", "lakehouse", "lookup", "enrich", "join", "record", "cache", "reference"})
@CapabilityDescription(
        "Finds a row of an Apache Iceberg table by its key, for LookupRecord. It loads the table once, and then applies only the changes of each commit. A table that does not fit in memory goes to local disk. Name each of LookupRecord's dynamic properties after a key column, or 'key' if there is one.")
@SeeAlso({IcebergAttributeLookupService.class, QueryIceberg.class})
public final class IcebergLookupService extends AbstractLookupService implements RecordLookupService {
    private static final PropertyDescriptor KEY_COLUMNS = PropertyValues.property(
                    "key-columns", "Key Columns", Columns::parse)
            .description("The columns that identify a row. The default is the table's identifier fields.")
            .build();

    private static final PropertyDescriptor COLUMNS = PropertyValues.property("columns", "Columns", Columns::parse)
            .description(
                    "The columns of the record that is returned, such as: name, address.city. Empty or * means all.")
            .build();

    private static final PropertyDescriptor TEMPORAL_VALUES = OutputProperties.TEMPORALS
            .property("temporal-values", "Temporal Values")
            .description("How the record holds dates, times and timestamps.")
            .build();

    public IcebergLookupService() {
        super(KEY_COLUMNS, COLUMNS, List.of(TEMPORAL_VALUES));
    }

    @Override
    TemporalValues temporalValues(PropertyContext context) {
        return OutputProperties.TEMPORALS.of(context, TEMPORAL_VALUES);
    }

    @Override
    public Optional<Record> lookup(Map<String, Object> coordinates) throws LookupFailureException {
        return answer(table -> table.record(coordinates));
    }

    /** NiFi asks before the table is loaded, and a key has two possible names. */
    @Override
    public Set<String> getRequiredKeys() {
        return Set.of();
    }
}
