package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What must hold wherever the NAR is installed. These are the paths that load other libraries, and so the ones that a
 * jar missing from the NAR, or shadowed by a parent NAR, breaks.
 */
abstract class InstalledBundleContract {
    private static final int ROWS_IN_A_FILE = 200;
    private static final Map<FileFormat, List<String>> CODECS = Map.of(
            FileFormat.PARQUET, List.of("uncompressed", "snappy", "gzip", "zstd", "lz4_raw"),
            FileFormat.ORC, List.of("none", "zlib", "snappy", "lz4", "lzo", "zstd"),
            FileFormat.AVRO, List.of("uncompressed", "gzip", "snappy", "zstd"));

    private static NumberedTable mixed;

    @TempDir
    Path scratch;

    /** A group of this test's own. */
    abstract Group group();

    abstract Service hadoopCatalog(Warehouse warehouse);

    @BeforeAll
    static void writeFilesInEveryFormatAndCodec(@TempDir Path folder) {
        mixed = new NumberedTable(folder);
        CODECS.forEach((format, codecs) -> codecs.forEach(codec -> {
            String property = "write." + format.name().toLowerCase(Locale.ROOT) + ".compression-codec";
            mixed.table().updateProperties().set(property, codec).commit();
            mixed.table()
                    .newFastAppend()
                    .appendFile(mixed.write(format, ROWS_IN_A_FILE))
                    .commit();
        }));
    }

    static NumberedTable mixed() {
        return mixed;
    }

    @ParameterizedTest
    @CsvSource({
        "json-lines, , JSON",
        "csv, , CSV",
        "avro, , AVRO",
        "parquet, , PARQUET",
        "record-writer, JsonRecordSetWriter, JSON",
        "record-writer, CSVRecordSetWriter, CSV",
        "record-writer, AvroRecordSetWriter, AVRO"
    })
    void readsAndQueriesEveryFileFormatAndCodec(String format, String writer, OutputDecoder decoder)
            throws IOException, SQLException {
        Service catalog = hadoopCatalog(mixed.warehouse());
        Map<String, String> output = new HashMap<>(Map.of("output-format", format, "csv-neutralise-formulas", "false"));
        if (writer != null) {
            output.put(
                    "record-writer", group().service(writer, Map.of()).enable().id());
        }
        Reading get = Reading.get(group(), catalog, NumberedTable.NAME);
        Reading query = Reading.query(
                group(),
                catalog,
                NumberedTable.NAME,
                "SELECT id, name, amount FROM numbers WHERE id >= 100 AND UPPER(name) <> 'X' ORDER BY id");
        get.processor().set(output);
        query.processor().set(output);

        List<Delivery> table = get.runOnce();
        List<Delivery> result = query.runOnce();

        assertThat(table).hasSize(1);
        assertThat(result).hasSize(1);
        assertThat(table.getFirst().recordCount()).isEqualTo(mixed.rows());
        assertThat(decoder.lines(table.getFirst(), scratch)).containsExactlyInAnyOrderElementsOf(mixed.expected());
        assertThat(decoder.lines(result.getFirst(), scratch))
                .isEqualTo(mixed.expected().subList(100, (int) mixed.rows()));
    }

    @Test
    void joinsAggregatesAndRanks() {
        String sql = """
                SELECT MOD(a.id, 2) AS odd, COUNT(*) AS pairs, RANK() OVER (ORDER BY SUM(b.amount) DESC) AS place
                FROM numbers a JOIN numbers b ON b.id = a.id + 1
                WHERE a.id < 10 AND a.name LIKE '東京%'
                GROUP BY MOD(a.id, 2) ORDER BY odd""";

        List<Delivery> result = Reading.query(group(), hadoopCatalog(mixed.warehouse()), NumberedTable.NAME, sql)
                .runOnce();

        assertThat(Reading.rows(result))
                .map(JsonNode::toString)
                .containsExactly("{\"odd\":0,\"pairs\":5,\"place\":2}", "{\"odd\":1,\"pairs\":5,\"place\":1}");
    }

    /** Generated code must find Calcite and its libraries through the NAR's class loader. */
    @Test
    void fallsBackToCalcitesFunctions() {
        String sql = """
                SELECT SOUNDEX('Rupert') AS sound, URL_ENCODE(id || ' &') AS url, COSH(id) AS curve,
                       ARRAY_DISTINCT(ARRAY[id, 1, id]) AS ids
                FROM numbers WHERE id = 0""";

        List<Delivery> result = Reading.query(group(), hadoopCatalog(mixed.warehouse()), NumberedTable.NAME, sql)
                .runOnce();

        assertThat(Reading.rows(result))
                .map(JsonNode::toString)
                .containsExactly("{\"sound\":\"R163\",\"url\":\"0+%26\",\"curve\":1.0,\"ids\":[0,1]}");
    }

    /** The values are compared by the processors' own tests. These tables reach code that Iceberg's writers do not. */
    @Test
    void readsEveryRowOfTheCorpus() throws IOException {
        String corpus = System.getProperty("corpus.dir", "");
        Assumptions.assumeFalse(
                corpus.isBlank(), "Skipping the conformance corpus: the property corpus.dir names no folder");
        List<Path> cases;
        try (Stream<Path> files =
                Files.find(Path.of(corpus).toAbsolutePath(), 2, (file, unused) -> file.endsWith("case.json"))) {
            cases = files.sorted().toList();
        }
        assertThat(cases).isNotEmpty();
        Service catalog = group().service("IcebergMetadataFileCatalogService", Map.of());
        Reading get = Reading.get(group(), catalog, "any");
        for (Path file : cases) {
            JsonNode description = new ObjectMapper().readTree(file.toFile());
            catalog.disable()
                    .set(Map.of(
                            "metadata-location",
                                    file.resolveSibling(
                                                    description.get("metadata").asText())
                                            .toString(),
                            "original-prefix",
                                    description.get("location_prefix").asText(),
                            "current-prefix",
                                    file.resolveSibling(
                                                    description.get("table_dir").asText())
                                            .toString()))
                    .enable();

            assertThat(Reading.rows(get.runOnce()))
                    .as(file.toString())
                    .hasSize(description.get("rows").asInt());
        }
    }
}
