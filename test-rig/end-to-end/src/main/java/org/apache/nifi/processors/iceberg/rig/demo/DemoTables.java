package org.apache.nifi.processors.iceberg.rig.demo;

import java.time.Month;
import java.time.YearMonth;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;

/** The tables of the namespace {@value #NAMESPACE}, with the same rows each time. */
public final class DemoTables {
    static final String NAMESPACE = "demo";

    private static final int FLIGHTS_A_MONTH = 10_000;
    private static final List<String> CARRIERS = List.of("AA", "DL", "UA");
    private static final List<String> AIRPORTS = List.of("ATL", "BOS", "DEN", "DFW", "JFK", "LAX", "ORD", "SFO");

    private final Catalog catalog;

    private DemoTables(Catalog catalog) {
        this.catalog = catalog;
    }

    public static DemoTables seed(Catalog catalog) {
        Namespace namespace = Namespace.of(NAMESPACE);
        if (catalog instanceof SupportsNamespaces namespaces && !namespaces.namespaceExists(namespace)) {
            namespaces.createNamespace(namespace);
        }
        DemoTables tables = new DemoTables(catalog);
        tables.seedAirlines();
        tables.seedFlights();
        tables.seedGates();
        return tables;
    }

    /** One merge-on-read commit, as a MERGE makes it: AA 100 moves to another gate, and UA 400 gets its first. */
    void reassignGates() {
        Table gates = catalog.loadTable(identifier("gates"));
        TableWriter writer = new TableWriter(gates);
        Schema key = gates.schema().select("flight");
        RowDelta merge = gates.newRowDelta()
                .addDeletes(writer.equalityDeletes(key, null, List.of(TableWriter.record(key.asStruct(), "AA 100"))));
        writer.write(List.of(writer.row("AA 100", "B7"), writer.row("UA 400", "C3")))
                .forEach(merge::addRows);
        merge.commit();
    }

    private void seedAirlines() {
        Schema schema = new Schema(
                Types.NestedField.required(1, "carrier_code", Types.StringType.get()),
                Types.NestedField.required(2, "name", Types.StringType.get()));
        TableWriter writer = new TableWriter(catalog.createTable(identifier("airlines"), schema));
        writer.append(
                writer.row("AA", "American Airlines"),
                writer.row("DL", "Delta Air Lines"),
                writer.row("UA", "United Airlines"));
    }

    private void seedGates() {
        Schema schema = new Schema(
                Types.NestedField.required(1, "flight", Types.StringType.get()),
                Types.NestedField.required(2, "gate", Types.StringType.get()));
        TableWriter writer = new TableWriter(catalog.createTable(identifier("gates"), schema));
        writer.append(writer.row("AA 100", "A1"), writer.row("DL 200", "A2"), writer.row("UA 300", "A3"));
    }

    private void seedFlights() {
        Schema schema = new Schema(
                Types.NestedField.required(1, "flight_month", Types.StringType.get()),
                Types.NestedField.required(2, "flight_date", Types.DateType.get()),
                Types.NestedField.required(3, "carrier_code", Types.StringType.get()),
                Types.NestedField.required(4, "flight_number", Types.IntegerType.get()),
                Types.NestedField.required(5, "origin", Types.StringType.get()),
                Types.NestedField.required(6, "destination", Types.StringType.get()),
                Types.NestedField.optional(7, "dep_delay", Types.IntegerType.get(), "Minutes; NULL if cancelled"));
        PartitionSpec byMonth =
                PartitionSpec.builderFor(schema).identity("flight_month").build();
        TableWriter writer = new TableWriter(catalog.createTable(identifier("flights"), schema, byMonth));
        Random random = new Random(2026);
        for (Month name : Month.values()) {
            YearMonth month = YearMonth.of(2026, name);
            writer.append(Stream.generate(() -> flight(writer, month, random))
                    .limit(FLIGHTS_A_MONTH)
                    .toList());
        }
    }

    private static Record flight(TableWriter writer, YearMonth month, Random random) {
        int origin = random.nextInt(AIRPORTS.size());
        int destination = (origin + random.nextInt(1, AIRPORTS.size())) % AIRPORTS.size();
        boolean cancelled = random.nextInt(100) == 0;
        return writer.row(
                month.toString(),
                month.atDay(1 + random.nextInt(month.lengthOfMonth())),
                CARRIERS.get(random.nextInt(CARRIERS.size())),
                random.nextInt(1, 3000),
                AIRPORTS.get(origin),
                AIRPORTS.get(destination),
                cancelled ? null : (int) (random.nextExponential() * 20) - 10);
    }

    private static TableIdentifier identifier(String name) {
        return TableIdentifier.of(NAMESPACE, name);
    }
}
