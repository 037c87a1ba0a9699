package org.apache.nifi.processors.iceberg;

import java.util.List;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.processors.iceberg.flow.query.QuerySettings;
import org.apache.nifi.processors.iceberg.memory.MemoryPool;
import org.apache.nifi.processors.iceberg.memory.Sizes;
import org.apache.nifi.processors.iceberg.property.PropertyValues;
import org.apache.nifi.serialization.RecordReaderFactory;

/** The properties that say how QueryIceberg runs its queries. */
final class QueryProperties {

    private static final PropertyDescriptor RECORD_READER = new PropertyDescriptor.Builder()
            .name("record-reader")
            .displayName("Record Reader")
            .description(
                    "Makes the records of each input FlowFile the table FLOWFILE, which queries can join to Iceberg tables.")
            .identifiesControllerService(RecordReaderFactory.class)
            .build();

    private static final PropertyDescriptor INCLUDE_EMPTY = PropertyValues.flag(
                    "include-zero-record-flowfiles", "Include Zero Record FlowFiles", true)
            .description("Whether a query without rows gives an empty FlowFile.")
            .build();

    private static final PropertyDescriptor TIMEOUT = new PropertyDescriptor.Builder()
            .name("query-timeout")
            .displayName("Query Timeout")
            .description(
                    "A query that runs longer fails. Time under back pressure does not count. 0 sec means no limit.")
            .required(true)
            .defaultValue("1 hour")
            .addValidator(StandardValidators.TIME_PERIOD_VALIDATOR)
            .build();

    private static final PropertyDescriptor MEMORY_LIMIT = PropertyValues.property(
                    "query-memory-limit", "Query Memory Limit", QueryProperties::bytes)
            .description(
                    "The heap that the sorts, joins and aggregations of this processor's running queries may hold together before they spill to disk: a size such as 200 MB, or a share of the heap. They spill earlier if the memory that all Iceberg processors share is short.")
            .required(true)
            .defaultValue("30%")
            .build();

    static final List<PropertyDescriptor> ALL = List.of(RECORD_READER, INCLUDE_EMPTY, TIMEOUT, MEMORY_LIMIT);

    private QueryProperties() {}

    static QuerySettings of(PropertyContext context) {
        return new QuerySettings(
                TableProperties.zone(context),
                context.getProperty(TIMEOUT).asDuration(),
                new MemoryPool(bytes(PropertyValues.text(context, MEMORY_LIMIT))),
                context.getProperty(INCLUDE_EMPTY).asBoolean(),
                OutputProperties.of(context),
                context.getProperty(RECORD_READER).asControllerService(RecordReaderFactory.class));
    }

    private static long bytes(String text) {
        return Sizes.parse("Query Memory Limit", text, Runtime.getRuntime().maxMemory());
    }
}
