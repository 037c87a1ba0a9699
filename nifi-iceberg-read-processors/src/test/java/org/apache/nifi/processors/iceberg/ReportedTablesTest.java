package org.apache.nifi.processors.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.processors.iceberg.testing.Flow;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Tables that were reduced from public bug reports, in the folder that the property reports.dir names. */
class ReportedTablesTest {
    @TestFactory
    Stream<DynamicTest> eachCheckGivesItsRows() throws IOException {
        String folder = System.getProperty("reports.dir", "");
        assumeFalse(folder.isBlank(), "Skipping the reported tables: the property reports.dir names no folder");
        List<DynamicTest> tests = new ArrayList<>();
        try (Stream<Path> entries = Files.list(Path.of(folder))) {
            for (Path table : entries.filter(Files::isDirectory).sorted().toList()) {
                JsonNode report =
                        Flow.parse(Files.readString(table.resolve("case.json")).replace("{case}", table.toString()));
                // The one table of a Hadoop catalog comes without its manifests.
                if (report.at("/service/properties").has("metadata-location")) {
                    tests.add(DynamicTest.dynamicTest(
                            table.getFileName() + " files", () -> listsItsFiles(report.get("service"))));
                }
                report.get("checks")
                        .forEach(check -> tests.add(DynamicTest.dynamicTest(
                                table.getFileName() + " " + check.get("properties"),
                                () -> run(report.get("service"), check))));
            }
        }
        assertThat(tests).isNotEmpty();
        return tests.stream();
    }

    /** A check may allow a refusal in place of its rows. None needs one. */
    private static void run(JsonNode service, JsonNode check) throws ReflectiveOperationException {
        ControllerService catalog = catalog(service);
        Map<String, String> properties = texts(service.get("properties"));
        Map<String, String> first = new HashMap<>(properties);
        first.putAll(texts(check.path("earlier")));
        Flow flow = new Flow(type(check.get("processor").asText()).asSubclass(Processor.class), catalog, first);
        texts(check.get("properties")).forEach(flow::set);

        List<JsonNode> rows = new ArrayList<>(Flow.rows(flow.run().output()));
        if (check.has("earlier")) {
            flow.runner().disableControllerService(catalog);
            properties.forEach((name, value) -> flow.runner().setProperty(catalog, name, value));
            flow.runner().enableControllerService(catalog);
            rows.addAll(Flow.rows(flow.run().output()));
        }

        rows.forEach(row -> ((ObjectNode) row).remove("_commit_timestamp"));
        assertThat(rows).containsExactlyInAnyOrderElementsOf(check.get("rows"));
    }

    private static void listsItsFiles(JsonNode service) throws ReflectiveOperationException {

        Flow flow = new Flow(QueryIceberg.class, catalog(service), texts(service.get("properties")))
                .set("success", "SELECT * FROM \"t$files\"");
        assertThat(Flow.rows(flow.run().output()))
                .isNotEmpty()
                .allMatch(row -> row.get("file_path").asText().startsWith("file:"));
    }

    private static ControllerService catalog(JsonNode service) throws ReflectiveOperationException {
        return (ControllerService)
                type("service." + service.get("type").asText()).getConstructor().newInstance();
    }

    private static Class<?> type(String name) throws ClassNotFoundException {
        return Class.forName(GetIceberg.class.getPackageName() + "." + name);
    }

    private static Map<String, String> texts(JsonNode object) {
        return object.propertyStream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().asText()));
    }
}
