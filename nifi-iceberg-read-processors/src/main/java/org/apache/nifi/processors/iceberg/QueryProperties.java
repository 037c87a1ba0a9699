package org.apache.nifi.processors.iceberg;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.processor.DataUnit;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.flow.query.QuerySettings;
import org.apache.nifi.processors.iceberg.memory.MemoryPool;
import org.apache.nifi.processors.iceberg.property.PropertyValues;

/** The properties that say how QueryIceberg runs its queries. */
final class QueryProperties {
    /** Whatever each processor is allowed, all their queries together leave NiFi half of its heap. */
    private static final MemoryPool ALL_QUERIES =
            new MemoryPool(Runtime.getRuntime().maxMemory() / 2);

    private static final Pattern SHARE = Pattern.compile("(\\d{1,3})\\s*%");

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
                    "The heap that the sorts, joins and aggregations of this processor's running queries may hold together: a size such as 200 MB, or a share of the heap. A query that needs more fails. The queries of all processors together never get more than 50%.")
            .required(true)
            .defaultValue("30%")
            .build();

    static final List<PropertyDescriptor> ALL = List.of(INCLUDE_EMPTY, TIMEOUT, MEMORY_LIMIT);

    private QueryProperties() {}

    static QuerySettings of(PropertyContext context) {
        return new QuerySettings(
                TableProperties.zone(context),
                context.getProperty(TIMEOUT).asDuration(),
                ALL_QUERIES.limitedTo(bytes(PropertyValues.text(context, MEMORY_LIMIT))),
                context.getProperty(INCLUDE_EMPTY).asBoolean(),
                OutputProperties.of(context));
    }

    private static long bytes(String text) {
        Matcher share = SHARE.matcher(text);
        if (share.matches()) {
            return Runtime.getRuntime().maxMemory() / 100 * Integer.parseInt(share.group(1));
        }
        if (!DataUnit.DATA_SIZE_PATTERN.matcher(text.toUpperCase(Locale.ROOT)).matches()) {
            throw IcebergReadException.configuration(
                    "'%s' is neither a size such as 200 MB nor a share such as 30%%".formatted(text));
        }
        return DataUnit.parseDataSize(text, DataUnit.B).longValue();
    }
}
