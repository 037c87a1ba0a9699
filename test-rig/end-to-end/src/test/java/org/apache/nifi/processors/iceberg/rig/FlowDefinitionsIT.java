package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.canvas.ImportedFlow;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The flow definitions in docs/flows, imported into the real NiFi and started as they are. */
@ExtendWith(SharedNiFi.class)
class FlowDefinitionsIT {
    private RestCatalogServer catalog;
    private TableWriter writer;

    @BeforeEach
    void serveATable(@TempDir Path folder) {
        Warehouse warehouse = new Warehouse(folder);
        writer = new TableWriter(
                warehouse.create("people", new Schema(Types.NestedField.required(1, "id", Types.IntegerType.get()))));
        writer.append(writer.row(1), writer.row(2), writer.row(3));
        catalog = new RestCatalogServer(warehouse.catalog());
    }

    @AfterEach
    void stopServing() {
        catalog.close();
    }

    private ImportedFlow load(NiFiServer nifi, String name) throws IOException {
        return new ImportedFlow(
                nifi.canvas(),
                Path.of("../../docs/flows", name + ".json"),
                Map.of("catalog.uri", catalog.uri(), "namespace", Warehouse.NAMESPACE, "table", "people"));
    }

    private static List<Integer> ids(List<Delivery> flowFiles) {
        return flowFiles.stream()
                .flatMap(flowFile -> flowFile.jsonRows().stream())
                .map(row -> row.get("id").intValue())
                .toList();
    }

    @Test
    void readATable(NiFiServer nifi) throws IOException {
        try (ImportedFlow flow = load(nifi, "read-a-table")) {
            flow.start();

            assertThat(ids(flow.queue("rows").await(1))).containsExactly(1, 2, 3);
        }
    }

    @Test
    void queryOnDemand(NiFiServer nifi) throws IOException {
        try (ImportedFlow flow = load(nifi, "query-on-demand")) {
            Processor request = flow.group()
                    .processor("EmitFlowFile", Map.of("sql.args.1.value", "2"))
                    .runEvery("1 hour");
            request.connect("success", flow.processor("QueryIceberg"));
            flow.start();

            assertThat(ids(flow.queue("rows").await(1))).containsExactly(2);
        }
    }

    @Test
    void followChanges(NiFiServer nifi) throws IOException {
        try (ImportedFlow flow = load(nifi, "follow-changes")) {
            flow.start();
            flow.queue("changes").await(1);
            writer.append(writer.row(4));

            List<Delivery> changes = flow.queue("changes").await(2);

            assertThat(ids(changes)).containsExactlyInAnyOrder(1, 2, 3, 4);
            assertThat(changes.getLast()
                            .jsonRows()
                            .getFirst()
                            .get("_change_type")
                            .asText())
                    .isEqualTo("INSERT");
        }
    }

    @Test
    void exportAcrossACluster(NiFiServer nifi) throws IOException {
        try (ImportedFlow flow = load(nifi, "export-across-a-cluster")) {
            flow.start();

            assertThat(flow.queue("rows").await(1)).singleElement().satisfies(file -> {
                assertThat(file.recordCount()).isEqualTo(3);
                assertThat(file.bytes()).startsWith("PAR1".getBytes(StandardCharsets.US_ASCII));
            });
        }
    }
}
