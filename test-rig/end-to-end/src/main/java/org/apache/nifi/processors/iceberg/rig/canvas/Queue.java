package org.apache.nifi.processors.iceberg.rig.canvas;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/** A connection and the FlowFiles in it, on all nodes. */
public final class Queue {
    private final Entity entity;

    Queue(Entity entity) {
        this.entity = entity;
    }

    public Queue backPressure(int flowFiles) {
        entity.update(Map.of("backPressureObjectThreshold", flowFiles));
        return this;
    }

    public Queue roundRobin() {
        entity.update(Map.of("loadBalanceStrategy", "ROUND_ROBIN"));
        return this;
    }

    public int size() {
        return entity.read().at("/status/aggregateSnapshot/flowFilesQueued").asInt();
    }

    /** Waits until the queue holds at least so many FlowFiles, and gives them all. */
    public List<Delivery> await(int count) {
        Await.until(count + " FlowFiles in " + entity.path(), () -> size() >= count);
        return flowFiles();
    }

    /** NiFi lists at most 100, so more need a {@link Sink}. Content can be read for as long as they are queued. */
    public List<Delivery> flowFiles() {
        int queued = size();
        JsonNode listing = entity.rest().complete(path() + "/listing-requests", Map.of(), "/listingRequest");
        if (queued > listing.path("maxResults").asInt()) {
            throw new IllegalStateException("NiFi cannot list all " + queued + " FlowFiles of " + entity.path());
        }
        return listing.path("flowFileSummaries")
                .valueStream()
                .map(this::delivery)
                .toList();
    }

    public void empty() {
        entity.rest().complete(path() + "/drop-requests", Map.of(), "/dropRequest");
    }

    private Delivery delivery(JsonNode summary) {
        String flowFile = path() + "/flowfiles/" + summary.path("uuid").asText();
        String node = summary.hasNonNull("clusterNodeId")
                ? "?clusterNodeId=" + summary.path("clusterNodeId").asText()
                : "";
        Map<String, String> attributes = new TreeMap<>();
        entity.rest()
                .get(flowFile + node)
                .at("/flowFile/attributes")
                .forEachEntry((name, value) -> attributes.put(name, value.asText()));
        // NiFi refuses to serve the content of a FlowFile that never had any.
        Supplier<byte[]> content = () ->
                summary.path("size").asLong() == 0 ? new byte[0] : entity.rest().bytes(flowFile + "/content" + node);
        return new Delivery(attributes, summary.path("clusterNodeAddress").asText(""), content);
    }

    private String path() {
        return "/flowfile-queues/" + entity.id();
    }
}
