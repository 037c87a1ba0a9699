package org.apache.nifi.processors.iceberg.rig.canvas;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** A FlowFile that reached the end of a flow. */
public final class Delivery {
    private final Map<String, String> attributes;
    private final String node;
    private final Supplier<byte[]> content;

    Delivery(Map<String, String> attributes, String node, Supplier<byte[]> content) {
        this.attributes = attributes;
        this.node = node;
        this.content = content;
    }

    /** Sorted by name. */
    public Map<String, String> attributes() {
        return attributes;
    }

    public String attribute(String name) {
        return Objects.requireNonNull(attributes.get(name), () -> "No attribute " + name + " in " + attributes);
    }

    public long recordCount() {
        return Long.parseLong(attribute("record.count"));
    }

    public static long recordCount(List<Delivery> flowFiles) {
        return flowFiles.stream().mapToLong(Delivery::recordCount).sum();
    }

    /** In a cluster, the host and port of the node that holds it. */
    public String node() {
        return node;
    }

    public byte[] bytes() {
        return content.get();
    }

    public String text() {
        return new String(bytes(), StandardCharsets.UTF_8);
    }

    /** The rows of JSON Lines or of a JSON array. */
    public List<JsonNode> jsonRows() {
        try (MappingIterator<JsonNode> rows =
                RestClient.JSON.readerFor(JsonNode.class).readValues(bytes())) {
            return rows.readAll();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public String toString() {
        return attributes.toString();
    }
}
