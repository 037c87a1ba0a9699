package org.apache.nifi.processors.iceberg.rig.canvas;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.Map;

/** Something on the canvas that has a revision. */
record Entity(RestClient rest, String collection, String id) {
    String path() {
        return "/" + collection + "/" + id;
    }

    JsonNode read() {
        return rest.get(path());
    }

    void update(Map<String, ?> changes) {
        Map<String, Object> component = new HashMap<>(changes);
        component.put("id", id);
        rest.put(path(), Map.of("revision", read().path("revision"), "component", component));
    }

    void setRunStatus(String state) {
        rest.put(path() + "/run-status", Map.of("revision", read().path("revision"), "state", state));
    }

    void delete() {
        rest.delete(path() + "?version=" + read().at("/revision/version").asLong());
    }
}
