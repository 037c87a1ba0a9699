package org.apache.nifi.processors.iceberg.split;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.JsonUtil;
import org.apache.iceberg.util.LocationUtil;
import org.jspecify.annotations.Nullable;

/**
 * What is needed to read a snapshot that the table no longer shows, as after each commit in Nessie.
 *
 * @param json as in a table's metadata, with only the counts of the summary
 */
public record KeptSnapshot(String json) {
    private static final Pattern COUNT = Pattern.compile("operation|(added|deleted|removed|total)-[a-z-]+");

    /** Null for a snapshot that has no manifest list, as in the oldest tables. */
    public static @Nullable KeptSnapshot of(Snapshot snapshot) {
        if (snapshot.manifestListLocation() == null) {
            return null;
        }
        ObjectNode json = JsonUtil.parse(SnapshotParser.toJson(snapshot, false), node -> (ObjectNode) node);
        if (json.get("summary") instanceof ObjectNode summary) {
            summary.properties()
                    .removeIf(entry -> !COUNT.matcher(entry.getKey()).matches());
        }
        return new KeptSnapshot(json.toString());
    }

    public static KeptSnapshot of(long id, long sequenceNumber, long timestampMillis, String manifestList) {
        return new KeptSnapshot(JsonNodeFactory.instance
                .objectNode()
                .put("snapshot-id", id)
                .put("sequence-number", sequenceNumber)
                .put("timestamp-ms", timestampMillis)
                .put("manifest-list", manifestList)
                .toString());
    }

    /** Null unless its manifest list is among the table's own metadata, since a split could name any file. */
    @Nullable
    Snapshot in(Table table, long id) {
        Snapshot snapshot;
        try {
            snapshot = SnapshotParser.fromJson(json);
        } catch (RuntimeException malformed) {
            return null;
        }
        String list = String.valueOf(snapshot.manifestListLocation());
        Set<String> folders = new HashSet<>(Set.of(LocationUtil.stripTrailingSlash(table.location()) + "/metadata"));
        for (Snapshot head : table.refs().values().stream()
                .map(ref -> table.snapshot(ref.snapshotId()))
                .toList()) {
            Optional.ofNullable(head.manifestListLocation())
                    .map(KeptSnapshot::folderOf)
                    .ifPresent(folders::add);
        }
        return snapshot.snapshotId() == id && folders.contains(folderOf(list)) && !list.contains("\\")
                ? snapshot
                : null;
    }

    private static String folderOf(String location) {
        return StringUtils.substringBeforeLast(location, "/");
    }
}
