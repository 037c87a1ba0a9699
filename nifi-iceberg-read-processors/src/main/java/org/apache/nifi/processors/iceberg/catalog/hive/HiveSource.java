package org.apache.nifi.processors.iceberg.catalog.hive;

import javax.net.ssl.SSLContext;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogClient;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogContext;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSource;
import org.jspecify.annotations.Nullable;

/** What is null here comes from the Hadoop configuration files. */
public record HiveSource(
        @Nullable String uris,
        @Nullable String principal,
        @Nullable SSLContext sslContext) implements CatalogSource {
    @Override
    public CatalogClient connect(CatalogContext context) {
        return new HiveCatalog(MetastoreSettings.of(this, context), context.storage(), context.retries());
    }
}
