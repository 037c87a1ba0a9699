package org.apache.nifi.processors.iceberg.catalog.hive;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.hive.metastore.api.ClientCapabilities;
import org.apache.hadoop.hive.metastore.api.ClientCapability;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogClient;
import org.apache.nifi.processors.iceberg.catalog.source.MetadataFiles;
import org.apache.nifi.processors.iceberg.catalog.source.NotIceberg;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.name.CatalogEntry;
import org.apache.nifi.processors.iceberg.remote.Retries;
import org.apache.nifi.processors.iceberg.storage.Storage;
import org.jspecify.annotations.Nullable;

/**
 * A Hive Metastore, which records each Iceberg table's metadata file in the table's parameters. It makes only the calls that
 * every release from 2.3 has.
 */
final class HiveCatalog implements CatalogClient {
    private final Metastore metastore;
    private final @Nullable String catalog;
    private final Storage storage;

    HiveCatalog(MetastoreSettings settings, Storage storage, Retries retries) {
        this.metastore = new Metastore(settings, retries);
        this.catalog = settings.catalog();
        this.storage = storage;
    }

    @Override
    public Optional<Table> find(TableIdentifier name) {
        return entry(name).map(entry -> MetadataFiles.open(name, metadataLocation(entry), storage));
    }

    @Override
    public Optional<ViewMetadata> findView(TableIdentifier name) {
        return location(name, "iceberg-view").map(location -> MetadataFiles.view(location, storage));
    }

    @Override
    public boolean isEntry(CatalogEntry kind, TableIdentifier listed) {
        return kind == CatalogEntry.NAMESPACE
                || location(listed, kind == CatalogEntry.VIEW ? "iceberg-view" : "iceberg")
                        .isPresent();
    }

    @Override
    public List<String> viewNames(Namespace namespace) {
        return tableNames(namespace);
    }

    private Optional<String> location(TableIdentifier name, String type) {
        return entry(name)
                .map(org.apache.hadoop.hive.metastore.api.Table::getParameters)
                .filter(parameters -> type.equalsIgnoreCase(parameters.get("table_type")))
                .map(parameters -> parameters.get("metadata_location"));
    }

    private Optional<org.apache.hadoop.hive.metastore.api.Table> entry(TableIdentifier name) {
        if (name.namespace().length() != 1) {
            throw IcebergReadException.configuration("In a Hive Metastore the namespace is the name of one database");
        }
        GetTableRequest request = new GetTableRequest(name.namespace().level(0), name.name());
        request.setCatName(catalog);
        // Without this the metastore refuses even to describe an insert-only table.
        request.setCapabilities(new ClientCapabilities(List.of(ClientCapability.INSERT_ONLY_TABLES)));
        return metastore.call(client -> {
            try {
                return Optional.ofNullable(client.get_table_req(request).getTable());
            } catch (NoSuchObjectException missing) {
                return Optional.<org.apache.hadoop.hive.metastore.api.Table>empty();
            }
        });
    }

    private static String metadataLocation(org.apache.hadoop.hive.metastore.api.Table entry) {
        Map<String, String> parameters = Objects.requireNonNullElse(entry.getParameters(), Map.of());
        String type = parameters.getOrDefault("table_type", "");
        String location = parameters.get("metadata_location");
        if (type.equalsIgnoreCase("iceberg") && location != null) {
            return location;
        }
        String provider = parameters.get("spark.sql.sources.provider");
        String what;
        if (type.equalsIgnoreCase("iceberg")) {
            what = "an Iceberg table that another catalog keeps, as it has no metadata_location";
        } else if (String.valueOf(entry.getTableType()).endsWith("VIEW")) {
            what = "a view";
        } else if (Boolean.parseBoolean(parameters.get("transactional"))) {
            what = "a transactional Hive table";
        } else if (provider != null) {
            what = "a Spark table in the format " + provider;
        } else {
            what = "a Hive table"
                    + (entry.isSetSd() && entry.getSd().isSetInputFormat()
                            ? " in the format "
                                    + StringUtils.substringAfterLast(
                                            entry.getSd().getInputFormat(), '.')
                            : "");
        }
        throw NotIceberg.because("It is in the Hive Metastore, but as " + what + ". Only Iceberg tables can be read");
    }

    @Override
    public List<String> namespaces(Namespace parent) {
        if (!parent.isEmpty()) {
            return List.of();
        }
        return metastore.call(
                client -> catalog == null ? client.get_all_databases() : client.get_databases(inCatalog("")));
    }

    @Override
    public List<String> tableNames(Namespace namespace) {
        String database = namespace.toString();
        return metastore.call(client -> client.get_all_tables(catalog == null ? database : inCatalog(database)));
    }

    /** How Hive 3 names a catalog in the calls that have no field for one. */
    private String inCatalog(String database) {
        return "@" + catalog + "#" + database;
    }

    @Override
    public void close() {
        metastore.close();
    }
}
