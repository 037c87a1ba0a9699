package org.apache.nifi.processors.iceberg.catalog.source;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.util.JsonUtil;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.memory.MemoryLease;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.jspecify.annotations.Nullable;

/**
 * Parses a table's metadata, or a catalog's answer that may hold some, as it streams in. It counts what the JSON takes against
 * the memory budget, which also ends an answer that has no end. A streaming table's snapshots are nearly all of its metadata,
 * and are packed as they come.
 */
public final class MetadataReader {
    /** Iceberg's catalog classes stand between the run and this class, and pass nothing on. */
    private static final ThreadLocal<@Nullable MemoryAccount> CHARGED = new ThreadLocal<>();

    /** What a byte of JSON is taken to need until the tree that it is part of has been weighed. */
    private static final int HEAP_PER_BYTE = 6;

    private static final int BYTES_PER_NODE = 56;
    private static final int BYTES_PER_CONTAINER = 160;

    /** With its place in the indexes and the log of Iceberg's TableMetadata. */
    private static final int BYTES_PER_SNAPSHOT = 160;

    private static final int MOST_UNPACKED = 200;

    private final JsonParser parser;
    private final MemoryAccount memory;
    private final List<PackedSnapshot> packed = new ArrayList<>();
    private long weighedBytes;
    private long packedBytes;
    private long lastSequenceNumber;

    /** @param packed the snapshots that follow those in the JSON */
    public record Document(JsonNode json, List<PackedSnapshot> packed, long lastSequenceNumber) {
        /**
         * Mends and parses the metadata.
         *
         * @param metadata the JSON, or its part that is the table's
         */
        public TableMetadata toMetadata(ObjectNode metadata, @Nullable String location) {
            int unpacked = metadata.path("snapshots").size();
            Set<Long> heads =
                    new HashSet<>(Set.of(metadata.path("current-snapshot-id").asLong()));
            metadata.path("refs")
                    .forEach(ref -> heads.add(ref.path("snapshot-id").asLong()));
            packed.stream()
                    .filter(snapshot -> heads.contains(snapshot.snapshotId()))
                    .forEach(head -> metadata.withArrayProperty("snapshots").add(head.json()));
            metadata.put(
                    "last-sequence-number",
                    Math.max(
                            lastSequenceNumber,
                            metadata.path("last-sequence-number").asLong()));
            MetadataJson.mend(metadata);
            TableMetadata parsed = TableMetadataParser.fromJson(location, metadata);
            if (packed.isEmpty()) {
                return parsed;
            }
            List<Snapshot> all = new ArrayList<>(parsed.snapshots().subList(0, unpacked));
            all.addAll(packed);
            return TableMetadata.buildFrom(parsed)
                    .withMetadataLocation(location)
                    .setPreviousFileLocation(null)
                    .setSnapshotsSupplier(() -> all)
                    .discardChanges()
                    .build();
        }
    }

    private MetadataReader(JsonParser parser, MemoryAccount memory) {
        this.parser = parser;
        this.memory = memory;
    }

    /** What this thread reads meanwhile is charged to the account, and stays so. */
    public static <T> T charging(MemoryAccount memory, Supplier<T> work) {
        CHARGED.set(memory);
        try {
            return work.get();
        } finally {
            CHARGED.remove();
        }
    }

    /** Leaves the stream open. */
    public static Document read(InputStream input) throws IOException {
        MemoryAccount charged = CHARGED.get();
        if (charged != null) {
            return read(input, charged.child());
        }
        try (MemoryLease lease = MemoryBudget.shared().lease(Cancellation.NEVER, Monitor.NONE)) {
            return read(input, lease.essential("an answer of the catalog"));
        }
    }

    private static Document read(InputStream input, MemoryAccount memory) throws IOException {
        InputStream metered = new ProxyInputStream(CloseShieldInputStream.wrap(input)) {
            @Override
            protected void afterRead(int count) {
                memory.reserve((long) HEAP_PER_BYTE * Math.max(0, count));
            }
        };
        try (JsonParser parser = JsonUtil.mapper().createParser(metered);
                PackedSnapshot.Packer packer = new PackedSnapshot.Packer()) {
            MetadataReader reader = new MetadataReader(parser, memory);
            JsonNode json = parser.nextToken() == JsonToken.START_OBJECT
                    ? reader.readObject(packer, true)
                    : MissingNode.getInstance();
            // Iceberg's objects take a fraction of the tree, which is dropped once they are made.
            memory.resize(reader.packedBytes + (memory.bytes() - reader.packedBytes) / 3);
            return new Document(json, reader.packed, reader.lastSequenceNumber);
        } catch (StreamConstraintsException tooLarge) {
            memory.close();
            throw IcebergReadException.unsupported(
                    "Its JSON exceeds a limit: " + tooLarge.getOriginalMessage().replaceFirst(", from `.*`", ""));
        } catch (IOException | RuntimeException failure) {
            memory.close();
            throw failure;
        }
    }

    private ObjectNode readObject(PackedSnapshot.Packer packer, boolean outermost) throws IOException {
        ObjectNode object = JsonNodeFactory.instance.objectNode();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            JsonToken first = parser.nextToken();
            if (first == JsonToken.START_OBJECT && outermost && name.equals("metadata")) {
                object.set(name, readObject(packer, false));
            } else if (first == JsonToken.START_ARRAY) {
                readArray(object.putArray(name), name.equals("snapshots") ? packer : null);
            } else {
                JsonNode value = JsonUtil.mapper().readTree(parser);
                object.set(name, value);
                settle(weigh(value));
            }
        }
        return object;
    }

    private void readArray(ArrayNode array, PackedSnapshot.@Nullable Packer packer) throws IOException {
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            JsonNode element = JsonUtil.mapper().readTree(parser);
            if (packer != null && array.size() >= MOST_UNPACKED && element instanceof ObjectNode snapshot) {
                MetadataJson.mendSnapshot(snapshot);
                packed.add(packer.pack(snapshot));
                lastSequenceNumber =
                        Math.max(lastSequenceNumber, packed.getLast().sequenceNumber());
                packedBytes += BYTES_PER_SNAPSHOT + packed.getLast().bytes();
                settle(BYTES_PER_SNAPSHOT + packed.getLast().bytes());
            } else {
                array.add(element);
                settle(weigh(element));
            }
        }
    }

    /** Replaces the guess for the bytes since the last call with what they became. */
    private void settle(long heapBytes) {
        long position = Math.max(weighedBytes, parser.currentLocation().getByteOffset());
        memory.reserve(heapBytes - HEAP_PER_BYTE * (position - weighedBytes));
        weighedBytes = position;
    }

    private static long weigh(JsonNode node) {
        long bytes = node.isContainerNode()
                ? BYTES_PER_CONTAINER
                : BYTES_PER_NODE
                        + (node.isTextual() ? BYTES_PER_NODE + node.asText().length() : 0);
        for (JsonNode child : node) {
            bytes += weigh(child);
        }
        return bytes;
    }
}
