package org.apache.nifi.processors.iceberg.rig.demo;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Queue;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;

/** A process group that reads the demo's catalog. */
final class DemoFlow {
    private final Group group;
    private final Service catalog;
    private final List<Queue> failures = new ArrayList<>();

    DemoFlow(Group group, DemoCatalog source) {
        this.group = group;
        this.catalog = group.service(source.serviceType(), source.serviceProperties(group))
                .enable();
    }

    Processor processor(String type) {
        Processor processor = group.processor(type, Map.of("catalog-service", catalog.id()));
        failures.add(processor.queue("failure"));
        return processor;
    }

    Service lookup(String table, String key, String columns) {
        return group.service(
                        "IcebergLookupService",
                        Map.of(
                                "catalog-service",
                                catalog.id(),
                                "catalog-namespace",
                                DemoTables.NAMESPACE,
                                "table-name",
                                table,
                                "key-columns",
                                key,
                                "columns",
                                columns))
                .enable();
    }

    Processor reader(String type, String table) {
        return processor(type)
                .named(type + " " + table)
                .set(Map.of("catalog-namespace", DemoTables.NAMESPACE, "table-name", table));
    }

    /** Waits until the queue has so many FlowFiles, but no longer than until a processor fails. */
    List<Delivery> await(Queue queue, int count) {
        return await(queue, flowFiles -> flowFiles.size() >= count);
    }

    List<Delivery> await(Queue queue, Predicate<List<Delivery>> complete) {
        return Await.value("the demo's FlowFiles", () -> {
            for (Queue failed : failures) {
                if (failed.size() > 0) {
                    throw new IllegalStateException("A read failed: " + failed.flowFiles());
                }
            }
            return Optional.of(queue.flowFiles()).filter(complete);
        });
    }
}
