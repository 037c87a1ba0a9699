package org.apache.nifi.processors.iceberg.catalog;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.processors.iceberg.catalog.remote.Network;
import org.jspecify.annotations.Nullable;

/** Where a catalog is and how to sign in to it. None of this is a catalog property, so no override can reach it. */
public sealed interface CatalogSource {
    record Rest(String uri, @Nullable String warehouse, RestAuthentication authentication, Network network)
            implements CatalogSource {}

    record Hadoop(String warehouse) implements CatalogSource {}

    /** @param secrets what the driver's errors must not show */
    record Jdbc(String catalogName, Database database, List<String> secrets) implements CatalogSource {
        @Override
        public String toString() {
            return "Jdbc[" + catalogName + "]";
        }
    }

    record Glue(@Nullable String catalogId, @Nullable String endpoint, Network network) implements CatalogSource {}

    /** Both prefixes are empty for a table that has not moved. */
    record MetadataFile(String location, String originalPrefix, String currentPrefix) implements CatalogSource {}

    /** @param service has a method {@code getCatalog()} that returns a Catalog of another NAR's Iceberg */
    record Bridge(ControllerService service) implements CatalogSource {}

    @FunctionalInterface
    interface Database {
        Connection connect() throws SQLException;
    }
}
