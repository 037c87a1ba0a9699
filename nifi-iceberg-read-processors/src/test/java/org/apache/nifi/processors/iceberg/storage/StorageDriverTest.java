package org.apache.nifi.processors.iceberg.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.nifi.processors.iceberg.GetIceberg;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.service.IcebergMetadataFileCatalogService;
import org.apache.nifi.processors.iceberg.testing.Flow;
import org.apache.nifi.processors.iceberg.testing.People;
import org.junit.jupiter.api.Test;

class StorageDriverTest {
    @Test
    void anyFileIOGetsRetriesAndTellsAnOutageFromAMissingFile() throws IOException {
        try (InMemoryCatalog catalog = new InMemoryCatalog()) {
            catalog.initialize("memory", Map.of("warehouse", "memory://lake"));
            catalog.createNamespace(Namespace.of("db"));
            Table table = catalog.createTable(TableIdentifier.of("db", "t"), People.SCHEMA);
            TableWriter writer = new TableWriter(table);
            DataFile file =
                    writer.append(writer.row(1, "a"), writer.row(2, "b")).getFirst();
            String metadata =
                    ((HasTableOperations) table).operations().current().metadataFileLocation();
            Flow get = new Flow(
                    GetIceberg.class,
                    new IcebergMetadataFileCatalogService(),
                    Map.of("metadata-location", metadata, "retry.min-wait-ms", "1"));

            MemoryDriver.FAULTS.set(3);
            assertThat(Flow.ids(get.run().output())).containsExactly(1, 2);
            MemoryDriver.FAULTS.set(6);
            assertThat(get.run().failure()).containsEntry("iceberg.error.kind", "transient");
            table.io().deleteFile(file.location());
            assertThat(get.run().failure()).containsEntry("iceberg.error.kind", "data");
        }
    }
}
