package org.apache.nifi.processors.iceberg.service;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.processors.iceberg.GetIceberg;
import org.apache.nifi.processors.iceberg.ListIcebergSplits;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.testing.Flow;
import org.apache.nifi.processors.iceberg.testing.People;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a catalog or a table says must not give a flow more than it is meant to have. */
class UntrustedTablesTest {
    @TempDir
    private Path folder;

    private People people;
    private HttpServer server;
    private int status = 200;
    private String body;

    @BeforeEach
    void serveOneTable() throws IOException {
        people = new People(new Warehouse(folder));
        people.append(1);
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            boolean config = exchange.getRequestURI().getPath().endsWith("/config");
            byte[] bytes = (config ? "{\"defaults\":{},\"overrides\":{}}" : body).getBytes(StandardCharsets.UTF_8);
            exchange.sendResponseHeaders(config ? 200 : status, bytes.length);
            try (exchange) {
                exchange.getResponseBody().write(bytes);
            }
        });
        server.start();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    private Flow read(Class<? extends Processor> type, Consumer<ObjectNode> change) {
        TableMetadata metadata =
                ((HasTableOperations) people.table()).operations().current();
        ObjectNode answer = Flow.JSON.createObjectNode().put("metadata-location", metadata.metadataFileLocation());
        answer.set("metadata", Flow.parse(TableMetadataParser.toJson(metadata)));
        change.accept(answer);
        body = status == 200 ? answer.toString() : "<html>Not Found</html>";
        return new Flow(
                        type,
                        new IcebergRestCatalogService(),
                        Map.of(
                                "catalog-uri",
                                "http://127.0.0.1:" + server.getAddress().getPort(),
                                "retry.max-retries",
                                "0"))
                .run();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'required-row-filter': {'type': 'eq', 'term': 'id', 'value': 2}}",
                "{'required-row-filter': false}",
                "{'required-column-projections': [{'field-id': 2, 'action': 'replace-with-null'}]}",
                "{'a-later-kind': 'x'}"
            })
    void aTableWithReadRestrictionsIsRefused(String restrictions) {
        for (Class<? extends Processor> type : List.of(GetIceberg.class, ListIcebergSplits.class)) {
            Flow flow =
                    read(type, answer -> answer.set("read-restrictions", Flow.parse(restrictions.replace('\'', '"'))));

            assertThat(flow.failure())
                    .containsEntry("iceberg.error.kind", "unsupported")
                    .extractingByKey("iceberg.read.error")
                    .asString()
                    .contains("read-restrictions");
            assertThat(flow.to("success")).isEmpty();
        }
    }

    @Test
    void emptyRestrictionsAreNone() {
        Flow get = read(
                GetIceberg.class,
                answer -> answer.putObject("read-restrictions")
                        .put("required-row-filter", true)
                        .putArray("required-column-projections"));

        assertThat(Flow.ids(get.output())).containsExactly(1);
    }

    @Test
    void aRemoteTableOpensNoLocalFile() {
        Flow get = read(
                GetIceberg.class, answer -> answer.put("metadata-location", "s3://lake/t/metadata/v2.metadata.json"));

        assertThat(get.failure())
                .containsEntry("iceberg.error.kind", "configuration")
                .extractingByKey("iceberg.read.error")
                .asString()
                .contains("metadata is on remote storage", folder.toString());
    }

    @Test
    void theCatalogsMetadataIsMendedToo() {
        Flow get = read(
                GetIceberg.class,
                answer -> answer.withObjectProperty("metadata").put("last-updated-ms", 5));

        assertThat(Flow.ids(get.output())).containsExactly(1);
    }

    @Test
    void aProxysPageIsNoMissingTable() {
        status = 404;

        assertThat(read(GetIceberg.class, answer -> {}).failure())
                .containsEntry("iceberg.error.kind", "transient")
                .extractingByKey("iceberg.read.error")
                .asString()
                .contains("proxy")
                .doesNotContain("does not exist");
    }
}
