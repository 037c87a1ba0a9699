package org.apache.nifi.processors.iceberg.catalog;

import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.io.StorageCredential;
import org.apache.iceberg.rest.ErrorHandlers;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.credentials.Credential;
import org.apache.iceberg.rest.responses.LoadCredentialsResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.apache.nifi.processors.iceberg.catalog.remote.CachedCredentials;
import org.apache.nifi.processors.iceberg.catalog.remote.Credentials;
import org.apache.nifi.processors.iceberg.catalog.remote.Secrets;
import org.apache.nifi.processors.iceberg.catalog.storage.Grant;
import org.apache.nifi.processors.iceberg.error.Failures;

/** The storage credentials of one loaded table. New ones come from the refresh endpoint, or from loading the table again. */
final class VendedGrants implements Credentials<Grant> {
    private final RestClient client;
    private final String tablePath;
    private final Map<String, String> catalogProperties;
    private final Secrets secrets;
    private final CachedCredentials<Grant> cache;
    private volatile Map<String, String> planQuery = Map.of();

    VendedGrants(
            RestClient client, String tablePath, Map<String, String> catalogProperties, Grant first, Secrets secrets) {
        this.client = client;
        this.tablePath = tablePath;
        this.catalogProperties = catalogProperties;
        this.secrets = secrets;
        this.cache = new CachedCredentials<>(
                stale -> noted(stale == null ? first : successor(stale)), Grant::expiry, InstantSource.system());
        cache.current();
    }

    @Override
    public Grant current() {
        return cache.current();
    }

    @Override
    public boolean renew(Grant refused) {
        return cache.renew(refused);
    }

    /** Takes the credentials that came with a server-side plan, if the plan is of this table. */
    void offer(RestClient.PlanCredentials plan) {
        if (plan.path().startsWith(tablePath + "/")) {
            planQuery = plan.planId().isEmpty()
                    ? Map.of()
                    : Map.of(RESTCatalogProperties.PLAN_ID_QUERY_PARAMETER, plan.planId());
            cache.update(grant -> noted(Objects.requireNonNull(grant).with(converted(plan.credentials()))));
        }
    }

    private Grant noted(Grant grant) {
        grant.allProperties().forEach(secrets::addIssued);
        return grant;
    }

    private Grant successor(Grant stale) {
        try {
            List<StorageCredential> fresh =
                    refreshEndpoint(stale).map(this::refreshed).orElse(List.of());
            return fresh.isEmpty() ? reloaded() : new Grant(stale.properties(), fresh);
        } catch (RuntimeException failure) {
            throw secrets.hide(Failures.withContext("Cannot renew the storage credentials", failure));
        }
    }

    private Optional<String> refreshEndpoint(Grant grant) {
        return grant.allProperties()
                .flatMap(properties -> properties.entrySet().stream())
                .filter(property -> property.getKey().endsWith(".refresh-credentials-endpoint"))
                .flatMap(property -> client.pathOf(property.getValue()).stream())
                .findFirst()
                .or(() -> planQuery.isEmpty() ? Optional.empty() : Optional.of(tablePath + "/credentials"));
    }

    private List<StorageCredential> refreshed(String path) {
        try {
            return converted(client.get(
                            path, planQuery, LoadCredentialsResponse.class, Map.of(), ErrorHandlers.tableErrorHandler())
                    .credentials());
        } catch (RuntimeException failure) {
            if (Failures.isCancellation(failure)) {
                throw failure;
            }
            // The plan may be gone, or the endpoint unfinished. If the catalog itself is at fault, the reload says so.
            return List.of();
        }
    }

    private Grant reloaded() {
        LoadTableResponse table = client.get(
                tablePath,
                Map.of(RESTCatalogProperties.SNAPSHOTS_QUERY_PARAMETER, "refs"),
                LoadTableResponse.class,
                Map.of(),
                ErrorHandlers.tableErrorHandler());
        return new Grant(RESTUtil.merge(catalogProperties, table.config()), converted(table.credentials()));
    }

    private static List<StorageCredential> converted(List<Credential> credentials) {
        return credentials.stream()
                .map(one -> StorageCredential.create(one.prefix(), one.config()))
                .toList();
    }
}
