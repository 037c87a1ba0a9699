package org.apache.nifi.processors.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.testing.Flow;
import org.apache.nifi.processors.iceberg.testing.MetadataEdits;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Manifests with the faults that writers are known to have. No fault may cost a row. */
class OtherWritersManifestsTest {
    private static final Instant NOON = Instant.parse("2026-01-01T12:00:00.000500Z");
    private static final Schema SCHEMA = new Schema(
            Types.NestedField.required(1, "id", Types.IntegerType.get()),
            Types.NestedField.optional(2, "p", Types.StringType.get()),
            Types.NestedField.optional(3, "at", Types.TimestampType.withZone()));

    private Warehouse warehouse;

    @BeforeEach
    void createWarehouse(@TempDir Path folder) {
        warehouse = new Warehouse(folder);
    }

    private List<String> query(String sql) {
        return Flow.rows(Flow.of(QueryIceberg.class, warehouse)
                        .set("success", sql)
                        .run()
                        .output())
                .stream()
                .map(row -> row.elements().next().asText())
                .toList();
    }

    private static DataFile write(Table table, int id, String text) {
        TableWriter writer = new TableWriter(table);
        return writer.write(List.of(writer.row(id, text, NOON.atOffset(ZoneOffset.UTC))))
                .getFirst();
    }

    private void appendWithBounds(String text, int fieldId, Object lower, Object upper) {
        Table table = warehouse.create("t", SCHEMA);
        Type type = SCHEMA.findType(fieldId);
        Metrics metrics = new Metrics(
                1L,
                null,
                null,
                null,
                null,
                Map.of(fieldId, Conversions.toByteBuffer(type, lower)),
                Map.of(fieldId, Conversions.toByteBuffer(type, upper)));
        table.newFastAppend()
                .appendFile(DataFiles.builder(table.spec())
                        .copy(write(table, 5, text))
                        .withMetrics(metrics)
                        .build())
                .commit();
    }

    @ParameterizedTest
    @ValueSource(longs = {1_767_268_800_000L, 1_767_268_800_000_000L, 1_767_268_800_000_500_000L})
    void boundsOfTimesMayBeInAnotherUnitOrCutToTheMillisecond(long bound) {
        appendWithBounds("a", 3, bound, bound);

        assertThat(query("SELECT id FROM t WHERE \"at\" = TIMESTAMP '2026-01-01 12:00:00.0005'"))
                .containsExactly("5");
        assertThat(query("SELECT COUNT(*) FROM t WHERE \"at\" <= TIMESTAMP '2026-01-01 12:00:00'"))
                .containsExactly("0");
        assertThat(query("SELECT MAX(\"at\") FROM t")).containsExactly("2026-01-01T12:00:00.000500+00:00");
    }

    @Test
    void anUpperBoundMayBeCutWithoutBeingRaised() {
        appendWithBounds("0123456789abcdefghij", 2, "0123456789abcdef", "0123456789abcdef");

        assertThat(query("SELECT id FROM t WHERE p = '0123456789abcdefghij'")).containsExactly("5");
    }

    @Test
    void theFileWithTheWidestBoundsNeedNotHoldTheExtremes() {
        appendWithBounds("a", 1, 0, 100);
        Table table = warehouse.catalog().loadTable(TableIdentifier.of("db", "t"));
        table.newFastAppend().appendFile(write(table, 7, "b")).commit();

        assertThat(query("SELECT MAX(id) FROM t")).containsExactly("7");
        assertThat(query("SELECT MIN(id) FROM t")).containsExactly("5");
    }

    @Test
    void countsThatContradictEachOtherProveNothing() {
        Table table = warehouse.create("t", SCHEMA);
        DataFile file = write(table, 5, "a");
        table.newFastAppend()
                .appendFile(DataFiles.builder(table.spec())
                        .copy(file)
                        .withMetrics(new Metrics(
                                1L, null, Map.of(2, 1L), Map.of(2, 1L), null, file.lowerBounds(), file.upperBounds()))
                        .build())
                .commit();

        assertThat(query("SELECT id FROM t WHERE p = 'a'")).containsExactly("5");
        assertThat(query("SELECT COUNT(p) FROM t")).containsExactly("1");
    }

    @Test
    void rowCountsThatNothingContradictsNeverGiveAWrongFragmentCount() {
        Table table = warehouse.create("t", SCHEMA);
        for (int id = 0; id < 2; id++) {
            table.newFastAppend()
                    .appendFile(DataFiles.builder(table.spec())
                            .copy(write(table, id, "a"))
                            .withRecordCount(2)
                            .build())
                    .commit();
        }
        Flow get = Flow.of(GetIceberg.class, warehouse);

        assertThat(Flow.ids(get.run().output())).containsExactlyInAnyOrder(0, 1);
        assertThat(get.set("max-rows-per-flowfile", 1).run().failure().get("iceberg.read.error"))
                .contains("do not hold the 4 rows");
    }

    /** Writes a manifest again, with the text of its Avro schema changed. */
    private static void rewriteSchema(ManifestFile manifest, UnaryOperator<String> change) throws IOException {
        File file = MetadataEdits.pathOf(manifest.path()).toFile();
        List<Object> entries = new ArrayList<>();
        org.apache.avro.Schema schema;
        try (DataFileReader<Object> reader = new DataFileReader<>(file, new GenericDatumReader<>())) {
            schema = new org.apache.avro.Schema.Parser()
                    .parse(change.apply(reader.getSchema().toString()));
            reader.forEach(entries::add);
        }
        try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))
                .setCodec(CodecFactory.deflateCodec(9))
                .create(schema, file)) {
            for (Object entry : entries) {
                writer.append(entry);
            }
        }
    }

    private Table partitioned(UnaryOperator<String> change) throws IOException {
        Table table = warehouse.create(
                "t", SCHEMA, PartitionSpec.builderFor(SCHEMA).identity("p").build(), Map.of());
        table.newFastAppend()
                .appendFile(write(table, 1, "a"))
                .appendFile(write(table, 2, "b"))
                .commit();
        rewriteSchema(table.currentSnapshot().dataManifests(table.io()).getFirst(), change);
        return table;
    }

    @Test
    void aPartitionFieldWithAnotherIdIsFoundByItsName() throws IOException {
        partitioned(schema -> schema.replace("\"field-id\":1000", "\"field-id\":1001"));

        assertThat(query("SELECT id FROM t WHERE p = 'b'")).containsExactly("2");
        assertThat(query("SELECT f.\"partition\".p FROM \"t$files\" f")).containsExactlyInAnyOrder("a", "b");
    }

    @Test
    void aPartitionValueThatCannotBeFoundIsNotNull() throws IOException {
        Table table = partitioned(schema ->
                schema.replace("\"field-id\":1000", "\"field-id\":1001").replace("\"name\":\"p\"", "\"name\":\"q\""));

        assertThat(query("SELECT id FROM t WHERE p = 'b'")).containsExactly("2");
        assertThat(query("SELECT COUNT(*) FROM t WHERE p IS NULL")).containsExactly("0");

        Schema key = table.schema().select("id");
        table.newRowDelta()
                .addDeletes(new TableWriter(table)
                        .equalityDeletes(
                                key, write(table, 1, "a").partition(), List.of(TableWriter.record(key.asStruct(), 1))))
                .commit();
        assertThat(Flow.of(GetIceberg.class, warehouse).run().failure().get("iceberg.read.error"))
                .contains("a manifest lacks the fields of partition spec 0");
    }
}
