package org.apache.nifi.processors.iceberg.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.processor.VerifiableProcessor;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.service.IcebergHadoopCatalogService;
import org.apache.nifi.processors.iceberg.service.IcebergMetadataFileCatalogService;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;

/** One processor under NiFi's TestRunner, with a real catalog service and JSON Lines output. */
public final class Flow {
    public static final ObjectMapper JSON = new ObjectMapper();

    private final TestRunner runner;

    public Flow(Class<? extends Processor> type, ControllerService catalog, Map<String, String> catalogProperties) {
        runner = TestRunners.newTestRunner(type);
        service("catalog-service", catalog, catalogProperties);
        runner.setIncomingConnection(false);
        if (has("output-format")) {
            set("output-format", "json-lines");
        }
        if (has("table-name")) {
            set("catalog-namespace", Warehouse.NAMESPACE).set("table-name", "t");
        }
    }

    /** On the table t of a warehouse. */
    public static Flow of(Class<? extends Processor> type, Warehouse warehouse) {
        return new Flow(type, new IcebergHadoopCatalogService(), Map.of("warehouse-location", warehouse.location()));
    }

    public static Flow of(Class<? extends Processor> type, CorpusCase corpus) {
        return new Flow(
                type,
                new IcebergMetadataFileCatalogService(),
                Map.of(
                        "metadata-location",
                        corpus.metadataLocation(),
                        "original-prefix",
                        corpus.originalPrefix(),
                        "current-prefix",
                        corpus.currentPrefix()));
    }

    private boolean has(String property) {
        return runner.getProcessor().getPropertyDescriptors().stream()
                .anyMatch(descriptor -> descriptor.getName().equals(property));
    }

    public TestRunner runner() {
        return runner;
    }

    public Flow set(String property, Object value) {
        runner.setProperty(property, value.toString());
        return this;
    }

    public Flow service(String property, ControllerService service, Map<String, String> properties) {
        try {
            runner.addControllerService(property, service, properties);
        } catch (InitializationException failure) {
            throw new AssertionError(failure);
        }
        runner.enableControllerService(service);
        return set(property, property);
    }

    public Flow enqueue(Map<String, String> attributes) {
        runner.setIncomingConnection(true);
        runner.enqueue("request", attributes);
        return this;
    }

    public Flow enqueue(List<MockFlowFile> flowFiles) {
        runner.setIncomingConnection(true);
        flowFiles.forEach(flowFile -> runner.enqueue(flowFile.toByteArray(), flowFile.getAttributes()));
        return this;
    }

    /** Starts, triggers once for each queued FlowFile or else once, and stops. Forgets the output of earlier runs. */
    public Flow run() {
        runner.clearTransferState();
        runner.run(Math.max(1, runner.getQueueSize().getObjectCount()));
        return this;
    }

    public List<MockFlowFile> to(String relationship) {
        return runner.getFlowFilesForRelationship(relationship);
    }

    /** What went to the relationship, provided that nothing failed. */
    public List<MockFlowFile> output(String relationship) {
        assertThat(to("failure")).extracting(MockFlowFile::getAttributes).isEmpty();
        return to(relationship);
    }

    public List<MockFlowFile> output() {
        return output("success");
    }

    /** The attributes of the one failure. */
    public Map<String, String> failure() {
        assertThat(to("failure")).hasSize(1);
        return to("failure").getFirst().getAttributes();
    }

    public List<ConfigVerificationResult> verify(Map<String, String> attributes) {
        return ((VerifiableProcessor) runner.getProcessor())
                .verify(runner.getProcessContext(), runner.getLogger(), attributes);
    }

    /** Waits for work that goes on after its trigger has returned. */
    public void awaitCounter(String name, long value) throws InterruptedException {
        for (int tries = 0; tries < 3000 && !Long.valueOf(value).equals(runner.getCounterValue(name)); tries++) {
            Thread.sleep(20);
        }
        assertThat(runner.getCounterValue(name)).isEqualTo(value);
    }

    public Map<String, String> state() {
        try {
            return runner.getStateManager().getState(Scope.CLUSTER).toMap();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public static List<JsonNode> rows(List<MockFlowFile> flowFiles) {
        return lines(flowFiles).stream().map(Flow::parse).toList();
    }

    public static List<String> lines(List<MockFlowFile> flowFiles) {
        return flowFiles.stream()
                .flatMap(flowFile -> new String(flowFile.toByteArray(), StandardCharsets.UTF_8).lines())
                .toList();
    }

    public static List<Integer> ids(List<MockFlowFile> flowFiles) {
        return rows(flowFiles).stream().map(row -> row.get("id").intValue()).toList();
    }

    public static List<String> attribute(List<MockFlowFile> flowFiles, String name) {
        return flowFiles.stream().map(flowFile -> flowFile.getAttribute(name)).toList();
    }

    public static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
