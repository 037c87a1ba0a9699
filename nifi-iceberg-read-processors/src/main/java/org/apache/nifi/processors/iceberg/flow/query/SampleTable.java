package org.apache.nifi.processors.iceberg.flow.query;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.nifi.processors.iceberg.catalog.source.MetadataFiles;
import org.apache.nifi.processors.iceberg.format.Formats;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.sql.context.QueryResult;

/** An Iceberg table of one Parquet file, in the heap. It has format version 1, since Iceberg writes manifest lists only in a commit, which starts static threads. */
final class SampleTable implements AutoCloseable {
    private final InMemoryFileIO io = new InMemoryFileIO();
    private final String location = "sample-" + UUID.randomUUID();
    private final String data = location + "/data.parquet";
    private final String manifest = location + "/manifest.avro";
    private final String metadata = location + "/v1.metadata.json";

    void write(QueryResult rows, Resources resources) throws IOException {
        LongAdder count = new LongAdder();
        try (OutputStream out = io.newOutputFile(data).create()) {
            Formats.parquet(rows.type(), resources)
                    .write(
                            rows.map(batch -> {
                                count.add(batch.size());
                                return batch;
                            }),
                            out);
        }
        try (ManifestWriter<DataFile> files =
                ManifestFiles.write(1, PartitionSpec.unpartitioned(), io.newOutputFile(manifest), 1L)) {
            files.add(DataFiles.builder(PartitionSpec.unpartitioned())
                    .withInputFile(io.newInputFile(data))
                    .withRecordCount(count.sum())
                    .build());
        }
        Schema schema = new Schema(rows.type().fields());
        TableMetadata empty = TableMetadata.newTableMetadata(
                schema,
                PartitionSpec.unpartitioned(),
                location,
                Map.of(
                        TableProperties.FORMAT_VERSION,
                        "1",
                        TableProperties.DEFAULT_NAME_MAPPING,
                        NameMappingParser.toJson(MappingUtil.create(schema))));
        Snapshot snapshot = SnapshotParser.fromJson("""
                {"snapshot-id": 1, "timestamp-ms": %d, "manifests": ["%s"]}""".formatted(empty.lastUpdatedMillis(), manifest));
        TableMetadataParser.write(
                TableMetadata.buildFrom(empty)
                        .setBranchSnapshot(snapshot, SnapshotRef.MAIN_BRANCH)
                        .build(),
                io.newOutputFile(metadata));
    }

    PinnedTable load() {
        return PinnedTable.current(MetadataFiles.open(TableIdentifier.of("sample"), io.newInputFile(metadata), io));
    }

    /** The FileIO keeps its files in a static map. */
    @Override
    public void close() {
        Stream.of(data, manifest, metadata).filter(io::fileExists).forEach(io::deleteFile);
    }
}
