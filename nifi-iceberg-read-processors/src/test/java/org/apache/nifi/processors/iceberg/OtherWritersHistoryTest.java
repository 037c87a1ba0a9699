package org.apache.nifi.processors.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.testing.Flow;
import org.apache.nifi.processors.iceberg.testing.MetadataEdits;
import org.apache.nifi.processors.iceberg.testing.People;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Histories as writers other than Iceberg's Java library leave them. */
class OtherWritersHistoryTest {
    @TempDir
    private Path folder;

    private Warehouse warehouse;
    private People people;
    private Flow get;

    @BeforeEach
    void createTable() {
        warehouse = new Warehouse(folder);
        people = new People(warehouse);
        get = Flow.of(GetIceberg.class, warehouse).set("read-mode", "new-rows");
    }

    private List<Integer> poll() {
        return Flow.ids(get.run().output());
    }

    private long timeOf(long snapshotId) {
        return people.table().snapshot(snapshotId).timestampMillis();
    }

    private void assertGap() {
        assertThat(get.run().failure().get("iceberg.read.error")).contains("On History Gap");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "2", "3"})
    void anErasedParentIsNoGapForAReaderThatWasUpToDate(String version) {
        Table table =
                warehouse.create("v", People.SCHEMA, PartitionSpec.unpartitioned(), Map.of("format-version", version));
        TableWriter writer = new TableWriter(table);
        writer.append(writer.row(1, "a"));
        long first = table.currentSnapshot().snapshotId();
        get.set("table-name", "v");
        assertThat(poll()).containsExactly(1);

        writer.append(writer.row(2, "b"));
        MetadataEdits.expireAndEraseParents(table, first);

        assertThat(poll()).containsExactly(2);
        assertThat(poll()).isEmpty();
    }

    @Test
    void aCursorWithoutASequenceNumberIsPlacedByTheManifests() throws IOException {
        long first = people.append(1);
        poll();
        Map<String, String> released = new HashMap<>(get.state());
        assertThat(released.keySet().removeAll(Set.of("snapshot.sequence.number", "snapshot.totals")))
                .isTrue();
        get.runner().getStateManager().setState(released, Scope.CLUSTER);
        people.append(2);
        MetadataEdits.expireAndEraseParents(people.table(), first);

        assertThat(poll()).containsExactly(2);
    }

    @Test
    void aCommitThatLeftNoManifestIsPlacedByTheTotals() {
        long first = people.append(1);
        long empty = people.commit(people.table().newFastAppend());
        poll();
        people.append(2);
        MetadataEdits.expireAndEraseParents(people.table(), first, empty);

        assertThat(poll()).containsExactly(2);
    }

    @Test
    void aLostCommitIsFoundInTheFilesThatPyIcebergsExpiryLeaves() {
        long first = people.appendRange(0, 1000);
        poll();
        long lost = people.append(1000);
        people.append(1001);
        MetadataEdits.expireAndEraseParents(people.table(), first, lost);

        assertThat(poll()).containsExactlyInAnyOrder(1000, 1001);
    }

    private void deleteManifestList(long snapshotId) {
        people.table().io().deleteFile(people.table().snapshot(snapshotId).manifestListLocation());
    }

    @Test
    void aLostCommitIsAGapAndSkipGivesOnlyWhatFollows() {
        long first = people.appendRange(0, 1000);
        poll();
        long lost = people.append(1000);
        people.append(1001);
        deleteManifestList(first);
        MetadataEdits.expireAndEraseParents(people.table(), first, lost);

        assertGap();
        get.set("on-history-gap", "skip");
        assertThat(poll()).containsExactly(1001);
    }

    @Test
    void aRolledBackCursorIsNoParentThoughItsNumberFits() {
        long first = people.append(1);
        long undone = people.append(2);
        poll();
        people.rollBackTo(first);
        people.append(3);
        deleteManifestList(undone);
        MetadataEdits.expireAndEraseParents(people.table(), first, undone);

        assertGap();
    }

    @Test
    void aReaderOfTheEmptyTableHasMissedWhatExpired() {
        assertThat(poll()).isEmpty();
        long first = people.append(1);
        people.append(2);
        MetadataEdits.expireAndEraseParents(people.table(), first);

        assertGap();
    }

    @Test
    void aStartTimeIsPlacedByTheMetadataOfThatTime() {
        long first = people.append(1);
        long second = people.append(2);
        people.append(3);
        long afterFirst = timeOf(first);
        long afterSecond = timeOf(second);
        MetadataEdits.expireAndEraseParents(people.table(), first, second);

        get.set("start-from", "time").set("start-time", afterFirst);
        assertGap();
        get.set("start-time", afterSecond);
        assertThat(poll()).containsExactly(3);
    }

    @Test
    void aSnapshotThatLeftTheMiddleOfTheLogIsNotReplacedByAnOlderOne() {
        long first = people.append(1);
        long second = people.append(2);
        people.append(3);
        get.set("read-mode", "snapshot").set("as-of-time", timeOf(second));
        MetadataEdits.expireAndEraseParents(people.table(), second);

        assertThat(get.run().failure().get("iceberg.read.error")).contains("has expired");
        get.set("as-of-time", timeOf(first));
        assertThat(poll()).containsExactly(1);
    }

    @Test
    void aMetadataFileThatIsDatedAfterItsSnapshotStillPlacesIt() {
        people.append(1);
        long second = people.append(2);
        long third = people.append(3);
        people.append(4);
        get.set("read-mode", "snapshot").set("as-of-time", timeOf(second));
        long written = timeOf(second) + 1;
        MetadataEdits.expireAndEraseParents(people.table(), third);
        MetadataEdits.edit(
                people.table(),
                metadata -> ((ObjectNode) metadata.get("metadata-log").get(2)).put("timestamp-ms", written));

        assertThat(poll()).containsExactlyInAnyOrder(1, 2);
    }

    @ParameterizedTest
    @ValueSource(longs = {-1, 0, 4711})
    void aPlaceholderParentIsTheEmptyTable(long placeholder) {
        assertThat(poll()).isEmpty();
        long first = people.append(1);
        people.append(2);
        MetadataEdits.edit(
                people.table(),
                metadata -> MetadataEdits.snapshot(metadata, first).put("parent-snapshot-id", placeholder));

        assertThat(poll()).containsExactly(1, 2);
        get = Flow.of(GetIceberg.class, warehouse)
                .set("read-mode", "new-rows")
                .set("start-from", "time")
                .set("start-time", "2020-01-01");
        assertThat(poll()).containsExactly(1, 2);
    }

    @Test
    void aWriterThatRecordsNoParentsIsFollowedByItsLog() {
        people.append(1);
        poll();
        people.append(2);
        people.rewrite(2, 3);
        MetadataEdits.edit(
                people.table(),
                metadata -> metadata.get("snapshots")
                        .forEach(snapshot -> ((ObjectNode) snapshot).remove("parent-snapshot-id")));

        assertThat(poll()).containsExactly(2, 3);
    }

    @Test
    void aStartTimeBeforeARollbackUndoesWhatWasCurrentThen() {
        long first = people.append(1);
        long undone = people.append(2);
        people.commit(people.table().newFastAppend());
        people.rollBackTo(first);
        people.append(3);
        get.set("start-from", "time").set("start-time", timeOf(undone));
        assertThat(poll()).containsExactly(3);

        get = Flow.of(GetIceberg.class, warehouse)
                .set("read-mode", "changes")
                .set("start-from", "time")
                .set("start-time", timeOf(undone));
        assertThat(Flow.rows(get.run().output()))
                .map(row -> row.get("_change_type").asText() + row.get("id"))
                .containsExactly("DELETE2", "INSERT3");
    }

    @Test
    void theOrderOfTheLogOutranksAClockThatRanBackwards() {
        people.append(1);
        people.append(2);
        people.append(3);
        List<String> times = List.of("01:00", "03:00", "02:00");
        MetadataEdits.edit(
                people.table(),
                metadata -> IntStream.range(0, 3)
                        .forEach(entry -> ((ObjectNode)
                                        metadata.get("snapshot-log").get(entry))
                                .put(
                                        "timestamp-ms",
                                        Instant.parse("2026-03-01T" + times.get(entry) + ":00Z")
                                                .toEpochMilli())));
        get.set("read-mode", "snapshot");

        get.set("as-of-time", "2026-03-01 01:30");
        assertThat(poll()).containsExactly(1);
        get.set("as-of-time", "2026-03-01 03:30");
        assertThat(poll()).containsExactlyInAnyOrder(1, 2, 3);
    }

    @Test
    void metadataThatOnlyWritersNeedMayBeOdd() {
        people.append(1);
        MetadataEdits.edit(people.table(), metadata -> {
            metadata.putNull("statistics").put("last-sequence-number", 0).remove("last-partition-id");
            metadata.withObjectProperty("properties").put("count", 3);
            metadata.withObjectProperty("refs")
                    .putObject("gone")
                    .put("snapshot-id", 5)
                    .put("type", "tag");
            metadata.putArray("sort-orders")
                    .addObject()
                    .put("order-id", 1)
                    .putArray("fields")
                    .addObject()
                    .putArray("source-ids")
                    .add(1)
                    .add(2);
            ((ObjectNode) metadata.get("snapshots").get(0))
                    .putNull("parent-snapshot-id")
                    .withObjectProperty("summary")
                    .put("total-records", 1);
        });

        assertThat(poll()).containsExactly(1);
    }
}
