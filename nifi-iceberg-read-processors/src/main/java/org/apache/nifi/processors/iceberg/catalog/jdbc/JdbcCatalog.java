package org.apache.nifi.processors.iceberg.catalog.jdbc;

import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.nifi.processor.exception.ProcessException;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogClient;
import org.apache.nifi.processors.iceberg.catalog.source.MetadataFiles;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure.Reaction;
import org.apache.nifi.processors.iceberg.remote.Retries;
import org.apache.nifi.processors.iceberg.storage.Storage;
import org.jspecify.annotations.Nullable;

/**
 * A JDBC catalog, through SELECT alone. Iceberg's own class reads every table's metadata itself, with its strict parser,
 * with retries that cannot be stopped, and through one FileIO, which could not keep a remote table from local files.
 */
final class JdbcCatalog implements CatalogClient {
    private static final int QUERY_SECONDS = 60;
    /** Lost connections, deadlocks, exhausted resources and shutdowns. */
    private static final Pattern PASSING_STATE = Pattern.compile("(08|40|53|57).*");

    private final JdbcSource source;
    private final Storage storage;
    private final Retries retries;

    @FunctionalInterface
    private interface RowMapper {
        @Nullable
        String apply(ResultSet row) throws SQLException;
    }

    JdbcCatalog(JdbcSource source, Storage storage, Retries retries) {
        this.source = source;
        this.storage = storage;
        this.retries = retries;
        source.secrets().forEach(retries.secrets()::addConfigured);
    }

    @Override
    public Optional<Table> find(TableIdentifier name) {
        List<String> locations = locations(name, true);
        if (locations.isEmpty()) {
            probe();
        }
        return locations.stream().findFirst().map(location -> MetadataFiles.open(name, location, storage));
    }

    @Override
    public Optional<ViewMetadata> findView(TableIdentifier name) {
        return locations(name, false).stream().findFirst().map(location -> MetadataFiles.view(location, storage));
    }

    private List<String> locations(TableIdentifier name, boolean ofTable) {
        return select(
                "SELECT * FROM iceberg_tables WHERE catalog_name = ? AND table_namespace = ? AND table_name = ?",
                row -> isTable(row) == ofTable ? row.getString("metadata_location") : null,
                source.catalogName(),
                name.namespace().toString(),
                name.name());
    }

    @Override
    public List<String> namespaces(Namespace parent) {
        String prefix = parent.isEmpty() ? "" : parent + ".";
        return select(
                        "SELECT DISTINCT table_namespace FROM iceberg_tables WHERE catalog_name = ?",
                        row -> row.getString(1),
                        source.catalogName())
                .stream()
                .filter(namespace -> namespace.startsWith(prefix))
                .map(namespace -> namespace.substring(prefix.length()).replaceFirst("(?s)\\..*", ""))
                .toList();
    }

    @Override
    public List<String> tableNames(Namespace namespace) {
        return names(namespace, true);
    }

    @Override
    public List<String> viewNames(Namespace namespace) {
        return names(namespace, false);
    }

    private List<String> names(Namespace namespace, boolean ofTables) {
        return select(
                "SELECT * FROM iceberg_tables WHERE catalog_name = ? AND table_namespace = ?",
                row -> isTable(row) == ofTables ? row.getString("table_name") : null,
                source.catalogName(),
                namespace.toString());
    }

    @Override
    public void probe() {
        List<String> catalogs = select("SELECT DISTINCT catalog_name FROM iceberg_tables", row -> row.getString(1));
        if (!catalogs.isEmpty() && !catalogs.contains(source.catalogName())) {
            throw IcebergReadException.configuration("The database has no table under the Catalog Name '%s'. It has %s"
                    .formatted(source.catalogName(), String.join(", ", new TreeSet<>(catalogs))));
        }
    }

    /** Only the newer layout of the table has the column that marks views. */
    private static boolean isTable(ResultSet row) throws SQLException {
        for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
            if ("iceberg_type".equalsIgnoreCase(row.getMetaData().getColumnLabel(column))) {
                return !"VIEW".equals(row.getString(column));
            }
        }
        return true;
    }

    private List<String> select(String sql, RowMapper mapper, String... parameters) {
        return retries.call("The catalog's database", source::database, database -> {
            try (Connection connection = database.connect();
                    PreparedStatement statement = connection.prepareStatement(sql)) {
                statement.setQueryTimeout(QUERY_SECONDS);
                for (int index = 0; index < parameters.length; index++) {
                    statement.setString(index + 1, parameters[index]);
                }
                List<String> values = new ArrayList<>();
                try (ResultSet rows = statement.executeQuery()) {
                    while (rows.next()) {
                        Optional.ofNullable(mapper.apply(rows)).ifPresent(values::add);
                    }
                }
                return values;
            } catch (SQLException | ProcessException failure) {
                throw new RemoteFailure(
                        mayPass(failure) ? Reaction.RETRY : Reaction.GIVE_UP,
                        String.valueOf(Failures.explain(failure).getMessage()));
            }
        });
    }

    private static boolean mayPass(Exception failure) {
        for (Throwable link = failure; link != null; link = link.getCause()) {
            boolean passing =
                    switch (link) {
                        case SQLTransientException sql -> true;
                        case SQLRecoverableException sql -> true;
                        case SQLException sql ->
                            PASSING_STATE
                                            .matcher(String.valueOf(sql.getSQLState()))
                                            .matches()
                                    || String.valueOf(sql.getMessage()).startsWith("[SQLITE_BUSY");
                        // A pool with no free connection throws the second.
                        default -> link instanceof IOException || link instanceof NoSuchElementException;
                    };
            if (passing) {
                return true;
            }
        }
        return false;
    }
}
