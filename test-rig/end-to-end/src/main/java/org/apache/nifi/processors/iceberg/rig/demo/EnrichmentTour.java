package org.apache.nifi.processors.iceberg.rig.demo;

import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Queue;

/** Adds the airline's name to some records: once with LookupRecord, and once with a join. */
public final class EnrichmentTour {
    private static final String RECORDS = """
            {"flight":100,"carrier_code":"AA"}
            {"flight":400,"carrier_code":"UA"}
            {"flight":9,"carrier_code":"ZZ"}
            """;

    private static final String JOIN =
            "SELECT f.*, a.name FROM FLOWFILE f LEFT JOIN airlines a ON a.carrier_code = f.carrier_code";

    private EnrichmentTour() {}

    /** The NiFi must have the standard processors. */
    public static void show(Group group, DemoCatalog catalog, PrintStream out) {
        DemoFlow flow = new DemoFlow(group, catalog);
        String reader = group.service("JsonTreeReader", Map.of()).enable().id();
        String writer = group.service("JsonRecordSetWriter", Map.of()).enable().id();
        Processor lookup = group.processor(
                "LookupRecord",
                Map.of(
                        "record-reader",
                        reader,
                        "record-writer",
                        writer,
                        "lookup-service",
                        flow.lookup("airlines", "carrier_code", "name").id(),
                        "result-record-path",
                        "/",
                        "result-contents",
                        "record-fields",
                        "carrier_code",
                        "/carrier_code"));
        lookup.queue("failure");
        Queue lookedUp = lookup.queue("success");
        Processor query = flow.reader("QueryIceberg", "airlines")
                .set(Map.of("record-reader", reader, "record-writer", writer, "enriched", JOIN))
                .terminate("original");
        Queue joined = query.queue("enriched");
        Processor source = group.processor("GenerateFlowFile", Map.of("generate-ff-custom-text", RECORDS));
        source.connect("success", lookup);
        source.connect("success", query);

        List.of(source, lookup, query).forEach(Processor::runOnce);

        print("LookupRecord with IcebergLookupService on demo.airlines -> success", flow.await(lookedUp, 1), out);
        print("QueryIceberg, " + JOIN + " -> enriched", flow.await(joined, 1), out);
    }

    private static void print(String title, List<Delivery> flowFiles, PrintStream out) {
        out.println("\n== " + title);
        flowFiles.forEach(flowFile -> flowFile.jsonRows().forEach(row -> out.println("  " + row)));
    }
}
