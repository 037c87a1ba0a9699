package org.apache.nifi.processors.iceberg.catalog.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogClient;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogContext;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSource;

/** @param secrets what the driver's errors must not show */
public record JdbcSource(String catalogName, Database database, List<String> secrets) implements CatalogSource {
    @FunctionalInterface
    public interface Database {
        Connection connect() throws SQLException;
    }

    @Override
    public CatalogClient connect(CatalogContext context) {
        return new JdbcCatalog(this, context.storage(), context.retries());
    }

    @Override
    public String toString() {
        return "JdbcSource[" + catalogName + "]";
    }
}
