package org.apache.nifi.processors.iceberg.rig.canvas;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.nifi.processors.iceberg.rig.extension.SaveFlowFile;

/** A process group. Closing it stops, empties and removes it. Types go by their simple names. */
public final class Group implements AutoCloseable {
    private static final int COLUMN_WIDTH = 700;
    private static final int ROW_HEIGHT = 220;

    private final Canvas canvas;
    private final Entity entity;
    private final List<Processor> processors = new ArrayList<>();
    private final List<Service> services = new ArrayList<>();
    private int row = -1;

    Group(Canvas canvas, String id) {
        this.canvas = canvas;
        this.entity = new Entity(canvas.rest(), "process-groups", id);
    }

    public String id() {
        return entity.id();
    }

    /** The service is disabled at first. */
    public Service service(String type, Map<String, String> properties) {
        Service service = new Service(create("controller-services", canvas.typeAndBundle(type)));
        services.add(service);
        return service.set(properties);
    }

    /** The processor is stopped at first. */
    public Processor processor(String type, Map<String, String> properties) {
        return processor(type, properties, position(0, ++row));
    }

    /** Gives the group a parameter context of its own. Properties refer to these as #{name}. */
    public void parameters(Map<String, String> plain, Map<String, String> sensitive) {
        List<Object> parameters = new ArrayList<>();
        plain.forEach((name, value) -> parameters.add(parameter(name, value, false)));
        sensitive.forEach((name, value) -> parameters.add(parameter(name, value, true)));
        JsonNode context = canvas.rest().create("/parameter-contexts", Map.of("name", id(), "parameters", parameters));
        entity.update(Map.of("parameterContext", Map.of("id", context.path("id"))));
    }

    @Override
    public void close() {
        processors.forEach(Processor::stop);
        services.reversed().forEach(Service::disable);
        canvas.rest().complete(entity.path() + "/empty-all-connections-requests", Map.of(), "/dropRequest");
        entity.delete();
    }

    /** @param ends how many funnels and sinks the source has already */
    Queue toFunnel(Processor source, String relationship, int ends) {
        Entity funnel = create("funnels", Map.of("position", nextTo(source, ends)));
        return connect(source, relationship, funnel.id(), "FUNNEL");
    }

    Sink toSink(Processor source, String relationship, int ends, boolean keepContent) {
        Path folder = canvas.sinkFolder().resolve(UUID.randomUUID().toString());
        try {
            Files.createDirectories(folder);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        Processor saver = processor(
                "SaveFlowFile",
                Map.of(
                        SaveFlowFile.FOLDER,
                        folder.toString(),
                        SaveFlowFile.KEEP_CONTENT,
                        Boolean.toString(keepContent)),
                nextTo(source, ends));
        Queue queue = source.connect(relationship, saver);
        return new Sink(folder, queue, saver.start());
    }

    Queue connect(Processor source, String relationship, String destination, String destinationType) {
        return new Queue(create(
                "connections",
                Map.of(
                        "source", Map.of("id", source.id(), "groupId", id(), "type", "PROCESSOR"),
                        "destination", Map.of("id", destination, "groupId", id(), "type", destinationType),
                        "selectedRelationships", List.of(relationship),
                        "prioritizers", List.of("org.apache.nifi.prioritizer.FirstInFirstOutPrioritizer"))));
    }

    private Processor processor(String type, Map<String, String> properties, Map<String, Integer> position) {
        Map<String, Object> component = new HashMap<>(canvas.typeAndBundle(type));
        component.put("position", position);
        Processor processor = new Processor(this, create("processors", component), row);
        processors.add(processor);
        return processor.set(properties);
    }

    private Map<String, Integer> nextTo(Processor source, int ends) {
        return position(1, ends == 0 ? source.row() : ++row);
    }

    private Entity create(String collection, Map<String, ?> component) {
        JsonNode created = canvas.rest().create(entity.path() + "/" + collection, component);
        return new Entity(canvas.rest(), collection, created.path("id").asText());
    }

    private static Map<String, Integer> position(int column, int row) {
        return Map.of("x", column * COLUMN_WIDTH, "y", row * ROW_HEIGHT);
    }

    private static Object parameter(String name, String value, boolean sensitive) {
        return Map.of("parameter", Map.of("name", name, "value", value, "sensitive", sensitive));
    }
}
