package org.apache.nifi.processors.iceberg.testing;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The conformance corpus: tables that other engines wrote, in the folder that the property corpus.dir names. */
public final class Corpus {
    private Corpus() {}

    /** Skips the calling test if no folder is named, and fails it if the folder has no case. */
    public static List<CorpusCase> cases() {
        String folder = System.getProperty("corpus.dir", "");
        assumeFalse(folder.isBlank(), "Skipping the conformance corpus: the property corpus.dir names no folder");
        try (Stream<Path> entries = Files.list(Path.of(folder))) {
            List<CorpusCase> cases = entries.filter(entry -> Files.exists(entry.resolve("case.json")))
                    .sorted()
                    .map(CorpusCase::new)
                    .toList();
            if (cases.isEmpty()) {
                throw new AssertionError("No corpus case in " + folder);
            }
            return cases;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
