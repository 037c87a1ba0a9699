package org.apache.nifi.processors.iceberg.rig.demo;

import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.fixtures.storage.PostgresServer;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.ImportedFlow;
import org.apache.nifi.processors.iceberg.rig.server.Artifacts;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.apache.nifi.processors.iceberg.rig.server.StandardProcessors;

/** Follows a namespace into PostgreSQL with the flow of docs/mirror.md, while a writer works on its tables. */
public final class MirrorTour {
    private static final Schema SCHEMA = new Schema(
            List.of(
                    Types.NestedField.required(1, "id", Types.IntegerType.get()),
                    Types.NestedField.optional(2, "status", Types.StringType.get())),
            Set.of(1));
    private static final int ROWS_PER_APPEND = 50;

    private final Warehouse warehouse;
    private final Connection database;
    private final PrintStream out;
    private final Map<String, Table> tables = new LinkedHashMap<>();
    private int nextId;

    private MirrorTour(Warehouse warehouse, Connection database, PrintStream out) {
        this.warehouse = warehouse;
        this.database = database;
        this.out = out;
    }

    /** Returns whether every table came out equal. */
    public static boolean show(NiFiServer nifi, Path folder, PrintStream out) throws IOException, SQLException {
        StandardProcessors.install(nifi, folder);
        Warehouse warehouse = new Warehouse(folder.resolve("mirrored"));
        try (RestCatalogServer catalog = new RestCatalogServer(warehouse.catalog());
                PostgresServer postgres = new PostgresServer();
                Connection database = DriverManager.getConnection(postgres.url());
                ImportedFlow flow = new ImportedFlow(
                        nifi.canvas(),
                        Artifacts.flow("mirror-a-namespace"),
                        Map.of(
                                "catalog.uri",
                                catalog.uri(),
                                "namespace",
                                Warehouse.NAMESPACE,
                                "database.url",
                                postgres.url() + "&stringtype=unspecified",
                                "database.driver.location",
                                Artifacts.jarOf(org.postgresql.Driver.class).toString()))) {
            MirrorTour tour = new MirrorTour(warehouse, database, out);
            List.of("orders", "customers", "parcels").forEach(tour::create);
            flow.processor("GetIceberg").runEvery("1 sec");
            flow.start();
            tour.write();
            return tour.compare();
        }
    }

    private void write() {
        step("appends", this::append);
        step("updates", table -> upsert(table, "changed"));
        step(
                "deletes",
                table -> table.newRowDelta()
                        .addDeletes(deletes(table, ids(table).subList(10, 20)))
                        .commit());
        step("compacts", MirrorTour::compact);
        // Expiry deletes the files of the commits that a reader has not reached.
        awaitEqual();
        step(
                "expires snapshots",
                table -> table.expireSnapshots()
                        .expireOlderThan(System.currentTimeMillis())
                        .commit());
        out.println("The writer adds the column orders.note, and creates the table refunds");
        execute("ALTER TABLE orders ADD COLUMN note TEXT");
        Objects.requireNonNull(tables.get("orders"))
                .updateSchema()
                .addColumn("note", Types.StringType.get())
                .commit();
        create("refunds");
        step("updates again", table -> upsert(table, "noted"));
        step("appends again", this::append);
    }

    private void step(String what, Consumer<Table> commit) {
        out.println("The writer " + what);
        tables.values().forEach(commit);
        Await.pause(Duration.ofMillis(500));
    }

    private void create(String name) {
        execute("CREATE TABLE " + name + " (id INTEGER PRIMARY KEY, status TEXT)");
        Table table = warehouse.create(name, SCHEMA);
        tables.put(name, table);
        append(table);
    }

    private static Record row(Table table, int id, String text) {
        Record row = GenericRecord.create(table.schema());
        row.set(0, id);
        IntStream.range(1, row.size()).forEach(column -> row.set(column, text));
        return row;
    }

    private void append(Table table) {
        new TableWriter(table)
                .append(Stream.generate(() -> row(table, nextId++, "new"))
                        .limit(ROWS_PER_APPEND)
                        .toList());
    }

    private static void upsert(Table table, String text) {
        List<Integer> ids = ids(table).subList(0, 15);
        RowDelta merge = table.newRowDelta().addDeletes(deletes(table, ids));
        new TableWriter(table)
                .write(ids.stream().map(id -> row(table, id, text)).toList())
                .forEach(merge::addRows);
        merge.commit();
    }

    private static DeleteFile deletes(Table table, List<Integer> ids) {
        Schema key = table.schema().select("id");
        return new TableWriter(table)
                .equalityDeletes(
                        key,
                        null,
                        ids.stream()
                                .map(id -> TableWriter.record(key.asStruct(), id))
                                .toList());
    }

    private static void compact(Table table) {
        RewriteFiles rewrite =
                table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
        table.newScan().planFiles().forEach(task -> rewrite.deleteFile(task.file()));
        new TableWriter(table).write(rows(table)).forEach(rewrite::addFile);
        rewrite.commit();
    }

    private static List<Record> rows(Table table) {
        try (CloseableIterable<Record> rows = IcebergGenerics.read(table).build()) {
            return StreamSupport.stream(rows.spliterator(), false).toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static List<Integer> ids(Table table) {
        return rows(table).stream()
                .map(row -> row.get(0, Integer.class))
                .sorted()
                .toList();
    }

    private boolean isEqual(String name, Table table) {
        int width = table.schema().columns().size();
        List<String> mirrored = new ArrayList<>();
        try (Statement statement = database.createStatement();
                ResultSet rows = statement.executeQuery("SELECT * FROM " + name + " ORDER BY id")) {
            while (rows.next()) {
                List<String> values = new ArrayList<>();
                for (int column = 1; column <= width; column++) {
                    values.add(String.valueOf(rows.getObject(column)));
                }
                mirrored.add(values.toString());
            }
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        }
        return mirrored.equals(rows(table).stream()
                .sorted(Comparator.comparing(row -> row.get(0, Integer.class)))
                .map(row -> IntStream.range(0, width)
                        .mapToObj(column -> String.valueOf(row.get(column)))
                        .toList()
                        .toString())
                .toList());
    }

    private long equalTables() {
        return tables.entrySet().stream()
                .filter(table -> isEqual(table.getKey(), table.getValue()))
                .count();
    }

    private void awaitEqual() {
        Await.until("the mirror to catch up", () -> equalTables() == tables.size());
    }

    private boolean compare() {
        try {
            awaitEqual();
        } catch (IllegalStateException behind) {
            out.println(behind.getMessage());
        }
        long equal = equalTables();
        out.printf("tables equal: %d of %d%n", equal, tables.size());
        return equal == tables.size();
    }

    private void execute(String sql) {
        try (Statement statement = database.createStatement()) {
            statement.execute(sql);
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        }
    }
}
