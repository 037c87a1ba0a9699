package org.apache.nifi.processors.iceberg.storage.adls;

import java.util.Set;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.io.CloseMode;
import org.apache.nifi.processors.iceberg.storage.driver.Grant;
import org.apache.nifi.processors.iceberg.storage.driver.StorageContext;
import org.apache.nifi.processors.iceberg.storage.driver.StorageDriver;
import org.apache.nifi.processors.iceberg.storage.file.Store;
import org.apache.nifi.processors.iceberg.storage.file.StoreTokens;

public final class AdlsDriver implements StorageDriver {
    @Override
    public Set<String> schemes() {
        return Set.of("abfs", "abfss", "wasb", "wasbs");
    }

    @Override
    public StorageDriver.Connection connect(StorageContext context) {
        CloseableHttpClient client =
                context.network().newClient(context.properties().configured());
        return new StorageDriver.Connection() {
            @Override
            public Store store(String location, Grant grant) {
                return new AdlsStore(
                        client,
                        context.properties().of("adls.", location, grant),
                        new StoreTokens(context.signIns()
                                .azure()
                                .filter(own -> !context.properties().isRedirected("adls."))));
            }

            @Override
            public void close() {
                client.close(CloseMode.IMMEDIATE);
            }
        };
    }
}
