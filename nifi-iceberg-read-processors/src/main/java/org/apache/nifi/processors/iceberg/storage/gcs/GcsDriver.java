package org.apache.nifi.processors.iceberg.storage.gcs;

import java.util.Set;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.io.CloseMode;
import org.apache.nifi.processors.iceberg.storage.driver.Grant;
import org.apache.nifi.processors.iceberg.storage.driver.StorageContext;
import org.apache.nifi.processors.iceberg.storage.driver.StorageDriver;
import org.apache.nifi.processors.iceberg.storage.driver.StorageProperties;
import org.apache.nifi.processors.iceberg.storage.file.Store;
import org.apache.nifi.processors.iceberg.storage.file.StoreTokens;

public final class GcsDriver implements StorageDriver {
    @Override
    public Set<String> schemes() {
        return Set.of("gs", "gcs");
    }

    @Override
    public StorageDriver.Connection connect(StorageContext context) {
        StorageProperties properties = context.properties();
        CloseableHttpClient client = context.network().newClient(properties.configured());
        return new StorageDriver.Connection() {
            @Override
            public Store store(String location, Grant grant) {
                return new GcsStore(
                        client,
                        properties.of("gcs.", location, grant),
                        new StoreTokens(context.signIns().google().filter(own -> !properties.isRedirected("gcs."))));
            }

            @Override
            public void close() {
                client.close(CloseMode.IMMEDIATE);
            }
        };
    }
}
