package org.apache.nifi.processors.iceberg.rig.demo;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.catalog.Catalog;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.TokenIssuer;
import org.apache.nifi.processors.iceberg.fixtures.storage.MinioServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.StoredWarehouse;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;

/** A REST catalog that wants OAuth2 tokens, and vends credentials for its tables in MinIO. */
public final class S3DemoCatalog implements DemoCatalog {
    private static final String CLIENT_ID = "nifi";

    private final String clientSecret = UUID.randomUUID().toString();
    private final MinioServer minio;
    private final StoredWarehouse warehouse;
    private final RestCatalogServer server;

    public S3DemoCatalog(Path folder) {
        minio = new MinioServer(folder.resolve("minio"));
        warehouse = new StoredWarehouse(folder, minio);
        server = new RestCatalogServer(warehouse.catalog());
        server.requireTokens(new TokenIssuer(CLIENT_ID, clientSecret, Duration.ofHours(1)));
        server.configureTables(minio.address());
        server.vend(RestCatalogServer.Delivery.REFRESH_ENDPOINT, minio.root(), minio::temporaryCredentials);
    }

    @Override
    public Catalog catalog() {
        return warehouse.catalog();
    }

    @Override
    public Map<String, String> serviceProperties(Group group) {
        group.parameters(Map.of(), Map.of("catalog-client-secret", clientSecret));
        Service tokens = group.service(
                        "StandardOauth2AccessTokenProvider",
                        Map.of(
                                "authorization-server-url", server.tokenEndpoint(),
                                "client-authentication-strategy", "REQUEST_BODY",
                                "grant-type", "client_credentials",
                                "client-id", CLIENT_ID,
                                "client-secret", "#{catalog-client-secret}"))
                .enable();
        return Map.of("catalog-uri", server.uri(), "authentication", "token-provider", "token-provider", tokens.id());
    }

    @Override
    public void close() {
        server.close();
        warehouse.close();
        minio.close();
    }
}
