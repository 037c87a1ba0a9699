package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;
import org.apache.nifi.processors.iceberg.rig.canvas.Sink;

/** A processor on one table of the namespace db, with sinks for its output and its failures. */
record Reading(Processor processor, Sink output, Sink failures) {
    private static final String QUERY = "result";

    static Service hadoopCatalog(Group group, Warehouse warehouse) {
        return group.service("IcebergHadoopCatalogService", Map.of("warehouse-location", warehouse.location()))
                .enable();
    }

    /** Writes JSON Lines, and triggers once an hour. */
    static Processor processor(Group group, String type, Service catalog, String table) {
        Processor processor = group.processor(
                type,
                Map.of("catalog-service", catalog.id(), "catalog-namespace", Warehouse.NAMESPACE, "table-name", table));
        if (!type.equals("ListIcebergSplits")) {
            processor.set("output-format", "json-lines");
        }
        return processor.runEvery("1 hour");
    }

    static Reading get(Group group, Service catalog, String table) {
        return of(processor(group, "GetIceberg", catalog, table), "success");
    }

    static Reading query(Group group, Service catalog, String table, String sql) {
        return of(processor(group, "QueryIceberg", catalog, table).set(QUERY, sql), QUERY);
    }

    static Reading of(Processor processor, String relationship) {
        return new Reading(processor, processor.sink(relationship), processor.sink("failure"));
    }

    Reading with(String property, String value) {
        processor.set(property, value);
        return this;
    }

    Reading withQuery(String sql) {
        return with(QUERY, sql);
    }

    /** The output of one more trigger, which must not fail. */
    List<Delivery> runOnce() {
        List<Delivery> earlier = output.flowFiles();
        processor.runOnce();
        assertThat(failures.drain()).as("failures").isEmpty();
        return output.drain().stream()
                .filter(flowFile -> !earlier.contains(flowFile))
                .toList();
    }

    /** Waits for the condition, but no longer than until the processor fails. Makes no call to NiFi itself. */
    void await(String what, BooleanSupplier condition) {
        Await.until(what, () -> {
            assertThat(failures.flowFiles()).as("failures").isEmpty();
            return condition.getAsBoolean();
        });
    }

    /** Waits for so many rows in all, stops the processor, and gives its whole output. */
    List<Delivery> stopAfter(long rows) {
        await(rows + " rows", () -> Delivery.recordCount(output.flowFiles()) >= rows);
        processor.stop();
        return output.drain();
    }

    static List<JsonNode> rows(List<Delivery> flowFiles) {
        return flowFiles.stream()
                .flatMap(flowFile -> flowFile.jsonRows().stream())
                .toList();
    }
}
