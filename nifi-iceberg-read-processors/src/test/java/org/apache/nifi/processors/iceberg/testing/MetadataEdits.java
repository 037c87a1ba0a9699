package org.apache.nifi.processors.iceberg.testing;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;

/** Changes the newest metadata file of a table in a Hadoop catalog, as another writer would have left it. */
public final class MetadataEdits {
    private MetadataEdits() {}

    public static void edit(Table table, Consumer<ObjectNode> change) {
        table.refresh();
        Path file = pathOf(((HasTableOperations) table).operations().current().metadataFileLocation());
        try {
            ObjectNode metadata = (ObjectNode) Flow.JSON.readTree(file.toFile());
            change.accept(metadata);
            Flow.JSON.writeValue(file.toFile(), metadata);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public static Path pathOf(String location) {
        return Path.of(location.replaceFirst("^file:/*", "/"));
    }

    public static ObjectNode snapshot(ObjectNode metadata, long id) {
        return (ObjectNode) metadata.get("snapshots")
                .valueStream()
                .filter(snapshot -> snapshot.get("snapshot-id").asLong() == id)
                .findFirst()
                .orElseThrow();
    }

    /** As PyIceberg does it: the children lose their parent's id, the log keeps its other entries, and no file is deleted. */
    public static void expireAndEraseParents(Table table, Long... ids) {
        edit(table, metadata -> {
            for (String list : List.of("snapshots", "snapshot-log")) {
                ((ArrayNode) metadata.get(list))
                        .removeIf(entry ->
                                List.of(ids).contains(entry.get("snapshot-id").asLong()));
            }
            metadata.get("snapshots")
                    .valueStream()
                    .filter(snapshot -> List.of(ids)
                            .contains(snapshot.path("parent-snapshot-id").asLong()))
                    .forEach(snapshot -> ((ObjectNode) snapshot).remove("parent-snapshot-id"));
        });
    }
}
