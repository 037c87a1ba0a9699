package org.apache.nifi.processors.iceberg.catalog.rest;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.commons.collections4.map.LRUMap;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.io.Closer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.MetadataTableType;
import org.apache.iceberg.SupportsDistributedScanPlanning;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SessionCatalog.SessionContext;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchViewException;
import org.apache.iceberg.exceptions.NoSuchWarehouseException;
import org.apache.iceberg.rest.ErrorHandlers;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.ResourcePaths;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.view.BaseView;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.nifi.processors.iceberg.auth.Credentials;
import org.apache.nifi.processors.iceberg.auth.Secrets;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogClient;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogContext;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.storage.Storage;
import org.apache.nifi.processors.iceberg.storage.driver.Grant;
import org.jspecify.annotations.Nullable;

/** A REST catalog: Iceberg's protocol classes, on this bundle's connections, credentials and storage. */
final class RestCatalog implements CatalogClient {
    /** The overrides that are about the catalog, and not about storage. */
    private static final Pattern PROTOCOL_PROPERTY =
            Pattern.compile("(?!s3\\.|adls\\.|gcs\\.|client\\.|hadoop\\.|io-impl$).*");

    private final SessionContext session = SessionContext.createEmpty();
    private final Set<VendedGrants> held = Collections.newSetFromMap(new WeakHashMap<>());

    /** A table that is loaded again needs the credentials of a plan that was made before. */
    private final Map<String, RestClient.PlanCredentials> latestPlans = Collections.synchronizedMap(new LRUMap<>());

    private final Storage storage;
    private final Secrets secrets;
    private final CloseableHttpClient connections;
    private final RESTSessionCatalog catalog;
    private final RestClient client;
    private final @Nullable String warehouse;
    private final Delegation delegation;

    RestCatalog(RestSource source, CatalogContext context) {
        this.storage = context.storage();
        this.warehouse = source.warehouse();
        this.secrets = context.retries().secrets();
        source.network().addSecretsTo(secrets);
        Map<String, String> properties = properties(source, context.service(), context.overrides());
        this.delegation = new Delegation(properties.remove(Delegation.PROPERTY), source.authentication());
        this.connections = source.network().newClient(properties);
        RestTransport transport = new RestTransport(connections, context.retries());
        Credentials<RestSigners.Signer> signers =
                RestSigners.of(source, context.service(), transport, context.signIns());
        Map<String, Object> planRequests = Collections.synchronizedMap(new LRUMap<>());
        Function<Map<String, String>, RestClient> clients = settings -> new RestClient(
                RestClient.onSameServer(source.uri(), settings.getOrDefault(CatalogProperties.URI, source.uri())),
                RESTUtil.configHeaders(settings),
                delegation,
                planRequests,
                transport,
                signers,
                this::acceptPlanCredentials);
        this.catalog = new RESTSessionCatalog(clients::apply, (unused, settings) -> new VendedFileIO(settings));
        try {
            catalog.initialize("rest", properties);
        } catch (RuntimeException failure) {
            close();
            throw failure instanceof NoSuchWarehouseException
                    ? IcebergReadException.configuration("The catalog has no such warehouse: " + failure.getMessage())
                    : failure;
        }
        this.client = clients.apply(catalog.properties());
    }

    private static Map<String, String> properties(
            RestSource source, Map<String, String> service, Map<String, String> overrides) {
        // Header names are the same in any letter case.
        Map<String, String> properties = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        properties.put(RESTCatalogProperties.METRICS_REPORTING_ENABLED, "false");
        properties.putAll(service);
        properties.putAll(overrides);
        properties.keySet().removeIf(PROTOCOL_PROPERTY.asMatchPredicate().negate());
        properties.put(CatalogProperties.URI, source.uri());
        if (source.warehouse() != null) {
            properties.put(CatalogProperties.WAREHOUSE_LOCATION, source.warehouse());
        }
        return properties;
    }

