package org.apache.nifi.processors.iceberg.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types;

/** One table of the corpus, with the rows that it must give. */
public final class CorpusCase {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path folder;
    private final JsonNode description;

    CorpusCase(Path folder) {
        this.folder = folder.toAbsolutePath().normalize();
        try {
            description = JSON.readTree(folder.resolve("case.json").toFile());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** The contents of case.json. */
    public JsonNode description() {
        return description;
    }

    public Path folder() {
        return folder;
    }

    public String metadataLocation() {
        return folder.resolve(description.get("metadata").asText()).toString();
    }

    public String originalPrefix() {
        return description.get("location_prefix").asText();
    }

    public String currentPrefix() {
        return folder.resolve(description.get("table_dir").asText()).toString();
    }

    public Table table() {
        FileIO io = new CorpusFileIO(originalPrefix(), currentPrefix());
        return new BaseTable(new StaticTableOperations(metadataLocation(), io), toString());
    }

    /** The rows of a file such as expected.jsonl, in the form that {@code Vector#get} gives. */
    public List<List<Object>> expected(String fileName, Types.StructType type) {
        try {
            List<List<Object>> rows = new ArrayList<>();
            for (String line : Files.readAllLines(folder.resolve(fileName))) {
                rows.add(CorpusValues.row(type, JSON.readTree(line)));
            }
            return rows;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public String toString() {
        return folder.getFileName().toString();
    }
}
