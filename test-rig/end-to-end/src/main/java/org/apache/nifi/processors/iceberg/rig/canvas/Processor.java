package org.apache.nifi.processors.iceberg.rig.canvas;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

public final class Processor extends Component<Processor> {
    private final Group group;
    private final int row;
    private int ends;

    Processor(Group group, Entity entity, int row) {
        super(entity);
        this.group = group;
        this.row = row;
    }

    /** @param period such as "1 sec" */
    public Processor runEvery(String period) {
        return configure(Map.of("schedulingPeriod", period));
    }

    /** @param period such as "1 sec" */
    public Processor yieldFor(String period) {
        return configure(Map.of("yieldDuration", period));
    }

    public Processor concurrentTasks(int count) {
        return configure(Map.of("concurrentlySchedulableTaskCount", count));
    }

    /** Auto-terminates these relationships and no others. */
    public Processor terminate(String... relationships) {
        return configure(Map.of("autoTerminatedRelationships", List.of(relationships)));
    }

    public Queue connect(String relationship, Processor destination) {
        return group.connect(this, relationship, destination.id(), "PROCESSOR");
    }

    /** Ends the relationship in a funnel, where its FlowFiles stay. */
    public Queue queue(String relationship) {
        return group.toFunnel(this, relationship, ends++);
    }

    /** Ends the relationship in a running processor that saves its FlowFiles. */
    public Sink sink(String relationship) {
        return group.toSink(this, relationship, ends++, true);
    }

    /** A sink that counts lines and bytes, and keeps no content. */
    public Sink countingSink(String relationship) {
        return group.toSink(this, relationship, ends++, false);
    }

    public Processor start() {
        awaitValid();
        entity.setRunStatus("RUNNING");
        return this;
    }

    /** Returns when the last thread has ended. */
    public Processor stop() {
        return stopWithin(Duration.ofMinutes(2));
    }

    public Processor stopWithin(Duration limit) {
        if (!runState().equals("STOPPED")) {
            entity.setRunStatus("STOPPED");
        }
        return awaitStopped(limit);
    }

    /** Returns when the trigger has ended. */
    public Processor runOnce() {
        awaitValid();
        entity.setRunStatus("RUN_ONCE");
        return awaitStopped(Duration.ofMinutes(10));
    }

    public int activeThreads() {
        return describe().at("/status/aggregateSnapshot/activeThreadCount").asInt();
    }

    /** Cluster state, which a single NiFi keeps locally, and local state. */
    public Map<String, String> state() {
        JsonNode stored = entity.rest().get(entity.path() + "/state").path("componentState");
        Map<String, String> state = new TreeMap<>();
        Stream.of("/clusterState/state", "/localState/state")
                .flatMap(scope -> stored.at(scope).valueStream())
                .forEach(entry -> state.put(
                        entry.path("key").asText(), entry.path("value").asText()));
        return state;
    }

    public Map<String, Long> counters() {
        return entity.rest()
                .get("/counters")
                .at("/counters/aggregateSnapshot/counters")
                .valueStream()
                .filter(counter -> counter.path("context").asText().contains(id()))
                .collect(Collectors.toMap(
                        counter -> counter.path("name").asText(),
                        counter -> counter.path("valueCount").asLong()));
    }

    /** The events indexed so far, with eventType, transitUri, attributes and the rest. Indexing lags by seconds. */
    public List<JsonNode> provenance() {
        Map<String, Object> request = Map.of(
                "maxResults", 1000, "searchTerms", Map.of("ProcessorID", Map.of("value", id(), "inverse", false)));
        return entity.rest()
                .complete("/provenance", Map.of("provenance", Map.of("request", request)), "/provenance")
                .at("/results/provenanceEvents")
                .valueStream()
                .toList();
    }

    int row() {
        return row;
    }

    @Override
    Processor self() {
        return this;
    }

    @Override
    Processor configure(Map<String, ?> changes) {
        entity.update(Map.of("config", changes));
        return this;
    }

    @Override
    String configurationPointer() {
        return "/component/config";
    }

    private Processor awaitStopped(Duration limit) {
        Await.until(entity.path() + " to stop", limit, () -> runState().equals("STOPPED") && activeThreads() == 0);
        return this;
    }
}
