package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.rig.bench.DuckDb;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;
import org.apache.nifi.processors.iceberg.rig.extension.SaveFlowFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Input that is far larger than usual, in the shared NiFi's small heap. It is read whole, or refused with its limit. */
@ExtendWith(SharedNiFi.class)
class LargeInputIT {
    private static final int CELL_BYTES = 20 << 20;
    private static final int CELLS = 12;
    private static final int COLUMNS = 5000;
    private static final int WIDE_ROWS = 3000;
    private static final int SNAPSHOTS = 100_000;
    private static final ObjectMapper JSON = new ObjectMapper();

    @TempDir
    private static Path folder;

    private static Warehouse warehouse;

    /** DuckDB writes these, as Iceberg's writer would need gigabytes. */
    @BeforeAll
    static void writeTables() throws IOException, SQLException {
        warehouse = new Warehouse(folder);
        try (DuckDb duckDb = new DuckDb()) {
            add(
                    duckDb,
                    "cells",
                    new Schema(optional(1, "id", Types.LongType.get()), optional(2, "cell", Types.StringType.get())),
                    CELLS,
                    "range AS id, repeat(md5(range::VARCHAR), " + CELL_BYTES / 32 + ") AS cell");
            add(
                    duckDb,
                    "wide",
                    new Schema(IntStream.range(0, COLUMNS)
                            .mapToObj(column -> optional(column + 1, "c" + column, Types.LongType.get()))
                            .toList()),
                    WIDE_ROWS,
                    IntStream.range(0, COLUMNS)
                            .mapToObj(column -> "range * 1000003 + %d AS c%1$d".formatted(column))
                            .collect(Collectors.joining(", ")));
        }
    }

    private static Types.NestedField optional(int id, String name, Type type) {
        return Types.NestedField.optional(id, name, type);
    }

    private static void add(DuckDb duckDb, String name, Schema schema, int rows, String columns) throws IOException {
        Path file = folder.resolve(name + ".parquet");
        duckDb.run("COPY (SELECT %s FROM range(%d)) TO '%s' (COMPRESSION zstd)".formatted(columns, rows, file));
        Table table = warehouse.create(name, schema, PartitionSpec.unpartitioned(), Map.of());
        table.updateProperties()
                .set(TableProperties.DEFAULT_NAME_MAPPING, NameMappingParser.toJson(MappingUtil.create(table.schema())))
                .commit();
        table.newFastAppend()
                .appendFile(DataFiles.builder(table.spec())
                        .withPath("file://" + file)
                        .withFileSizeInBytes(Files.size(file))
                        .withRecordCount(rows)
                        .build())
                .commit();
    }

    private static Reading counting(Group group, String table) {
        Processor get = Reading.processor(group, "GetIceberg", Reading.hadoopCatalog(group, warehouse), table);
        return new Reading(get, get.countingSink("success"), get.sink("failure"));
    }

    private static long bytes(List<Delivery> flowFiles) {
        return flowFiles.stream()
                .mapToLong(flowFile -> Long.parseLong(flowFile.attribute(SaveFlowFile.BYTES)))
                .sum();
    }

    @ParameterizedTest
    @ValueSource(strings = {"json-lines", "avro", "parquet"})
    void readsCellsOfTwentyMegabytesAndFiveThousandColumns(String format, Group group) {
        List<Delivery> cells =
                counting(group, "cells").with("output-format", format).runOnce();
        List<Delivery> wide =
                counting(group, "wide").with("output-format", format).runOnce();

        assertThat(Delivery.recordCount(cells)).isEqualTo(CELLS);
        assertThat(Delivery.recordCount(wide)).isEqualTo(WIDE_ROWS);
        if (!format.equals("parquet")) {
            assertThat(bytes(cells)).isGreaterThan((long) CELLS * CELL_BYTES);
            assertThat(bytes(wide)).isGreaterThan(4L * WIDE_ROWS * COLUMNS);
        }
    }

    @Test
    void queriesThem(Group group) {
        Service catalog = Reading.hadoopCatalog(group, warehouse);

        assertThat(Reading.rows(Reading.query(
                                group,
                                catalog,
                                "cells",
                                "SELECT id, CHAR_LENGTH(cell) AS size FROM cells WHERE cell LIKE 'c4ca4238%'")
                        .runOnce()))
                .map(JsonNode::toString)
                .containsExactly("{\"id\":1,\"size\":" + CELL_BYTES + "}");
        assertThat(Reading.rows(Reading.query(group, catalog, "wide", "SELECT * FROM wide ORDER BY c7 DESC LIMIT 1")
                        .runOnce()))
                .singleElement()
                .satisfies(
                        row -> assertThat(row.get("c4999").longValue()).isEqualTo((WIDE_ROWS - 1) * 1000003L + 4999));
    }

