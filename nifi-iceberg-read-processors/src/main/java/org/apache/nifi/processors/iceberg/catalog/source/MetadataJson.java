package org.apache.nifi.processors.iceberg.catalog.source;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.SnapshotRef;

/**
 * Mends a table's metadata where Iceberg's parser is stricter than the writers in use. Nothing that is mended decides
 * which rows a snapshot has.
 */
final class MetadataJson {
    /** How far Iceberg lets a log's times run backwards. */
    private static final long TOLERATED_SKEW_MILLIS = 60_000;

    private MetadataJson() {}

    static void mend(ObjectNode metadata) {
        removeNulls(metadata);
        asText(metadata.path("properties"));
        long lastSequenceNumber = metadata.path("last-sequence-number").asLong();
        Set<Long> snapshotIds = new HashSet<>();
        for (JsonNode snapshot : metadata.path("snapshots")) {
            mendSnapshot(snapshot);
            lastSequenceNumber = Math.max(
                    lastSequenceNumber, snapshot.path("sequence-number").asLong());
            snapshotIds.add(snapshot.path("snapshot-id").asLong());
        }
        metadata.put("last-sequence-number", lastSequenceNumber);
        if (metadata.get("refs") instanceof ObjectNode refs) {
            refs.properties()
                    .removeIf(ref -> !ref.getKey().equals(SnapshotRef.MAIN_BRANCH)
                            && !snapshotIds.contains(
                                    ref.getValue().path("snapshot-id").asLong()));
        }
        long updated = Math.max(putInOrder(metadata.path("snapshot-log")), putInOrder(metadata.path("metadata-log")));
        metadata.put(
                "last-updated-ms",
                Math.max(updated, metadata.path("last-updated-ms").asLong()));
        metadata.path("partition-spec").forEach(MetadataJson::giveOneSource);
        metadata.path("partition-specs").forEach(spec -> spec.path("fields").forEach(MetadataJson::giveOneSource));

        // Only writers need these.
        metadata.putArray("sort-orders").addObject().put("order-id", 0).putArray("fields");
        metadata.put("default-sort-order-id", 0);
        Stream.of("last-column-id", "last-partition-id", "next-row-id")
                .forEach(counter -> metadata.putIfAbsent(counter, metadata.numberNode(0)));
    }

    static void mendSnapshot(JsonNode snapshot) {
        removeNulls(snapshot);
        asText(snapshot.path("summary"));
    }

    private static void removeNulls(JsonNode object) {
        object.properties().removeIf(field -> field.getValue().isNull());
    }

    private static void asText(JsonNode values) {
        if (values instanceof ObjectNode object) {
            removeNulls(object);
            object.properties()
                    .forEach(value ->
                            value.setValue(object.textNode(value.getValue().asText())));
        }
    }

    /**
     * An entry that is later than its successor is never the last one before any time, so it can take the successor's time.
     *
     * @return the time of the last entry
     */
    private static long putInOrder(JsonNode log) {
        for (int index = log.size() - 2; index >= 0; index--) {
            long next = log.get(index + 1).path("timestamp-ms").asLong();
            if (log.get(index).path("timestamp-ms").asLong() > next + TOLERATED_SKEW_MILLIS) {
                ((ObjectNode) log.get(index)).put("timestamp-ms", next);
            }
        }
        return log.path(log.size() - 1).path("timestamp-ms").asLong();
    }

    /** Version 3 has transforms of several columns. Under a name that Iceberg does not know, one prunes nothing. */
    private static void giveOneSource(JsonNode field) {
        JsonNode sources = field.path("source-ids");
        if (field instanceof ObjectNode object && !sources.isEmpty()) {
            object.set("source-id", sources.get(0));
            if (sources.size() > 1) {
                object.put("transform", field.path("transform").asText() + " of " + sources);
            }
        }
    }
}
