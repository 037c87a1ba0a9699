package org.apache.nifi.processors.iceberg.catalog.rest;

import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedSet;
import org.apache.iceberg.io.StorageCredential;
import org.apache.iceberg.rest.ErrorHandlers;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.RemoteSigningConfigParser;
import org.apache.iceberg.rest.credentials.Credential;
import org.apache.iceberg.rest.responses.LoadCredentialsResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.apache.nifi.processors.iceberg.auth.CachedCredentials;
import org.apache.nifi.processors.iceberg.auth.Credentials;
import org.apache.nifi.processors.iceberg.auth.Secrets;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.storage.driver.Grant;
import org.apache.nifi.processors.iceberg.storage.driver.RequestSigner;

/** The storage credentials of one loaded table. New ones come from the refresh endpoint, or from loading the table again. */
final class VendedGrants implements Credentials<Grant> {
    private static final int MOST_PLANS = 16;

    private final RestClient client;
    private final String tablePath;
    private final Map<String, String> catalogProperties;
    private final Secrets secrets;
    private final CachedCredentials<Grant> cache;
    private final RequestSigner signer;
    /** Touched only while the cache is being updated. */
    private final SequencedSet<String> planIds = new LinkedHashSet<>();

    private volatile boolean planned;

    VendedGrants(
            RestClient client, String tablePath, Map<String, String> catalogProperties, Grant first, Secrets secrets) {
        this.client = client;
        this.tablePath = tablePath;
        this.catalogProperties = catalogProperties;
        this.secrets = secrets;
        this.signer = new CatalogSigner(client, tablePath, this, secrets);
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
            planned = true;
            cache.update(grant -> {
                if (!plan.planId().isEmpty()) {
                    planIds.addLast(plan.planId());
                }
                if (planIds.size() > MOST_PLANS) {
                    planIds.removeFirst();
                }
                return noted(Objects.requireNonNull(grant).with(converted(plan.credentials())));
            });
        }
    }

    private Grant noted(Grant grant) {
        grant.allProperties().forEach(secrets::addIssued);
        return CatalogSigner.isOffered(grant) ? grant.signedBy(signer) : grant;
    }

    private Grant successor(Grant stale) {
        try {
            List<StorageCredential> fresh = refreshed(stale);
            Grant settings = new Grant(stale.properties(), List.of());
            if (fresh.isEmpty() || (settings.hasSecrets() && fresh.size() > 1)) {
                return withPlanIfNeeded(reloaded(), stale);
            }
            // Keys among the properties serve the files outside every prefix, so they need a successor too.
            Map<String, String> properties = settings.hasSecrets()
                    ? RESTUtil.merge(
                            settings.withoutSecrets().properties(),
                            fresh.getFirst().config())
                    : settings.properties();
            return new Grant(properties, List.of()).with(fresh);
        } catch (RuntimeException failure) {
            throw secrets.hide(Failures.withContext("Cannot renew the storage credentials", failure));
        }
    }

    /** Credentials that came with a plan which the server has since forgotten are had again by another plan. */
    private Grant withPlanIfNeeded(Grant reloaded, Grant stale) {
        if (reloaded.hasSecrets() || stale.credentials().isEmpty() || !planned) {
            return reloaded;
        }
        return reloaded.with(converted(client.planForCredentials(tablePath)));
    }

    private Optional<String> refreshEndpoint(Grant grant) {
        return grant.allProperties()
                .flatMap(properties -> properties.entrySet().stream())
                .filter(property -> property.getKey().endsWith(".refresh-credentials-endpoint"))
                .flatMap(property -> client.pathOf(property.getValue()).stream())
                .findFirst();
    }

    private List<StorageCredential> refreshed(Grant stale) {
        Optional<String> endpoint = refreshEndpoint(stale);
        List<StorageCredential> fresh =
                new ArrayList<>(endpoint.map(path -> ask(path, Map.of())).orElse(List.of()));
        for (String planId : List.copyOf(planIds)) {
            Map<String, String> query = Map.of(RESTCatalogProperties.PLAN_ID_QUERY_PARAMETER, planId);
            if (!fresh.addAll(ask(endpoint.orElse(tablePath + "/credentials"), query))) {
                planIds.remove(planId);
            }
        }
        return fresh;
    }

    private List<StorageCredential> ask(String path, Map<String, String> query) {
        try {
            return converted(
                    client.get(path, query, LoadCredentialsResponse.class, Map.of(), ErrorHandlers.tableErrorHandler())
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
        Map<String, String> properties = new HashMap<>(RESTUtil.merge(catalogProperties, table.config()));
        if (!table.remoteSigningConfig().isEmpty()) {
            properties.put(
                    RESTCatalogProperties.REMOTE_SIGNING_CONFIG,
                    RemoteSigningConfigParser.toJson(table.remoteSigningConfig()));
        }
        return new Grant(properties, converted(table.credentials()));
    }

    private static List<StorageCredential> converted(List<Credential> credentials) {
        return credentials.stream()
                .map(one -> StorageCredential.create(one.prefix(), one.config()))
                .toList();
    }
}
