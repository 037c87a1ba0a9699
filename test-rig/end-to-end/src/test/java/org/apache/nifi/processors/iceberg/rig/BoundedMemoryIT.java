package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.nifi.processors.iceberg.fixtures.SpillingQueries;
import org.apache.nifi.processors.iceberg.fixtures.TpchTables;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.rig.bench.DuckDb;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;
import org.apache.nifi.processors.iceberg.rig.extension.SaveFlowFile;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The shared NiFi has a heap of 256 MB. The property rig.lineitem.scale = 5 makes lineitem 30 million rows. */
@ExtendWith(SharedNiFi.class)
class BoundedMemoryIT {
    private static final double SCALE = Double.parseDouble(System.getProperty("rig.lineitem.scale", "0.5"));
    private static final int SMALL_FILES = 10_000;

    private static Warehouse warehouse;
    private static Table lineitem;
    private static long rows;

    @BeforeAll
    static void writeLineitem() {
        TpchTables tables =
                new TpchTables(Path.of(System.getProperty("rig.tpch.dir", "target"), "tpch-" + SCALE), SCALE);
        warehouse = tables.warehouse();
        lineitem = tables.table("lineitem");
        rows = Long.parseLong(lineitem.currentSnapshot().summary().get(SnapshotSummary.TOTAL_RECORDS_PROP));
    }

    @ParameterizedTest
    @CsvSource({"json-lines", "parquet"})
    void exportsLineitem(String format, Group group) {
        Reading get = counting(group).with("output-format", format);

        List<Delivery> output = get.runOnce();

        assertThat(Delivery.recordCount(output)).isEqualTo(rows);
        if (format.equals("json-lines")) {
            assertThat(output)
                    .allSatisfy(flowFile -> assertThat(flowFile.attribute(SaveFlowFile.LINES))
                            .isEqualTo(flowFile.attribute("record.count")));
        }
    }

    @Test
    void stopEndsAnExportInTheMiddleOfAFlowFile(Group group) {
        Service writer = group.service("CSVRecordSetWriter", Map.of()).enable();
        Reading get = counting(group);
        get.processor()
                .set(Map.of(
                        "output-format",
                        "record-writer",
                        "record-writer",
                        writer.id(),
                        "max-rows-per-flowfile",
                        Long.toString(rows)));
        get.processor().start();
        get.await("the read to run", () -> get.processor().activeThreads() > 0);
        Await.pause(Duration.ofSeconds(1));

        get.processor().stopWithin(Duration.ofSeconds(10));

        assertThat(Delivery.recordCount(get.output().drain())).isLessThan(rows);
        assertThat(get.failures().drain()).isEmpty();
    }

    @Test
    void findsTheTenDearestItems(Group group) throws IOException {
        String sql = "SELECT * FROM lineitem ORDER BY l_extendedprice DESC LIMIT 10";

        List<Delivery> result = Reading.query(group, Reading.hadoopCatalog(group, warehouse), "lineitem", sql)
                .runOnce();

        assertThat(Reading.rows(result))
                .map(row -> row.get("l_extendedprice").decimalValue().setScale(2))
                .isEqualTo(highestPrices(10));
    }

    static List<Map.Entry<String, String>> spillingQueries() {
        return SpillingQueries.ALL;
    }

    @ParameterizedTest
    @MethodSource("spillingQueries")
    void aQueryThatHoldsEveryRowGivesDuckDbsRows(Map.Entry<String, String> sql, Group group, NiFiServer nifi)
            throws SQLException {
        Reading query = Reading.query(group, Reading.hadoopCatalog(group, warehouse), "lineitem", sql.getValue())
                .with("query-memory-limit", "50%");

        List<List<String>> result = Reading.rows(query.runOnce()).stream()
                .map(row -> row.valueStream().map(JsonNode::asText).toList())
                .toList();

        try (DuckDb duckDb = new DuckDb()) {
            duckDb.run("CREATE VIEW lineitem AS FROM " + DuckDb.scan(lineitem, false));
            assertThat(result).isNotEmpty().isEqualTo(duckDb.run(sql.getValue()));
        }
        if (sql.getKey().equals("ORDER BY")) {
            assertThat(query.processor().counters().get("Bytes spilled")).isGreaterThan(rows);
            assertThat(nifi.log()).contains("Spilling a sort to");
        }
    }

    /** Copies of one file, which are far quicker to make than files of their own. */
    @Test
    void readsTenThousandSmallFiles(Group group, @TempDir Path folder) throws IOException {
        NumberedTable table = new NumberedTable(folder);
        DataFile original = table.write(FileFormat.PARQUET, 3);
        AppendFiles append = table.table().newFastAppend();
        for (int number = 0; number < SMALL_FILES; number++) {
            Path copy = Files.copy(Path.of(URI.create(original.location())), folder.resolve(number + ".parquet"));
            append.appendFile(DataFiles.builder(table.table().spec())
                    .copy(original)
                    .withPath("file://" + copy)
                    .build());
        }
        append.commit();

        List<Delivery> output = Reading.get(group, Reading.hadoopCatalog(group, table.warehouse()), NumberedTable.NAME)
                .with("columns", "_file, id")
                .runOnce();

        assertThat(Delivery.recordCount(output)).isEqualTo(3L * SMALL_FILES);
        assertThat(Set.copyOf(Reading.rows(output)).size()).isEqualTo(3 * SMALL_FILES);
    }

    private static Reading counting(Group group) {
        Processor get = Reading.processor(group, "GetIceberg", Reading.hadoopCatalog(group, warehouse), "lineitem");
        return new Reading(get, get.countingSink("success"), get.sink("failure"));
    }

    private static List<BigDecimal> highestPrices(int count) throws IOException {
        PriorityQueue<BigDecimal> highest = new PriorityQueue<>();
        try (CloseableIterable<Record> items =
                IcebergGenerics.read(lineitem).select("l_extendedprice").build()) {
            for (Record item : items) {
                highest.add(item.get(0, BigDecimal.class));
                if (highest.size() > count) {
                    highest.remove();
                }
            }
        }
        return highest.stream().sorted(Comparator.reverseOrder()).toList();
    }
}
