package org.apache.nifi.processors.iceberg.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.catalog.IcebergCatalogFactory;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.testing.Corpus;
import org.apache.nifi.processors.iceberg.testing.CorpusCase;
import org.apache.nifi.processors.iceberg.testing.Services;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IcebergMetadataFileCatalogServiceTest {
    private static final TableIdentifier ANY = TableIdentifier.of("any", "name");

    private final Services services = new Services();

    @TempDir
    Path folder;

    @Test
    void readsAMovedTableWithItsPositionDeletes() throws IOException {
        Table table = new Warehouse(folder)
                .create("t", new Schema(Types.NestedField.required(1, "id", Types.LongType.get())));
        TableWriter writer = new TableWriter(table);
        DataFile file = writer.append(writer.row(1L), writer.row(2L)).getFirst();
        table.newRowDelta().addDeletes(writer.positionDeletes(file, 0)).commit();
        // The new name starts with the old one.
        Path moved = Files.move(folder.resolve("db/t"), folder.resolve("db/t copy%20"));

        try (OpenCatalog catalog =
                open(moved + "/metadata/v3.metadata.json", table.location() + "/", moved.toString())) {
            Table loaded = catalog.load(ANY);
            try (CloseableIterable<Record> rows = IcebergGenerics.read(loaded).build()) {
                assertThat(rows).extracting(row -> row.get(0)).containsExactly(2L);
            }
            InputFile input = loaded.io().newInputFile(file.location(), 7);
            assertThat(input.location()).isEqualTo(file.location());
            assertThat(input.getLength()).isEqualTo(file.fileSizeInBytes());
            assertThatThrownBy(() ->
                            loaded.io().newInputFile(file.location() + ".gone").getLength())
                    .hasMessageContaining(".gone");
        }
    }

    @Test
    void opensEveryCorpusTable() {
        for (CorpusCase example : Corpus.cases()) {
            try (OpenCatalog catalog =
                    open(example.metadataLocation(), example.originalPrefix(), example.currentPrefix())) {
                assertThat(dataFiles(catalog.load(ANY))).as("%s", example).isEqualTo(dataFiles(example.table()));
            }
        }
    }

    @Test
    void namesAFileThatIsMissingOrIsNotMetadataAndQuotesNoneOfIt() throws IOException {
        Path text = Files.writeString(folder.resolve("text"), "private words");
        Path json = Files.writeString(folder.resolve("json"), "{\"private\": 1}");
        for (Path file : List.of(text, json, folder.resolve("missing"))) {
            try (OpenCatalog catalog = open(file.toString(), "a", "b")) {
                assertThatThrownBy(() -> catalog.load(ANY))
                        .hasMessageContaining(file.toString())
                        .hasMessageNotContaining("private");
            }
        }
    }

    @Test
    void needsBothPrefixesOrNeither() {
        Map<String, String> half = Map.of("metadata-location", "/t/v1.metadata.json", "original-prefix", "s3://t");
        services.runner().assertNotValid(services.add(new IcebergMetadataFileCatalogService(), half));
    }

    private OpenCatalog open(String location, String original, String current) {
        Map<String, String> properties =
                Map.of("metadata-location", location, "original-prefix", original, "current-prefix", current);
        return IcebergCatalogFactory.open(
                services.enable(new IcebergMetadataFileCatalogService(), properties), Map.of());
    }

    private static Set<String> dataFiles(Table table) {
        Set<String> locations = new HashSet<>();
        table.newScan().planFiles().forEach(task -> locations.add(task.file().location()));
        return locations;
    }
}
