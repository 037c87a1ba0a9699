package org.apache.nifi.processors.iceberg.read;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TimeZone;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;
import org.apache.iceberg.variants.VariantValue;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.VariantValues;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.testing.Corpus;
import org.apache.nifi.processors.iceberg.testing.CorpusCase;
import org.apache.nifi.processors.iceberg.testing.CorpusValues;
import org.apache.nifi.processors.iceberg.testing.Reads;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class CorpusReadTest {
    private static final ObjectMapper JSON =
            new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
    private final TimeZone original = TimeZone.getDefault();

    @AfterEach
    void restoreZone() {
        TimeZone.setDefault(original);
    }

    @TestFactory
    Stream<DynamicTest> everySnapshotGivesItsRows() {
        return Stream.of("UTC", "America/New_York")
                .flatMap(zone -> Corpus.cases().stream()
                        .map(corpus -> DynamicTest.dynamicTest(corpus + " in " + zone, () -> {
                            TimeZone.setDefault(TimeZone.getTimeZone(zone));
                            check(corpus);
                        })));
    }

    private static void check(CorpusCase corpus) throws IOException {
        Table table = corpus.table();
        checkRows(corpus, table, table.newScan(), table.schema(), "expected.jsonl");
        for (JsonNode snapshot : corpus.description().path("snapshots")) {
            long id = snapshot.get("snapshot_id").asLong();
            checkRows(
                    corpus,
                    table,
                    table.newScan().useSnapshot(id),
                    SnapshotUtil.schemaFor(table, id),
                    snapshot.get("expected").asText());
        }
        if (corpus.description().hasNonNull("lineage")) {
            checkLineage(corpus, table);
        }
    }

    private static void checkRows(CorpusCase corpus, Table table, TableScan scan, Schema schema, String file)
            throws IOException {
        List<List<Object>> actual = Reads.rows(table, Reads.slices(scan), schema.asStruct(), null);
        List<List<Object>> expected = corpus.expected(file, schema.asStruct());
        for (int column = 0; column < schema.columns().size(); column++) {
            if (schema.columns().get(column).type().isVariantType()) {
                for (List<Object> row : actual) {
                    row.set(column, row.get(column) == null ? null : comparable(variantOf(row.get(column))));
                }
                for (List<Object> row : expected) {
                    row.set(
                            column,
                            row.get(column) == null ? null : comparable(JSON.readTree((String) row.get(column))));
                }
            }
        }
        assertThat(actual).as(file).containsExactlyInAnyOrderElementsOf(expected);
    }

    private static VariantValue variantOf(Object bytes) {
        return VariantValues.read((BytesVector) Vector.constant(Types.VariantType.get(), bytes, 1), 0)
                .value();
    }

    private static Object comparable(VariantValue value) {
        return switch (value.type()) {
            case OBJECT -> {
                Map<String, Object> fields = new HashMap<>();
                value.asObject()
                        .fieldNames()
                        .forEach(name ->
                                fields.put(name, comparable(value.asObject().get(name))));
                yield fields;
            }
            case ARRAY ->
                IntStream.range(0, value.asArray().numElements())
                        .mapToObj(index -> comparable(value.asArray().get(index)))
                        .toList();
            case NULL -> Optional.empty();
            default ->
                value.asPrimitive().get() instanceof Number number
                        ? comparable(number)
                        : value.asPrimitive().get();
        };
    }

    private static Object comparable(JsonNode json) {
        return switch (json.getNodeType()) {
            case OBJECT ->
                json.propertyStream()
                        .collect(Collectors.toMap(Map.Entry::getKey, field -> comparable(field.getValue())));
            case ARRAY -> json.valueStream().map(CorpusReadTest::comparable).toList();
            case NULL -> Optional.empty();
            case NUMBER -> comparable(json.numberValue());
            case BOOLEAN -> json.booleanValue();
            default -> json.asText();
        };
    }

    private static Object comparable(Number number) {
        return new BigDecimal(number.toString()).stripTrailingZeros();
    }

    private static void checkLineage(CorpusCase corpus, Table table) throws IOException {
        Types.StructType columns = Types.StructType.of(
                table.schema().findField("id"), MetadataColumns.ROW_ID, MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER);
        Map<Long, List<List<Object>>> expected = new HashMap<>();
        for (String line : Files.readAllLines(
                corpus.folder().resolve(corpus.description().get("lineage").asText()))) {
            ObjectNode row = (ObjectNode) JSON.readTree(line);
            expected.computeIfAbsent(row.remove("snapshot_id").asLong(), id -> new ArrayList<>())
                    .add(CorpusValues.row(columns, row));
        }
        assertThat(expected).isNotEmpty();
        expected.forEach((snapshot, rows) -> assertThat(
                        Reads.rows(table, Reads.slices(table.newScan().useSnapshot(snapshot)), columns, null))
                .as("lineage of " + snapshot)
                .containsExactlyInAnyOrderElementsOf(rows));
    }
}
