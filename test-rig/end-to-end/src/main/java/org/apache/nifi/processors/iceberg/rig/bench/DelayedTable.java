package org.apache.nifi.processors.iceberg.rig.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.processors.iceberg.fixtures.storage.MinioServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.StoredWarehouse;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;
import org.apache.nifi.processors.iceberg.rig.server.Folders;

/** A copy of a table in MinIO, behind a proxy that holds back each request. */
final class DelayedTable implements AutoCloseable {
    static final Duration DELAY = Duration.ofMillis(30);

    private static final TableIdentifier NAME = TableIdentifier.of("copy");

    private final MinioServer minio;
    private final DelayProxy proxy;
    private final StoredWarehouse warehouse;

    DelayedTable(Path folder, Table original) throws IOException {
        minio = new MinioServer(Folders.fresh(folder));
        proxy = new DelayProxy(minio.port(), DELAY);
        warehouse = new StoredWarehouse(folder, minio);
        Table table = warehouse.catalog().createTable(NAME, original.schema());
        AppendFiles append = table.newAppend();
        for (DataFile file : BenchTables.dataFiles(original)) {
            String location =
                    table.location() + "/data/" + BenchTables.path(file).getFileName();
            minio.put(location, Files.readAllBytes(BenchTables.path(file)));
            append.appendFile(DataFiles.builder(table.spec())
                    .copy(file)
                    .withPath(location)
                    .build());
        }
        append.commit();
    }

    /** The id of a new catalog service that has it. */
    String catalog(Group group) {
        Service catalog = group.service("IcebergMetadataFileCatalogService", minio.address())
                .set(Map.of(
                        "metadata-location",
                        warehouse.metadataLocation(NAME),
                        "s3.endpoint",
                        proxy.uri(),
                        "s3.access-key-id",
                        minio.accessKey()))
                .setSensitive("s3.secret-access-key", minio.secretKey());
        return catalog.enable().id();
    }

    int requests() {
        return proxy.requests();
    }

    @Override
    public void close() {
        try (minio;
                proxy) {
            warehouse.close();
        }
    }
}
