package org.apache.nifi.processors.iceberg.rig.demo;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Queue;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;

/** Reads a table, queries one and follows one, and prints what arrives. */
public final class Tour {
    private static final int ROWS_SHOWN = 5;
    private static final Map<String, String> QUERIES = new TreeMap<>(Map.of(
            "delayed",
            "SELECT flight_date, carrier_code, flight_number, dep_delay FROM flights WHERE dep_delay > 45",
            "march",
            "SELECT carrier_code, COUNT(*) AS departures, MAX(dep_delay) AS worst_delay FROM flights"
                    + " WHERE flight_month = '2026-03' GROUP BY carrier_code ORDER BY carrier_code"));

    private final DemoFlow flow;
    private final Service jsonWriter;
    private final PrintStream out;

    private Tour(Group group, DemoCatalog catalog, PrintStream out) {
        this.flow = new DemoFlow(group, catalog);
        this.jsonWriter = group.service("JsonRecordSetWriter", Map.of("Date Format", "yyyy-MM-dd"))
                .enable();
        this.out = out;
    }

    public static void show(Group group, DemoCatalog catalog, DemoTables tables, PrintStream out) {
        Tour tour = new Tour(group, catalog, out);
        tour.readAirlines();
        tour.queryFlights();
        tour.followGates(tables);
    }

    private void readAirlines() {
        Processor get = flow.reader("GetIceberg", "airlines").set("record-writer", jsonWriter.id());
        Queue success = get.queue("success");
        get.runOnce();
        print("GetIceberg demo.airlines -> success", flow.await(success, 1));
        JsonNode received = Await.value(
                "the provenance event",
                () -> get.provenance().stream()
                        .filter(event ->
                                "RECEIVE".equals(event.path("eventType").asText()))
                        .findFirst());
        out.println("provenance: RECEIVE from " + received.path("transitUri").asText());
    }

    private void queryFlights() {
        Processor query = flow.reader("QueryIceberg", "flights")
                .set("record-writer", jsonWriter.id())
                .set(QUERIES);
        Map<String, Queue> queues = new LinkedHashMap<>();
        QUERIES.keySet().forEach(name -> queues.put(name, query.queue(name)));
        query.runOnce();
        queues.forEach((name, queue) -> print("QueryIceberg demo.flights -> " + name, flow.await(queue, 1)));
    }

    private void followGates(DemoTables tables) {
        Processor follow = flow.reader("GetIceberg", "gates")
                .set(Map.of("read-mode", "changes", "output-format", "json-lines"))
                .runEvery("1 sec");
        Queue success = follow.queue("success");
        follow.start();
        List<Delivery> table = flow.await(success, 1);
        print("GetIceberg demo.gates, following its changes -> success", table);
        out.println("\nCommitting to demo.gates: AA 100 moves to B7, and UA 400 gets C3");
        tables.reassignGates();
        List<Delivery> all =
                flow.await(success, flowFiles -> Delivery.recordCount(flowFiles) >= Delivery.recordCount(table) + 3);
        print("GetIceberg demo.gates, the commit as changes -> success", all.subList(table.size(), all.size()));
    }

    private void print(String title, List<Delivery> flowFiles) {
        for (Delivery flowFile : flowFiles) {
            out.println("\n== " + title);
            flowFile.attributes().forEach((name, value) -> out.println(name + " = " + value));
            List<JsonNode> rows = flowFile.jsonRows();
            rows.stream().limit(ROWS_SHOWN).forEach(row -> out.println("  " + row));
            if (rows.size() > ROWS_SHOWN) {
                out.println("  ... and " + (rows.size() - ROWS_SHOWN) + " more rows");
            }
        }
    }
}
