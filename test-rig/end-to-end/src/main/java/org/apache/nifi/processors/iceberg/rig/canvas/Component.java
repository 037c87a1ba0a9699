package org.apache.nifi.processors.iceberg.rig.canvas;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What processors and controller services have in common. */
public abstract sealed class Component<T extends Component<T>> permits Processor, Service {
    private static final Duration VALIDATION_LIMIT = Duration.ofSeconds(30);

    final Entity entity;
    private final Set<String> sensitiveDynamicProperties = new HashSet<>();

    Component(Entity entity) {
        this.entity = entity;
    }

    abstract T self();

    /** Changes the part of the component that holds its properties. */
    abstract T configure(Map<String, ?> changes);

    /** A JSON pointer to that part. */
    abstract String configurationPointer();

    public String id() {
        return entity.id();
    }

    /** The component's entity, as the REST API has it now. */
    public JsonNode describe() {
        return entity.read();
    }

    public T named(String name) {
        entity.update(Map.of("name", name));
        return self();
    }

    public T set(Map<String, String> properties) {
        return configure(Map.of("properties", properties, "sensitiveDynamicPropertyNames", sensitiveDynamicProperties));
    }

    public T set(String property, String value) {
        return set(Map.of(property, value));
    }

    /** Adds a dynamic property that is marked sensitive. */
    public T setSensitive(String property, String value) {
        sensitiveDynamicProperties.add(property);
        return set(property, value);
    }

    /** Moves the component to another version of its NAR. */
    public T changeVersion(String version) {
        ObjectNode bundle = (ObjectNode) describe().at("/component/bundle");
        entity.update(Map.of("bundle", bundle.put("version", version)));
        return self();
    }

    public List<String> validationErrors() {
        JsonNode component = Await.value(
                "validation",
                () -> Optional.of(describe().path("component"))
                        .filter(current ->
                                !current.path("validationStatus").asText().equals("VALIDATING")));
        return component
                .path("validationErrors")
                .valueStream()
                .map(JsonNode::asText)
                .toList();
    }

    /** Presses Verify. */
    public List<VerificationStep> verify() {
        // Properties that are left out keep their values. Sent back, a sensitive one would become its mask.
        Map<String, Object> request = Map.of(
                "componentId", id(),
                "properties", Map.of(),
                "attributes", Map.of());
        return entity.rest()
                .complete(entity.path() + "/config/verification-requests", Map.of("request", request), "/request")
                .path("results")
                .valueStream()
                .map(step -> new VerificationStep(
                        step.path("verificationStepName").asText(),
                        step.path("outcome").asText(),
                        step.path("explanation").asText()))
                .toList();
    }

    /** The newest few, each as its level, a space and its message. */
    public List<String> bulletins() {
        return entity.rest()
                .get("/flow/bulletin-board?sourceId=" + id())
                .at("/bulletinBoard/bulletins")
                .valueStream()
                .map(entry -> entry.at("/bulletin/level").asText() + " "
                        + entry.at("/bulletin/message").asText())
                .toList();
    }

    void awaitValid() {
        try {
            Await.until(
                    "a valid component",
                    VALIDATION_LIMIT,
                    () -> validationErrors().isEmpty());
        } catch (IllegalStateException invalid) {
            throw new IllegalStateException(
                    describe().at("/component/name").asText() + " is invalid: " + validationErrors(), invalid);
        }
    }

    String runState() {
        return describe().at("/component/state").asText();
    }
}