    @Override
    public Optional<Table> find(TableIdentifier name) {
        if (name.namespace().isEmpty()) {
            throw IcebergReadException.configuration("A table of a REST catalog needs a namespace");
        }
        String path = ResourcePaths.forCatalogProperties(catalog.properties()).table(name);
        Optional<BaseTable> table = delegation.load(path, () -> load(name), this::lacksAccessToS3);
        table.ifPresent(loaded -> connectStorage(loaded, path));
        return table.map(Table.class::cast);
    }

    private Optional<BaseTable> load(TableIdentifier name) {
        Table table;
        try {
            table = catalog.loadTable(session, name);
        } catch (NoSuchTableException | NoSuchNamespaceException missing) {
            return Optional.empty();
        } catch (IcebergReadException failure) {
            // Iceberg takes a missing table called "history" or "files" for a view of its namespace, and asks for that.
            if (MetadataTableType.from(name.name()) != null
                    && failure.kind() == ErrorKind.CONFIGURATION
                    && !catalog.tableExists(session, name)) {
                return Optional.empty();
            }
            throw failure;
        }
        if (!(table instanceof BaseTable loaded && table.io() instanceof VendedFileIO)) {
            throw IcebergReadException.configuration("Iceberg's metadata tables can only be read in a query");
        }
        return Optional.of(loaded);
    }

    /** A catalog that plans scans may give the credentials with the plan. */
    private boolean lacksAccessToS3(BaseTable table) {
        Grant grant = ((VendedFileIO) table.io()).grant();
        return table.location().matches("(?is)s3[an]?://.*")
                && !grant.hasSecrets()
                && !CatalogSigner.isOffered(grant)
                && !storage.hasAwsCredentials()
                && !(table instanceof SupportsDistributedScanPlanning planning && !planning.allowDistributedPlanning());
    }

    private void connectStorage(BaseTable table, String path) {
        VendedFileIO io = (VendedFileIO) table.io();
        String metadata =
                Objects.requireNonNullElse(table.operations().current().metadataFileLocation(), table.location());
        if (delegation.isAskedFor(path)) {
            VendedGrants grants = new VendedGrants(client, path, catalog.properties(), io.grant(), secrets);
            if (!io.grant().hasSecrets()) {
                Optional.ofNullable(latestPlans.get(path)).ifPresent(grants::offer);
            }
            synchronized (held) {
                held.add(grants);
            }
            io.readThrough(storage.fileIO(metadata, grants));
        } else {
            Grant settings = io.grant().withoutSecrets();
            io.readThrough(storage.fileIO(metadata, () -> settings));
        }
    }

    private void acceptPlanCredentials(RestClient.PlanCredentials plan) {
        latestPlans.put(plan.path().replaceFirst("/(plan(/[^/]+)?|tasks)$", ""), plan);
        List<VendedGrants> tables;
        synchronized (held) {
            tables = List.copyOf(held);
        }
        tables.forEach(grants -> grants.offer(plan));
    }

    @Override
    public List<String> namespaces(Namespace parent) {
        return catalog.listNamespaces(session, parent).stream()
                .map(namespace -> namespace.level(namespace.length() - 1))
                .toList();
    }

    @Override
    public List<String> tableNames(Namespace namespace) {
        return catalog.listTables(session, namespace).stream()
                .map(TableIdentifier::name)
                .toList();
    }

    @Override
    public Optional<ViewMetadata> findView(TableIdentifier name) {
        try {
            return Optional.of(
                    ((BaseView) catalog.loadView(session, name)).operations().current());
        } catch (NoSuchViewException | NoSuchNamespaceException missing) {
            return Optional.empty();
        }
    }

    @Override
    public List<String> viewNames(Namespace namespace) {
        return catalog.listViews(session, namespace).stream()
                .map(TableIdentifier::name)
                .toList();
    }

    /** Every user of a catalog may ask for its configuration, and not every one may list it. */
    @Override
    public void probe() {
        client.get(
                ResourcePaths.config(),
                warehouse == null ? Map.of() : Map.of(CatalogProperties.WAREHOUSE_LOCATION, warehouse),
                ConfigResponse.class,
                Map.of(),
                ErrorHandlers.configErrorHandler());
    }

    @Override
    public void close() {
        Closer.closeQuietly(catalog);
        connections.close(CloseMode.IMMEDIATE);
    }
}
