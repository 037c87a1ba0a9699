package org.apache.nifi.processors.iceberg.storage.s3;

import java.util.Set;
import org.apache.nifi.processors.iceberg.storage.driver.Grant;
import org.apache.nifi.processors.iceberg.storage.driver.StorageContext;
import org.apache.nifi.processors.iceberg.storage.driver.StorageDriver;
import org.apache.nifi.processors.iceberg.storage.file.Store;

public final class S3Driver implements StorageDriver {
    @Override
    public Set<String> schemes() {
        return Set.of("s3", "s3a", "s3n");
    }

    @Override
    public StorageDriver.Connection connect(StorageContext context) {
        S3Stores stores = new S3Stores(
                context.network().newAwsClient(context.properties().configured()),
                context.signIns().aws(),
                context.retries());
        return new StorageDriver.Connection() {
            @Override
            public Store store(String location, Grant grant) {
                // The catalog signs for its own store, and not for one that a processor names.
                return stores.store(
                        context.properties().of("s3.", location, grant),
                        context.properties().isRedirected("s3.") ? null : grant.signer());
            }

            @Override
            public void close() {
                stores.close();
            }
        };
    }
}
