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
import org.apache.nifi.lookup.StringLookupService;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.name.Columns;
import org.apache.nifi.processors.iceberg.property.PropertyValues;
import org.apache.nifi.processors.iceberg.record.TemporalValues;

/** LookupAttribute takes only a StringLookupService, and Java lets no class be that and a RecordLookupService too. */
@Tags({"iceberg", "table", "lakehouse", "lookup", "enrich", "attribute", "cache", "reference"})
@CapabilityDescription(
        "Finds one value of an Apache Iceberg table by its key, as text, for LookupAttribute. It loads the table once, and then applies only the changes of each commit. A table that does not fit in memory goes to local disk.")
@SeeAlso(IcebergLookupService.class)
public final class IcebergAttributeLookupService extends AbstractLookupService implements StringLookupService {
    private static final PropertyDescriptor KEY_COLUMN = PropertyValues.property(
                    "key-columns", "Key Column", IcebergAttributeLookupService::requireOne)
            .description("The column that identifies a row. The default is the table's identifier field.")
            .build();

    private static final PropertyDescriptor VALUE_COLUMN = PropertyValues.property(
                    "value-column", "Value Column", IcebergAttributeLookupService::requireOne)
            .description(
                    "The column whose value is returned. A struct, list or map is returned as JSON, and a NULL is not found.")
            .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
            .required(true)
            .build();

    public IcebergAttributeLookupService() {
        super(KEY_COLUMN, VALUE_COLUMN, List.of());
    }

    private static void requireOne(String column) {
        if (!Columns.parse(column).isOne()) {
            throw IcebergReadException.configuration("Name one column");
        }
    }

    @Override
    TemporalValues temporalValues(PropertyContext context) {
        return TemporalValues.ISO_TEXT;
    }

    @Override
    public Optional<String> lookup(Map<String, Object> coordinates) throws LookupFailureException {
        return answer(table -> table.text(coordinates));
    }

    @Override
    public Set<String> getRequiredKeys() {
        return Set.of("key");
    }
}
