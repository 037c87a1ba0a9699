package org.apache.nifi.processors.iceberg.catalog.source;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/** A snapshot in a tenth of the heap: what a walk along the history needs, and its JSON compressed against another's. */
public final class PackedSnapshot implements Snapshot {
    private final long snapshotId;
    private final long sequenceNumber;
    private final long timestampMillis;
    private final @Nullable Long parentId;
    private final Packer packer;
    private final byte[] compressed;
    private final int length;

    /** Packs the snapshots of one table, which are much like the first that it is given. */
    static final class Packer implements AutoCloseable {
        private @Nullable ZstdCompressCtx zstd;
        private volatile byte[] dictionary = {};

        /** Callers ask one snapshot several things in a row. */
        private volatile @Nullable Snapshot latest;

        PackedSnapshot pack(ObjectNode snapshot) throws IOException {
            byte[] json = JsonUtil.mapper().writeValueAsBytes(snapshot);
            if (zstd == null) {
                dictionary = json;
                zstd = new ZstdCompressCtx().setLevel(1).loadDict(dictionary);
            }
            return new PackedSnapshot(snapshot, this, zstd.compress(json), json.length);
        }

        @Override
        public void close() {
            if (zstd != null) {
                zstd.close();
            }
        }
    }

    private PackedSnapshot(JsonNode snapshot, Packer packer, byte[] compressed, int length) {
        this.snapshotId = JsonUtil.getLong("snapshot-id", snapshot);
        this.sequenceNumber = snapshot.path("sequence-number").asLong();
        this.timestampMillis = JsonUtil.getLong("timestamp-ms", snapshot);
        this.parentId = JsonUtil.getLongOrNull("parent-snapshot-id", snapshot);
        this.packer = packer;
        this.compressed = compressed;
        this.length = length;
    }

    long bytes() {
        return 96L + compressed.length;
    }

    private String text() {
        return new String(Zstd.decompress(compressed, packer.dictionary, length), StandardCharsets.UTF_8);
    }

    JsonNode json() {
        return JsonUtil.parse(text(), node -> node);
    }

    private Snapshot unpacked() {
        Snapshot latest = packer.latest;
        if (latest == null || latest.snapshotId() != snapshotId) {
            latest = SnapshotParser.fromJson(text());
            packer.latest = latest;
        }
        return latest;
    }

    @Override
    public long snapshotId() {
        return snapshotId;
    }

    @Override
    public long sequenceNumber() {
        return sequenceNumber;
    }

    @Override
    public long timestampMillis() {
        return timestampMillis;
    }

    @Override
    public @Nullable Long parentId() {
        return parentId;
    }

    @Override
    public @Nullable String operation() {
        return unpacked().operation();
    }

    @Override
    public @Nullable Map<String, String> summary() {
        return unpacked().summary();
    }

    @Override
    public @Nullable String manifestListLocation() {
        return unpacked().manifestListLocation();
    }

    @Override
    public @Nullable Integer schemaId() {
        return unpacked().schemaId();
    }

    @Override
    public @Nullable Long firstRowId() {
        return unpacked().firstRowId();
    }

    @Override
    public @Nullable Long addedRows() {
        return unpacked().addedRows();
    }

    @Override
    public @Nullable String keyId() {
        return unpacked().keyId();
    }

    @Override
    public List<ManifestFile> allManifests(FileIO io) {
        return unpacked().allManifests(io);
    }

    @Override
    public List<ManifestFile> dataManifests(FileIO io) {
        return unpacked().dataManifests(io);
    }

    @Override
    public List<ManifestFile> deleteManifests(FileIO io) {
        return unpacked().deleteManifests(io);
    }

    @Override
    @SuppressWarnings("deprecation")
    public Iterable<DataFile> addedDataFiles(FileIO io) {
        return unpacked().addedDataFiles(io);
    }

    @Override
    @SuppressWarnings("deprecation")
    public Iterable<DataFile> removedDataFiles(FileIO io) {
        return unpacked().removedDataFiles(io);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PackedSnapshot snapshot && snapshotId == snapshot.snapshotId;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(snapshotId);
    }
}