    /** The metadata of a table with one commit, and so many earlier ones. */
    private static Path withHistory(String name, int snapshots, boolean gzip) throws IOException {
        Table table = new NumberedTable(folder.resolve(name)).append(1, 5).table();
        ObjectNode metadata = (ObjectNode) JSON.readTree(TableMetadataParser.toJson(
                ((HasTableOperations) table).operations().current()));
        ObjectNode real = (ObjectNode) metadata.remove("snapshots").get(0);
        metadata.remove("snapshot-log");
        long time = real.get("timestamp-ms").longValue();
        Path file = folder.resolve(name + ".metadata.json");
        try (OutputStream stored = Files.newOutputStream(file);
                JsonGenerator out = JSON.createGenerator(gzip ? new GZIPOutputStream(stored) : stored)) {
            out.writeStartObject();
            for (Map.Entry<String, JsonNode> field : metadata.properties()) {
                out.writeObjectField(field.getKey(), field.getValue());
            }
            for (String list : List.of("snapshots", "snapshot-log")) {
                out.writeArrayFieldStart(list);
                for (int id = 1; id <= snapshots; id++) {
                    ObjectNode entry = list.equals("snapshots")
                            ? real.deepCopy().put("parent-snapshot-id", id - 1)
                            : JSON.createObjectNode();
                    entry.put(
                                    "snapshot-id",
                                    id < snapshots
                                            ? id
                                            : real.get("snapshot-id").longValue())
                            .put("timestamp-ms", time - snapshots + id);
                    if (entry.has("summary") && id < snapshots) {
                        entry.put(
                                "manifest-list",
                                real.get("manifest-list").asText() + UUID.nameUUIDFromBytes(new byte[] {(byte) id}));
                        ((ObjectNode) entry.get("summary")).put("flink.max-committed-checkpoint-id", "" + id);
                    }
                    out.writeTree(entry);
                }
                out.writeEndArray();
            }
            out.writeEndObject();
        }
        return file;
    }

    private static Service catalogOf(Group group, Path metadata) {
        return group.service("IcebergMetadataFileCatalogService", Map.of("metadata-location", metadata.toString()))
                .enable();
    }

    @Test
    void readsATableWithAHundredThousandSnapshots(Group group) throws IOException {
        Path metadata = withHistory("streaming", SNAPSHOTS, false);
        Service catalog = catalogOf(group, metadata);

        assertThat(Files.size(metadata)).isGreaterThan(70 << 20);
        assertThat(Delivery.recordCount(Reading.get(group, catalog, "t")
                        .with("read-mode", "changes")
                        .runOnce()))
                .isEqualTo(5);
        assertThat(Reading.query(
                                group,
                                catalog,
                                "t",
                                "SELECT COUNT(*) AS n FROM \"t$snapshots\" WHERE operation = 'append'")
                        .runOnce())
                .map(Delivery::text)
                .containsExactly("{\"n\":" + SNAPSHOTS + "}\n");
    }

    private static String refusal(Reading reading) {
        reading.processor().runOnce();
        Map<String, String> failure = reading.failures().drain().getFirst().attributes();
        return failure.getOrDefault("iceberg.read.error", failure.get("iceberg.query.error"));
    }

    @Test
    void refusesMetadataThatCanNeverFit(Group group) throws IOException {
        Service catalog = catalogOf(group, withHistory("endless", 4 * SNAPSHOTS, true));

        assertThat(refusal(Reading.get(group, catalog, "t"))).contains("the metadata of table db.t", "budget is 96 MB");
    }

    private static String inList(int items) {
        return IntStream.range(0, items)
                .mapToObj(item -> "" + item % 10)
                .collect(Collectors.joining(",", "SELECT id FROM cells WHERE id IN (", ")"));
    }

    @Test
    void runsALongInListAndRefusesSqlThatWouldTakeTheHeap(Group group) {
        String longest = IntStream.range(7, 50_000)
                .mapToObj(Integer::toString)
                .collect(Collectors.joining(",", "SELECT id FROM cells WHERE id IN (", ")"));
        Reading query = Reading.query(group, Reading.hadoopCatalog(group, warehouse), "cells", longest);
        assertThat(Delivery.recordCount(query.runOnce())).isEqualTo(CELLS - 7);

        String keys = IntStream.range(0, 26).mapToObj(column -> "c" + column).collect(Collectors.joining(", "));
        Map.of(
                        inList(240_000),
                        "50,000 numbers",
                        "SELECT COUNT(*) FROM wide GROUP BY CUBE (" + keys + ")",
                        "4,096 grouping sets",
                        "SELECT " + "9".repeat(400_000),
                        "400 digits")
                .forEach((sql, limit) -> {
                    query.withQuery(sql);
                    Await.until(
                            "the refusal of " + limit,
                            () -> query.processor()
                                    .validationErrors()
                                    .toString()
                                    .contains(limit));
                });
    }

    @ParameterizedTest
    @CsvSource({"parquet, 900", "avro, 300"})
    void refusesToWriteWhatIsNestedTooDeeply(String format, int levels, Group group) {
        Type type = Types.IntegerType.get();
        for (int level = 0; level < levels; level++) {
            type = format.equals("avro")
                    ? Types.StructType.of(optional(10 + level, "s", type))
                    : Types.ListType.ofOptional(10 + level, type);
        }
        warehouse.create(
                "deep_" + format, new Schema(optional(1, "id", Types.IntegerType.get()), optional(2, "deep", type)));
        Reading get = Reading.get(group, Reading.hadoopCatalog(group, warehouse), "deep_" + format)
                .with("output-format", format);

        assertThat(refusal(get)).contains("'deep' is nested more than 150 levels");
        assertThat(Reading.get(group, Reading.hadoopCatalog(group, warehouse), "deep_" + format)
                        .with("columns", "id")
                        .runOnce())
                .hasSize(1);
    }
}
