package org.apache.nifi.processors.iceberg.rig.canvas;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Stream;

/** A flow definition that was uploaded as a user uploads it. Closing it stops, empties and removes it. */
public final class ImportedFlow implements AutoCloseable {
    private final RestClient rest;
    private final Group group;

    /** @param parameters values for the definition's own, as a user sets them before starting it */
    public ImportedFlow(Canvas canvas, Path definition, Map<String, String> parameters) throws IOException {
        rest = canvas.rest();
        JsonNode flow = RestClient.JSON.readTree(definition.toFile());
        flow.path("parameterContexts")
                .forEach(context -> context.path("parameters")
                        .forEach(parameter -> ((ObjectNode) parameter)
                                .put(
                                        "value",
                                        parameters.getOrDefault(
                                                parameter.path("name").asText(),
                                                parameter.path("value").asText()))));
        String root = rest.get("/process-groups/root").path("id").asText();
        JsonNode created = rest.post(
                "/process-groups/" + root + "/process-groups/import",
                Map.of(
                        "groupName", flow.at("/flowContents/name"),
                        "positionDTO", Map.of("x", 0, "y", 0),
                        "revisionDTO", Map.of("version", 0),
                        "flowSnapshot", flow));
        group = new Group(canvas, created.path("id").asText());
    }

    public Group group() {
        return group;
    }

    public Processor processor(String name) {
        return new Processor(group, named("processors", name), 0);
    }

    /** The connection of this name. */
    public Queue queue(String name) {
        return new Queue(named("connections", name));
    }

    private Entity named(String collection, String name) {
        return entities(collection)
                .filter(entity -> entity.read().at("/component/name").asText().equals(name))
                .findFirst()
                .orElseThrow();
    }

    public void start() {
        services().forEach(Service::enable);
        processors().forEach(Processor::start);
    }

    private Stream<Processor> processors() {
        return entities("processors").map(entity -> new Processor(group, entity, 0));
    }

    /** Those that other services need come first. */
    private Stream<Service> services() {
        return rest.get("/flow/process-groups/" + group.id() + "/controller-services")
                .path("controllerServices")
                .valueStream()
                .sorted(Comparator.comparing(
                        service -> !service.findValuesAsText("referenceType").contains("ControllerService")))
                .map(service -> new Service(new Entity(
                        rest, "controller-services", service.path("id").asText())));
    }

    private Stream<Entity> entities(String collection) {
        return rest.get("/process-groups/" + group.id() + "/" + collection)
                .path(collection)
                .valueStream()
                .map(entity -> new Entity(rest, collection, entity.path("id").asText()));
    }

    @Override
    public void close() {
        processors().forEach(Processor::stop);
        services().toList().reversed().forEach(Service::disable);
        String parameters = rest.get("/process-groups/" + group.id())
                .at("/parameterContext/id")
                .asText();
        group.close();
        new Entity(rest, "parameter-contexts", parameters).delete();
    }
}
