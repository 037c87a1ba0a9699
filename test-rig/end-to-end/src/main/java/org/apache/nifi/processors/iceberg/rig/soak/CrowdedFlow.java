package org.apache.nifi.processors.iceberg.rig.soak;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;
import org.apache.nifi.processors.iceberg.rig.canvas.Sink;
import org.apache.nifi.processors.iceberg.rig.extension.SaveFlowFile;

/** Reads that full queues pause again and again, and a query that spills, on a table that does not change. */
final class CrowdedFlow {
    private static final String TABLE = "crowd";
    private static final int ROWS = 400_000;
    private static final int FILES = 4;
    private static final int READERS = 12;
    private static final String QUERY = "SELECT COUNT(*) AS total, SUM(place) AS places FROM (SELECT ROW_NUMBER() OVER"
            + " (ORDER BY a.name) AS place FROM crowd a JOIN crowd b ON a.name = b.name) ranked";

    private final List<Processor> processors = new ArrayList<>();
    private final List<Sink> reads = new ArrayList<>();
    private final List<Sink> failures = new ArrayList<>();
    private final Processor query;
    private final Sink answers;

    CrowdedFlow(Group group, Warehouse warehouse) {
        TableWriter writer = new TableWriter(
                warehouse.create(TABLE, new Schema(Types.NestedField.required(1, "name", Types.StringType.get()))));
        for (int file = 0; file < FILES; file++) {
            writer.append(Stream.generate(() -> writer.row(UUID.randomUUID().toString()))
                    .limit(ROWS / FILES)
                    .toList());
        }
        Service catalog = group.service(
                        "IcebergHadoopCatalogService", Map.of("warehouse-location", warehouse.location()))
                .enable();
        for (int reader = 0; reader < READERS; reader++) {
            Sink read = processor(group, "GetIceberg", catalog)
                    .set("max-rows-per-flowfile", "50000")
                    .countingSink("success");
            read.saver().stop();
            read.queue().backPressure(1);
            reads.add(read);
        }
        query = processor(group, "QueryIceberg", catalog).set(Map.of("query-memory-limit", "2 MB", "answer", QUERY));
        answers = query.terminate("original").sink("answer");
        processors.forEach(Processor::start);
    }

    private Processor processor(Group group, String type, Service catalog) {
        Processor processor = group.processor(
                        type,
                        Map.of(
                                "catalog-service",
                                catalog.id(),
                                "catalog-namespace",
                                Warehouse.NAMESPACE,
                                "table-name",
                                TABLE,
                                "output-format",
                                "json-lines"))
                .runEvery("30 sec");
        failures.add(processor.sink("failure"));
        processors.add(processor);
        return processor;
    }

    /** Lets one queue fill, or drain. */
    void disturb(Random random) {
        Processor saver = reads.get(random.nextInt(READERS)).saver();
        if (random.nextBoolean()) {
            saver.stop();
        } else {
            saver.start();
        }
    }

    /** Whether the query has spilled since NiFi started. */
    boolean hasSpilled() {
        return query.counters().getOrDefault("Bytes spilled", 0L) > 0;
    }

    /** Gives whatever does not add up. A FlowFile may have come twice. */
    List<String> settle() {
        reads.forEach(read -> read.saver().start());
        Await.until(
                "a whole read of each reader",
                () -> reads.stream().allMatch(read -> rowsByRead(read).containsValue((long) ROWS)));
        processors.forEach(Processor::stop);
        List<String> problems = new ArrayList<>();
        for (Sink read : reads) {
            read.drain();
            List<Long> others = rowsByRead(read).values().stream()
                    .filter(rows -> rows != ROWS)
                    .toList();
            // The last may have been stopped half-way.
            if (others.size() > 1 || others.stream().anyMatch(rows -> rows > ROWS)) {
                problems.add("Paused reads gave %s rows of %d".formatted(others, ROWS));
            }
        }
        String expected = "{\"total\":%d,\"places\":%d}\n".formatted(ROWS, ROWS * (ROWS + 1L) / 2);
        Set<String> given = answers.drain().stream().map(Delivery::text).collect(Collectors.toSet());
        if (!given.equals(Set.of(expected))) {
            problems.add("The query that spills gave " + given);
        }
        failures.stream()
                .flatMap(sink -> sink.drain().stream())
                .forEach(failure -> problems.add("A crowded processor failed: " + failure.attributes()));
        return problems;
    }

    private static Map<String, Long> rowsByRead(Sink read) {
        Map<List<String>, Long> once = new HashMap<>();
        read.flowFiles()
                .forEach(flowFile -> once.put(
                        List.of(flowFile.attribute("fragment.identifier"), flowFile.attribute("fragment.index")),
                        Long.valueOf(flowFile.attribute(SaveFlowFile.LINES))));
        Map<String, Long> rows = new HashMap<>();
        once.forEach((fragment, lines) -> rows.merge(fragment.getFirst(), lines, Long::sum));
        return rows;
    }
}
