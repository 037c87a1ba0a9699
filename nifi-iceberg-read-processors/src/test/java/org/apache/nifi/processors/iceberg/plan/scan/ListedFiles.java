package org.apache.nifi.processors.iceberg.plan.scan;

import java.util.Collection;
import java.util.List;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.Steps;
import org.apache.nifi.processors.iceberg.testing.TestResources;

/** Files that exist only in manifests, which is all that planning reads. */
final class ListedFiles {
    private ListedFiles() {}

    static DataFiles.Builder file(Table table, String name) {
        return DataFiles.builder(table.spec())
                .withPath("/data/" + name + ".parquet")
                .withFileSizeInBytes(1000)
                .withRecordCount(10);
    }

    static void append(Table table, List<DataFile> files) {
        AppendFiles append = table.newFastAppend();
        files.forEach(append::appendFile);
        append.commit();
    }

    static List<FileSlice> planned(PinnedTable table, Expression pruning) {
        try (ScanPlan plan = SnapshotPlanner.plan(table, pruning, Steps.SPLIT_BYTES, TestResources.of(1))) {
            return Batches.drain(plan.splits()).stream()
                    .flatMap(split -> split.slices().stream())
                    .toList();
        }
    }

    static List<String> locations(List<FileSlice> slices) {
        return slices.stream().map(slice -> slice.file().location()).toList();
    }

    /** The table as it is now, noting each manifest that is opened through it. */
    static Table watched(Table table, Collection<String> manifests) {
        FileIO io = new FileIO() {
            @Override
            public InputFile newInputFile(String path) {
                if (path.matches(".*-m\\d+\\.avro")) {
                    manifests.add(path);
                }
                return table.io().newInputFile(path);
            }

            @Override
            public OutputFile newOutputFile(String path) {
                throw new UnsupportedOperationException();
            }

            @Override
            public void deleteFile(String path) {
                throw new UnsupportedOperationException();
            }
        };
        return new BaseTable(
                new StaticTableOperations(
                        ((HasTableOperations) table).operations().current(), io, table.locationProvider()),
                table.name());
    }
}
