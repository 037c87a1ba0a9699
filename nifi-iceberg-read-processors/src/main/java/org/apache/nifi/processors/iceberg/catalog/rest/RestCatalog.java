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
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.io.Closer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.MetadataTableType;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SessionCatalog.SessionContext;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchWarehouseException;
import org.apache.iceberg.rest.ErrorHandlers;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.ResourcePaths;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.nifi.processors.iceberg.auth.Credentials;
import org.apache.nifi.processors.iceberg.auth.Secrets;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogClient;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.remote.Aws;
import org.apache.nifi.processors.iceberg.remote.Retries;
import org.apache.nifi.processors.iceberg.storage.Storage;
import org.apache.nifi.processors.iceberg.storage.driver.Grant;
import org.jspecify.annotations.Nullable;

/** A REST catalog: Iceberg's protocol classes, on this bundle's connections, credentials and storage. */
final class RestCatalog implements CatalogClient {
    /** The overrides that are about the catalog, and not about storage. */
    private static final Pattern PROTOCOL_PROPERTY =
            Pattern.compile("(?!s3\\.|adls\\.|client\\.|hadoop\\.|io-impl$).*");

    private static final String DELEGATION = "header.X-Iceberg-Access-Delegation";

    private final SessionContext session = SessionContext.createEmpty();
    private final Set<VendedGrants> held = Collections.newSetFromMap(new WeakHashMap<>());
    private final Aws aws;
    private final Storage storage;
    private final Secrets secrets;
    private final CloseableHttpClient connections;
    private final RESTSessionCatalog catalog;
    private final RestClient client;
    private final @Nullable String warehouse;
    private final boolean delegated;

    RestCatalog(
            RestSource source,
            Map<String, String> service,
            Map<String, String> overrides,
            Storage storage,
            Retries retries) {
        this.storage = storage;
        this.warehouse = source.warehouse();
        this.secrets = retries.secrets();
        this.aws = new Aws(secrets);
        source.network().addSecretsTo(secrets);
        Map<String, String> properties = properties(source, service, overrides);
        this.delegated = properties.containsKey(DELEGATION);
        this.connections = source.network().newClient(properties);
        RestTransport transport = new RestTransport(connections, retries);
        Credentials<RestSigners.Signer> signers = RestSigners.of(source, service, transport, aws);
        Function<Map<String, String>, RestClient> clients = settings -> new RestClient(
                onSameServer(source.uri(), settings.getOrDefault(CatalogProperties.URI, source.uri())),
                RESTUtil.configHeaders(settings),
                transport,
                signers,
                this::acceptPlanCredentials);
        this.catalog = new RESTSessionCatalog(clients::apply, (context, settings) -> new VendedFileIO(settings));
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

    /** A catalog may name another path for itself. It may not have the service's token sent to another server. */
    private static String onSameServer(String configured, String advertised) {
        String server = configured.replaceFirst("^(\\w+://[^/]*).*", "$1") + "/";
        return (advertised + "/").startsWith(server) ? advertised : configured;
    }

    private static Map<String, String> properties(
            RestSource source, Map<String, String> service, Map<String, String> overrides) {
        // Header names are the same in any letter case.
        Map<String, String> properties = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        properties.put(DELEGATION, "vended-credentials");
        properties.put(RESTCatalogProperties.METRICS_REPORTING_ENABLED, "false");
        properties.putAll(service);
        properties.putAll(overrides);
        properties.keySet().removeIf(PROTOCOL_PROPERTY.asMatchPredicate().negate());
        if (properties.getOrDefault(DELEGATION, "").strip().matches("(?i)|none|false|off")) {
            properties.remove(DELEGATION);
        }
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
        if (!(table instanceof BaseTable loaded && table.io() instanceof VendedFileIO io)) {
            throw IcebergReadException.unsupported("Iceberg's metadata tables cannot be read");
        }
        String metadata =
                Objects.requireNonNullElse(loaded.operations().current().metadataFileLocation(), table.location());
        if (delegated) {
            String path =
                    ResourcePaths.forCatalogProperties(catalog.properties()).table(name);
            VendedGrants grants = new VendedGrants(client, path, catalog.properties(), io.grant(), secrets);
            synchronized (held) {
                held.add(grants);
            }
            io.readThrough(storage.fileIO(metadata, grants));
        } else {
            Grant settings = io.grant().withoutSecrets();
            io.readThrough(storage.fileIO(metadata, () -> settings));
        }
        return Optional.of(table);
    }

    private void acceptPlanCredentials(RestClient.PlanCredentials plan) {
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
        aws.close();
    }
}
