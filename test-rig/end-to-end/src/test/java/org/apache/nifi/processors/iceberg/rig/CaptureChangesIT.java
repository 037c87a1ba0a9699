package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.fixtures.storage.PostgresServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.Programs;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.ImportedFlow;
import org.apache.nifi.processors.iceberg.rig.demo.MirrorTour;
import org.apache.nifi.processors.iceberg.rig.server.Artifacts;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.apache.nifi.processors.iceberg.rig.server.StandardProcessors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The flow of docs/change-data-capture.md, with NiFi's own PutDatabaseRecord and a real PostgreSQL. */
@ExtendWith(SharedNiFi.class)
class CaptureChangesIT {
    private static final Schema ORDERS = new Schema(
            Types.NestedField.required(1, "id", Types.IntegerType.get()),
            Types.NestedField.optional(2, "status", Types.StringType.get()),
            Types.NestedField.optional(3, "total", Types.DecimalType.of(20, 2)),
            Types.NestedField.optional(4, "placed", Types.TimestampType.withZone()),
            Types.NestedField.optional(5, "due", Types.DateType.get()));

    @Test
    void theDatabaseFollowsInsertsUpdatesAndDeletes(NiFiServer nifi, @TempDir Path folder) throws Exception {
        assumeTrue(Programs.POSTGRES.isExpected(), Programs.POSTGRES.notice());
        StandardProcessors.install(nifi, folder);
        Warehouse warehouse = new Warehouse(folder.resolve("warehouse"));
        Table table = warehouse.create("orders", ORDERS);
        TableWriter writer = new TableWriter(table);
        DataFile first = writer.append(order(writer, 1, "open"), order(writer, 2, "open"))
                .getFirst();
        String driver = Artifacts.jarOf(org.postgresql.Driver.class).toString();

        try (RestCatalogServer catalog = new RestCatalogServer(warehouse.catalog());
                PostgresServer postgres = new PostgresServer();
                Connection database = DriverManager.getConnection(postgres.url());
                ImportedFlow flow = new ImportedFlow(
                        nifi.canvas(),
                        Path.of("../../docs/flows/capture-changes.json"),
                        Map.of(
                                "catalog.uri",
                                catalog.uri(),
                                "namespace",
                                Warehouse.NAMESPACE,
                                "table",
                                "orders",
                                "database.url",
                                postgres.url() + "&stringtype=unspecified",
                                "database.driver.location",
                                driver))) {
            database.createStatement()
                    .execute(
                            "SET TimeZone = 'UTC'; CREATE TABLE orders (id INTEGER PRIMARY KEY, status TEXT, total NUMERIC(20, 2), placed TIMESTAMPTZ, due DATE)");
            flow.start();
            awaitRows(database, "1,open", "2,open");

            table.newOverwrite()
                    .deleteFile(first)
                    .addFile(writer.write(List.of(order(writer, 2, "paid"), order(writer, 3, "open")))
                            .getFirst())
                    .commit();
            awaitRows(database, "2,paid", "3,open");
        }
    }

    @Test
    void theDemosMirrorOfANamespaceEndsEqual(NiFiServer nifi, @TempDir Path folder) throws Exception {
        assumeTrue(Programs.POSTGRES.isExpected(), Programs.POSTGRES.notice());
        ByteArrayOutputStream printed = new ByteArrayOutputStream();

        MirrorTour.show(nifi, folder, new PrintStream(printed, true, StandardCharsets.UTF_8));

        assertThat(printed.toString(StandardCharsets.UTF_8)).contains("tables equal: 4 of 4");
    }

    private static Record order(TableWriter writer, int id, String status) {
        return writer.row(
                id,
                status,
                new BigDecimal("123456789012345678.91"),
                OffsetDateTime.parse("2026-03-01T10:00:00.123456Z"),
                LocalDate.parse("2026-03-08"));
    }

    /** Waits for the keys and statuses, and then requires every other value to be exact. */
    private static void awaitRows(Connection database, String... expected) {
        Await.until(
                "the rows " + List.of(expected),
                () -> column(database, "id || ',' || status").equals(List.of(expected)));
        assertThat(column(database, "CONCAT_WS(',', total, placed, due)"))
                .containsOnly("123456789012345678.91,2026-03-01 10:00:00.123456+00,2026-03-08");
    }

    private static List<String> column(Connection database, String expression) {
        try (Statement statement = database.createStatement();
                ResultSet rows = statement.executeQuery("SELECT " + expression + " FROM orders ORDER BY id")) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        }
    }
}
