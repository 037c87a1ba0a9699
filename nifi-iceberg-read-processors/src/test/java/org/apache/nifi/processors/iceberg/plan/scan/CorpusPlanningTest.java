package org.apache.nifi.processors.iceberg.plan.scan;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.Corpus;
import org.apache.nifi.processors.iceberg.testing.CorpusCase;
import org.apache.nifi.processors.iceberg.testing.TestResources;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CorpusPlanningTest {
    static List<CorpusCase> cases() {
        return Corpus.cases();
    }

    @ParameterizedTest
    @MethodSource("cases")
    void plansTheFilesAndNoMoreDeletesThanIceberg(CorpusCase corpus) throws IOException {
        Table table = corpus.table();
        Map<String, List<String>> expected = new HashMap<>();
        try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
            tasks.forEach(task -> expected.put(task.file().location(), locations(task.deletes())));
        }

        List<FileSlice> files = Batches.drain(SnapshotPlanner.files(
                PinnedTable.current(table), Expressions.alwaysTrue(), Set.of(1), TestResources.of(1)));

        assertThat(files)
                .extracting(slice -> slice.file().location())
                .containsExactlyInAnyOrderElementsOf(expected.keySet());
        files.forEach(slice -> assertThat(locations(slice.deletes()))
                .isSubsetOf(expected.get(slice.file().location())));
    }

    private static List<String> locations(List<DeleteFile> deletes) {
        return deletes.stream().map(DeleteFile::location).toList();
    }
}
