package org.apache.nifi.processors.iceberg.rig.soak;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;
import org.apache.nifi.processors.iceberg.rig.canvas.Sink;

/** Every processor on one table, and what their output must add up to. */
final class SoakFlow {
    private final Service catalog;
    private final List<Processor> processors = new ArrayList<>();
    private final List<Sink> failures = new ArrayList<>();
    private final Sink changes;
    private final Sink newRows;
    private final Sink totals;
    private final Sink snapshots;

    SoakFlow(Group group, Map<String, String> catalogProperties) {
        catalog = group.service("IcebergRestCatalogService", catalogProperties).enable();
        String writer = group.service("JsonRecordSetWriter", Map.of()).enable().id();
        changes = reader(group, "GetIceberg", "5 sec", Map.of("read-mode", "changes", "output-format", "json-lines"))
                .sink("success");
        snapshots = reader(group, "GetIceberg", "20 sec", Map.of("record-writer", writer))
                .sink("success");
        totals = reader(
                        group,
                        "QueryIceberg",
                        "10 sec",
                        Map.of(
                                "output-format",
                                "json-lines",
                                "totals",
                                "SELECT COUNT(DISTINCT id) AS ids, COUNT(*) AS total, MAX(id) + 1 AS expected FROM "
                                        + ChurningTable.NAME))
                .terminate("original")
                .sink("totals");
        Processor list = reader(
                        group, "ListIcebergSplits", "5 sec", Map.of("read-mode", "new-rows", "start-from", "earliest"))
                .terminate("original");
        Processor fetch = group.processor(
                        "FetchIcebergSplit", Map.of("catalog-service", catalog.id(), "output-format", "avro"))
                .concurrentTasks(2)
                .terminate("original");
        list.connect("success", fetch);
        fetch.connect("retry", fetch);
        newRows = fetch.countingSink("success");
        failures.add(fetch.sink("failure"));
        processors.add(fetch);
        processors.forEach(Processor::start);
    }

    private Processor reader(Group group, String type, String period, Map<String, String> properties) {
        Processor processor = group.processor(
                        type,
                        Map.of(
                                "catalog-service",
                                catalog.id(),
                                "catalog-namespace",
                                Warehouse.NAMESPACE,
                                "table-name",
                                ChurningTable.NAME))
                .set(properties)
                .runEvery(period);
        failures.add(processor.sink("failure"));
        processors.add(processor);
        return processor;
    }

    void restartOne(Random random) {
        processors.get(random.nextInt(processors.size())).stop().start();
    }

    void restartAll() {
        processors.forEach(Processor::stop);
        catalog.disable().enable();
        processors.forEach(Processor::start);
    }

    /** Waits for the followers to catch up, and gives whatever does not add up. */
    List<String> settle(ChurningTable table) {
        List<String> problems = new ArrayList<>();
        try {
            Await.until(
                    "the followers to catch up",
                    () -> Delivery.recordCount(newRows.flowFiles()) >= table.inserted()
                            && mirror(new ArrayList<>()).equals(table.rows()));
        } catch (IllegalStateException behind) {
            problems.add("The followers did not reach the table's rows");
        }
        processors.forEach(Processor::stop);
        mirror(problems);
        long fetched = Delivery.recordCount(newRows.drain());
        if (fetched != table.inserted()) {
            problems.add("List and Fetch gave %d new rows, and %d were inserted".formatted(fetched, table.inserted()));
        }
        if (totals.drain().isEmpty() || snapshots.drain().isEmpty()) {
            problems.add("A query or a snapshot read never gave a result");
        }
        rowsOf(totals)
                .filter(row -> !row.get("ids").equals(row.get("expected"))
                        || !row.get("total").equals(row.get("expected")))
                .forEach(row -> problems.add("A query saw " + row));
        snapshots.flowFiles().stream()
                .filter(read -> !hasEachIdOnce(read))
                .forEach(read -> problems.add("A snapshot read is not the ids from 0 up: " + read.attributes()));
        failures.stream()
                .flatMap(sink -> sink.drain().stream())
                .filter(failure -> !failure.attribute("iceberg.error.kind").equals("transient"))
                .forEach(failure -> problems.add("A failure was not transient: " + failure.attributes()));
        return problems;
    }

    private static boolean hasEachIdOnce(Delivery read) {
        int[] ids = read.jsonRows().stream()
                .mapToInt(row -> row.get("id").intValue())
                .sorted()
                .toArray();
        return ids.length > 0
                && Arrays.equals(ids, IntStream.range(0, ids.length).toArray());
    }

    private Set<List<Integer>> mirror(List<String> problems) {
        Set<List<Integer>> mirror = new HashSet<>();
        rowsOf(changes).forEach(change -> {
            List<Integer> row =
                    List.of(change.get("id").intValue(), change.get("version").intValue());
            if (!(change.get("_change_type").asText().equals("INSERT") ? mirror.add(row) : mirror.remove(row))) {
                problems.add("A change repeats, or is out of order: " + change);
            }
        });
        return mirror;
    }

    private static Stream<JsonNode> rowsOf(Sink sink) {
        return sink.flowFiles().stream().flatMap(flowFile -> flowFile.jsonRows().stream());
    }

    String summary() {
        return "%d FlowFiles of changes, %d of new rows, %d query results, %d snapshot reads, %d failures"
                .formatted(
                        changes.flowFiles().size(),
                        newRows.flowFiles().size(),
                        totals.flowFiles().size(),
                        snapshots.flowFiles().size(),
                        failures.stream()
                                .mapToInt(sink -> sink.flowFiles().size())
                                .sum());
    }
}
