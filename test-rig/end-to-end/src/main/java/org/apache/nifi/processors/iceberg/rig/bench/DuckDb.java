package org.apache.nifi.processors.iceberg.rig.bench;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** DuckDB in this JVM, on all cores, with no extension but those that it is built with. */
public final class DuckDb implements AutoCloseable {
    private final Connection connection;

    public DuckDb() throws SQLException {
        Properties settings = new Properties();
        settings.putAll(Map.of("autoinstall_known_extensions", "false", "autoload_known_extensions", "false"));
        connection = DriverManager.getConnection("jdbc:duckdb:", settings);
    }

    static String quoted(Object text) {
        return "'" + text.toString().replace("'", "''") + "'";
    }

    static String list(List<Path> files) {
        return files.stream().map(DuckDb::quoted).collect(Collectors.joining(", ", "[", "]"));
    }

    /** The table's Parquet files as a source of rows, each with its position in its file if that is asked for. */
    public static String scan(Table table, boolean withPositions) {
        List<Path> files =
                BenchTables.dataFiles(table).stream().map(BenchTables::path).toList();
        return "read_parquet(" + list(files) + ", file_row_number = " + withPositions + ")";
    }

    public List<List<@Nullable String>> run(String sql) {
        try (Statement statement = connection.createStatement()) {
            List<List<@Nullable String>> rows = new ArrayList<>();
            if (statement.execute(sql)) {
                try (ResultSet result = statement.getResultSet()) {
                    while (result.next()) {
                        rows.add(row(result));
                    }
                }
            }
            return rows;
        } catch (SQLException failure) {
            throw new IllegalStateException("DuckDB cannot run " + sql, failure);
        }
    }

    private static List<@Nullable String> row(ResultSet result) throws SQLException {
        List<@Nullable String> row = new ArrayList<>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
            row.add(result.getString(column));
        }
        return row;
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
