package org.apache.nifi.processors.iceberg.change;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.plan.scan.StepColumns;
import org.apache.nifi.processors.iceberg.split.RowKind;
import org.apache.nifi.processors.iceberg.split.Step;
import org.apache.nifi.processors.iceberg.split.UpdateStyle;
import org.apache.nifi.processors.iceberg.testing.RandomHistory;
import org.apache.nifi.processors.iceberg.testing.RandomHistory.Action;
import org.apache.nifi.processors.iceberg.testing.Steps;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The property {@code histories} sets the number of histories, and {@code histories.from} the first seed. */
class RandomChangesTest {
    private static final int ACTIONS = 20;
    /** Room for two or three rows, so that nearly every comparison spills. */
    private static final long TINY_BYTES = 400;

    @TempDir
    Path folder;

    static LongStream seeds() {
        long first = Long.getLong("histories.from", 0);
        return LongStream.range(first, first + Integer.getInteger("histories", 6));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void changesAreTheDifferenceOfTwoSnapshots(long seed) {
        RandomHistory history = new RandomHistory(new Warehouse(folder), "t", seed);
        Table table = history.table();
        Random random = new Random(seed * 31 + 17);
        history.apply(Action.APPEND);
        for (int action = 0; action < ACTIONS; action++) {
            long before = table.currentSnapshot().snapshotId();
            history.advance();
            Snapshot commit = table.currentSnapshot();
            if (commit.snapshotId() == before
                    || (commit.parentId() != null && table.snapshot(commit.parentId()) == null)) {
                continue;
            }
            Step forward = Steps.of(table, commit);
            Step undo = new Step(forward.toSnapshotId(), forward.fromSnapshotId(), forward.schemaId());
            check(history, table, forward, random);
            // A rollback comes here as the commit that it went back to.
            switch (random.nextInt(3)) {
                case 0 -> check(history, table, undo, random);
                case 1 -> check(history, withoutParent(table, commit), forward, random);
                default -> checkUpdates(history, forward, random);
            }
        }
        assertThat(ChangeRows.read(table, Steps.spec(Steps.whole(table), RowKind.INSERTED)))
                .containsExactlyInAnyOrderElementsOf(history.rows());
    }

    /** The table after its parent has expired, before any file is cleaned up. */
    private static Table withoutParent(Table table, Snapshot commit) {
        TableMetadata metadata = ((HasTableOperations) table).operations().current();
        return new BaseTable(
                new StaticTableOperations(
                        metadata.removeSnapshotsIf(
                                snapshot -> Objects.equals(snapshot.snapshotId(), commit.parentId())),
                        table.io(),
                        table.locationProvider()),
                table.name());
    }

    private static void check(RandomHistory history, Table table, Step step, Random random) {
        Types.StructType type = StepColumns.schema(table, step).asStruct();
        long limit = random.nextInt(3) == 0 ? random.nextInt(24) : Long.MAX_VALUE;
        RowFilter filter = limit == Long.MAX_VALUE ? null : ChangeRows.idBelow(table, limit);
        List<List<Object>> before = history.rows(step.fromSnapshotId(), type).stream()
                .filter(row -> (Long) row.getFirst() < limit)
                .toList();
        List<List<Object>> after = history.rows(step.toSnapshotId(), type).stream()
                .filter(row -> (Long) row.getFirst() < limit)
                .toList();
        long budget = random.nextBoolean() ? TINY_BYTES : ChangeRows.AMPLE_BYTES;

        if (random.nextInt(4) == 0) {
            assertThat(ChangeRows.read(table, Steps.spec(step, RowKind.INSERTED), type, filter, budget))
                    .as("%s", history)
                    .containsExactlyInAnyOrderElementsOf(ChangeRows.minus(after, before));
        } else {
            ChangeRows.assertDifference(
                    ChangeRows.read(table, Steps.spec(step, RowKind.CHANGES), type, filter, budget),
                    before,
                    after,
                    history);
        }
    }

    private static void checkUpdates(RandomHistory history, Step step, Random random) {
        Types.StructType type = StepColumns.schema(history.table(), step).asStruct();
        List<List<Object>> deletes =
                ChangeRows.minus(history.rows(step.fromSnapshotId(), type), history.rows(step.toSnapshotId(), type));
        List<List<Object>> inserts =
                ChangeRows.minus(history.rows(step.toSnapshotId(), type), history.rows(step.fromSnapshotId(), type));
        Predicate<List<Object>> updated = row -> Stream.of(deletes, inserts)
                .allMatch(side -> side.stream()
                                .filter(other -> other.getFirst().equals(row.getFirst()))
                                .count()
                        == 1);

        List<List<Object>> changes = ChangeRows.read(
                history.table(),
                Steps.spec(step, RowKind.CHANGES, UpdateStyle.BEFORE_AND_AFTER, "id"),
                type,
                null,
                random.nextBoolean() ? TINY_BYTES : ChangeRows.AMPLE_BYTES);

        assertThat(ChangeRows.only("DELETE", changes))
                .containsExactlyInAnyOrderElementsOf(
                        deletes.stream().filter(updated.negate()).toList());
        assertThat(ChangeRows.only("INSERT", changes))
                .containsExactlyInAnyOrderElementsOf(
                        inserts.stream().filter(updated.negate()).toList());
        assertThat(ChangeRows.only("UPDATE_BEFORE", changes))
                .containsExactlyInAnyOrderElementsOf(
                        deletes.stream().filter(updated).toList());
        assertThat(ChangeRows.only("UPDATE_AFTER", changes))
                .containsExactlyInAnyOrderElementsOf(
                        inserts.stream().filter(updated).toList());
        for (int row = 0; row < changes.size(); row++) {
            if (changes.get(row).contains("UPDATE_BEFORE")) {
                assertThat(changes.get(row + 1))
                        .startsWith(changes.get(row).getFirst())
                        .contains("UPDATE_AFTER");
            }
        }
    }
}
