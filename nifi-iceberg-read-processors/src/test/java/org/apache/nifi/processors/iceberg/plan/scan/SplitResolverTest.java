package org.apache.nifi.processors.iceberg.plan.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.split.ChangeSplit;
import org.apache.nifi.processors.iceberg.split.FileChange;
import org.apache.nifi.processors.iceberg.split.FileReference;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.split.Phase;
import org.apache.nifi.processors.iceberg.split.ReadSpec;
import org.apache.nifi.processors.iceberg.split.RowKind;
import org.apache.nifi.processors.iceberg.split.RowSplit;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.split.SplitDocument;
import org.apache.nifi.processors.iceberg.split.Step;
import org.apache.nifi.processors.iceberg.testing.RandomHistory;
import org.apache.nifi.processors.iceberg.testing.RandomHistory.Action;
import org.apache.nifi.processors.iceberg.testing.Steps;
import org.apache.nifi.processors.iceberg.testing.TestResources;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SplitResolverTest {
    private static final Schema SCHEMA = new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));

    @TempDir
    Path folder;

    private final SplitResolver resolver = new SplitResolver(MemoryBudget.shared());

    static LongStream seeds() {
        return LongStream.range(0, Integer.getInteger("histories", 3));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void findsWhatWasPlanned(long seed) {
        RandomHistory history = new RandomHistory(new Warehouse(folder), "t", 1000 + seed);
        Table table = history.table();
        history.apply(Action.APPEND);
        for (int step = 0; step < 15; step++) {
            history.advance(Action.EXPIRE, Action.ROLL_BACK);
            for (Step planned : List.of(Steps.latest(table), Steps.whole(table))) {
                ReadSpec spec = Steps.spec(planned, RowKind.CHANGES);
                for (Split split : Steps.splits(table, spec)) {
                    assertThat(describe(Steps.stored(table, spec, split, resolver)))
                            .as("%s", history)
                            .isEqualTo(describe(split));
                }
            }
        }
    }

    private static List<String> describe(Split split) {
        List<FileChange> files = split instanceof ChangeSplit changes
                ? changes.files()
                : split.slices().stream()
                        .map(slice -> new FileChange(null, slice))
                        .toList();
        return files.stream()
                .map(file -> split.phase() + describe(file.before()) + describe(file.after()))
                .toList();
    }

    private static String describe(FileSlice slice) {
        return slice == null
                ? " none"
                : " " + slice.file().location() + slice.start() + "+" + slice.length()
                        + slice.deletes().stream().map(DeleteFile::location).toList();
    }

    private Table tableWithTwoAppends(String name) {
        Table table = new Warehouse(folder).create(name, SCHEMA);
        TableWriter writer = new TableWriter(table, FileFormat.AVRO);
        writer.append(writer.row(1L));
        writer.append(writer.row(2L));
        return table;
    }

    private static SplitDocument documentOf(Table table, Step step) {
        ReadSpec spec = Steps.spec(step, RowKind.INSERTED);
        return Steps.document(table, spec, Steps.splits(table, spec).getFirst());
    }

    private static SplitDocument with(SplitDocument document, Phase changes, FileReference file) {
        return new SplitDocument(
                document.table(), document.tableUuid(), document.spec(), document.key(), changes, List.of(file));
    }

    private void assertRefused(Table table, SplitDocument document, String reason) {
        assertThatThrownBy(() -> resolver.resolve(table, document, TestResources.of(1)))
                .isInstanceOf(IcebergReadException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void refusesFilesThatTheStepDoesNotList() {
        Table table = tableWithTwoAppends("t");
        Table other = tableWithTwoAppends("other");
        SplitDocument document = documentOf(table, Steps.latest(table));
        FileReference own = document.files().getFirst();
        FileReference older = documentOf(table, Steps.whole(table)).files().getLast();
        FileReference foreign = documentOf(other, Steps.latest(other)).files().getFirst();

        for (FileReference file : List.of(
                foreign,
                older,
                new FileReference(foreign.path(), own.entry(), null),
                new FileReference(own.path(), foreign.entry(), null),
                new FileReference(
                        own.path(), new FileReference.Entry(own.entry().manifest(), 1), null),
                new FileReference(own.path(), null, null))) {
            assertRefused(table, with(document, null, file), "names file " + file.path());
        }
        assertRefused(table, with(document, Phase.INSERTS, older), "names file " + older.path());
        assertRefused(table, with(document, Phase.DELETES, own), "deletes in a read of inserted rows");
        assertRefused(
                table,
                with(document, null, new FileReference(own.path(), own.entry(), new FileReference.Range(4, 10))),
                "its key is not that of the files");
        assertRefused(other, document, "created again");
    }

    @Test
    void anEmptySplitNeedsNoSnapshot() {
        Table table = new Warehouse(folder).create("t", SCHEMA);
        Split empty = new RowSplit(List.of());

        assertThat(Steps.stored(table, Steps.spec(new Step(null, null, 0), RowKind.INSERTED), empty, resolver))
                .isEqualTo(empty);
    }

    @Test
    void refusesASnapshotThatHasExpiredEvenIfItIsCached() {
        Table table = tableWithTwoAppends("t");
        Step step = Steps.whole(table);
        SplitDocument document = documentOf(table, step);
        resolver.resolve(table, document, TestResources.of(1));
        table.newFastAppend().commit();
        table.expireSnapshots().expireSnapshotId(step.toSnapshotId()).commit();

        assertRefused(table, document, "snapshot " + step.toSnapshotId());
    }
}
