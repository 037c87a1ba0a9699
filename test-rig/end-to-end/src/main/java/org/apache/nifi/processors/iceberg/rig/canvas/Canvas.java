package org.apache.nifi.processors.iceberg.rig.canvas;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A NiFi's flow as a whole. */
public final class Canvas {
    private static final int GROUP_SPACING = 250;

    private final RestClient rest;
    private final Path sinkFolder;
    private final AtomicInteger groups = new AtomicInteger();

    /** @param sinkFolder gets a folder for each {@link Sink} */
    public Canvas(RestClient rest, Path sinkFolder) {
        this.rest = rest;
        this.sinkFolder = sinkFolder;
    }

    /** For whatever these classes do not offer. */
    public RestClient rest() {
        return rest;
    }

    public boolean isReady() {
        return rest.tryGet("/flow/process-groups/root").isPresent();
    }

    public Group newGroup(String name) {
        JsonNode group = rest.create(
                "/process-groups/root/process-groups",
                Map.of("name", name, "position", Map.of("x", 0, "y", GROUP_SPACING * groups.getAndIncrement())));
        return new Group(this, group.path("id").asText());
    }

    /** Waits until the palette has a processor or service of this simple name in a NAR of this version. */
    public void awaitType(String name, String version) {
        Await.until(
                name + " " + version + " to be loaded",
                () -> types(name)
                        .anyMatch(type -> type.at("/bundle/version").asText().equals(version)));
    }

    /** The JVM's heap, threads and repositories: the aggregate snapshot of NiFi's system diagnostics. */
    public JsonNode diagnostics() {
        return rest.get("/system-diagnostics").at("/systemDiagnostics/aggregateSnapshot");
    }

    /** The type's full name and its bundle. Of several versions, the one that sorts first. */
    Map<String, Object> typeAndBundle(String name) {
        JsonNode type = types(name)
                .min(Comparator.comparing(
                        candidate -> candidate.at("/bundle/version").asText()))
                .orElseThrow(() -> new IllegalArgumentException("NiFi has no processor or service named " + name));
        return Map.of("type", type.path("type"), "bundle", type.path("bundle"));
    }

    Path sinkFolder() {
        return sinkFolder;
    }

    private Stream<JsonNode> types(String name) {
        return Stream.of(
                        rest.get("/flow/processor-types").path("processorTypes"),
                        rest.get("/flow/controller-service-types").path("controllerServiceTypes"))
                .flatMap(JsonNode::valueStream)
                .filter(type -> type.path("type").asText().endsWith("." + name));
    }
}
