package org.apache.nifi.processors.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.testing.Flow;
import org.apache.nifi.processors.iceberg.testing.People;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FollowTest {
    private Warehouse warehouse;
    private People people;
    private Flow get;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        warehouse = new Warehouse(folder);
        people = new People(warehouse);
        get = Flow.of(GetIceberg.class, warehouse).set("read-mode", "new-rows");
    }

    private List<Integer> poll() {
        return Flow.ids(get.run().output());
    }

    private List<String> pollChanges() {
        return Flow.rows(get.run().output()).stream()
                .map(row ->
                        row.get("_change_type").asText() + " " + row.get("name").asText())
                .toList();
    }

    private List<String> attribute(String name) {
        return Flow.attribute(get.output(), name);
    }

    private void assertGapKeepsTheCursor(String cause) {
        Map<String, String> cursor = get.state();
        assertThat(get.run().failure().get("iceberg.read.error")).contains(cause, "On History Gap");
        assertThat(get.to("success")).isEmpty();
        assertThat(withoutLag(get.state())).isEqualTo(withoutLag(cursor));
    }

    private static Map<String, String> withoutLag(Map<String, String> state) {
        return PropertyUtil.filterProperties(state, key -> !key.startsWith("lag."));
    }

    @ParameterizedTest
    @ValueSource(strings = {"snapshot-on-change", "new-rows", "changes"})
    void anIdlePollReadsNoManifestEmitsNothingAndYields(String mode) throws IOException {
        assertThat(get.set("read-mode", mode).run().output()).isEmpty();
        assertThat(get.runner().isYieldCalled()).isTrue();
        people.append(1);
        assertThat(poll()).containsExactly(1);

        people.table().io().deleteFile(people.table().currentSnapshot().manifestListLocation());
        Optional<String> version =
                get.runner().getStateManager().getState(Scope.CLUSTER).getStateVersion();

        assertThat(get.run().output()).isEmpty();
        assertThat(get.runner().getStateManager().getState(Scope.CLUSTER).getStateVersion())
                .isEqualTo(version);
    }

    @Test
    void theRowsOfAnUpsertAreNewAndCarriedRowsAreNot() {
        people.append(1);
        assertThat(poll()).containsExactly(1);
        people.upsert(2);
        people.append(3);
        people.rewrite(3, 4);
        people.compact(1, 3, 4);

        assertThat(poll()).containsExactly(2, 3, 4);
        assertThat(attribute("iceberg.snapshots.behind")).containsExactly("3", "2", "1");
    }

    @Test
    void changesComeInCommitOrderWithDeletesFirst() {
        people.append(1, 2);
        get.set("read-mode", "changes");
        assertThat(pollChanges()).containsExactly("INSERT n1", "INSERT n2");
        long upsert = people.upsert(2);
        people.rewrite(1, 3);

        assertThat(pollChanges()).containsExactly("DELETE n2", "INSERT new2", "INSERT n3");
        JsonNode first = Flow.rows(get.output()).getFirst();
        assertThat(first.get("_commit_snapshot_id").longValue()).isEqualTo(upsert);
        assertThat(OffsetDateTime.parse(first.get("_commit_timestamp").asText())
                        .toInstant()
                        .toEpochMilli())
                .isEqualTo(people.timeOf(upsert));
    }

    @ParameterizedTest
    @CsvSource({
        "update, '', UPDATE new2;INSERT new5",
        "before-after, ID, UPDATE_BEFORE n2;UPDATE_AFTER new2;INSERT new5"
    })
    void pairsADeleteAndAnInsertOfOneKey(String style, String keys, String expected) {
        people.append(1, 2);
        get.set("read-mode", "changes")
                .set("updates", style)
                .set("key-columns", keys)
                .set("start-from", "latest")
                .run();
        people.upsert(2, 5);

        assertThat(pollChanges()).containsExactlyInAnyOrder(expected.split(";"));
    }

    @Test
    void snapshotOnChangeIgnoresCommitsThatChangeNoData() {
        people.append(1);
        people.append(2);
        get.set("read-mode", "snapshot-on-change");
        assertThat(poll()).containsExactlyInAnyOrder(1, 2);

        long compacted = people.compact(1, 2);
        people.commit(people.table().newFastAppend());
        people.table().updateProperties().set("owner", "someone").commit();
        assertThat(get.run().output()).isEmpty();

        people.append(3);
        assertThat(poll()).containsExactlyInAnyOrder(1, 2, 3);
        people.rollBackTo(compacted);
        assertThat(poll()).containsExactlyInAnyOrder(1, 2);
        people.deleteAll();
        assertThat(Flow.attribute(get.run().output(), "record.count")).containsExactly("0");
    }

    @Test
    void startsWhereItIsTold() {
        long first = people.append(1);
        long second = people.append(2);
        people.append(3);
        assertThat(startFrom("table", "", "")).containsExactly(Set.of(1, 2, 3));
        assertThat(startFrom("latest", "", "")).isEmpty();
        assertThat(startFrom("earliest", "", "")).containsExactly(Set.of(1), Set.of(2), Set.of(3));
        assertThat(startFrom("snapshot", "start-snapshot-id", second)).containsExactly(Set.of(3));
        assertThat(startFrom("time", "start-time", people.timeOf(second))).containsExactly(Set.of(3));
        assertThat(startFrom("time", "start-time", people.timeOf(second) - 1)).containsExactly(Set.of(2), Set.of(3));
        assertThat(startFrom("time", "start-time", "2001-01-01")).containsExactly(Set.of(1), Set.of(2), Set.of(3));

        people.expire(first);
        assertThat(startFrom("earliest", "", "")).containsExactly(Set.of(1, 2), Set.of(3));
        assertThat(startFrom("snapshot", "start-snapshot-id", first)).containsExactly(Set.of(2), Set.of(3));
        assertThat(get.set("start-from", "time")
                        .set("start-time", "2001-01-01")
                        .run()
                        .failure()
                        .get("iceberg.read.error"))
                .contains("later than Start Time");
        assertThat(get.set("start-from", "snapshot")
                        .set("start-snapshot-id", 7)
                        .run()
                        .failure()
                        .get("iceberg.read.error"))
                .contains("Cannot start after snapshot 7");
    }

    private List<Set<Integer>> startFrom(String start, String property, Object value) {
        Flow flow = Flow.of(GetIceberg.class, warehouse)
                .set("read-mode", "new-rows")
                .set("start-from", start);
        return (property.isEmpty() ? flow : flow.set(property, value))
                .run().output().stream()
                        .map(flowFile -> Set.copyOf(Flow.ids(List.of(flowFile))))
                        .toList();
    }

    @Test
    void aStartTimeInTheFutureHoldsBackTheCommitsBeforeIt() {
        get.set("start-from", "time").set("start-time", "2999-01-01").run();
        people.append(1);

        assertThat(poll()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"table, 2", "latest, 0"})
    void aMistypedColumnFailsAtOnceAndLeavesNoCursor(String start, int rows) {
        people.append(1, 2);
        assertThat(get.set("start-from", start)
                        .set("columns", "idd")
                        .run()
                        .failure()
                        .get("iceberg.read.error"))
                .contains("idd");

        get.set("columns", "id");

        assertThat(poll()).hasSize(rows);
    }

    @Test
    void aCapLimitsTheSnapshotsOfOneTrigger() {
        IntStream.rangeClosed(1, 3).forEach(people::append);
        get.set("start-from", "earliest").set("max-snapshots-per-trigger", 2);

        assertThat(poll()).containsExactly(1, 2);
        assertThat(poll()).containsExactly(3);
    }

    @Test
    void followsABranchWithColumnsAndAFilter() {
        long first = people.append(1);
        people.table().manageSnapshots().createBranch("audit", first).commit();
        get.set("ref", "audit").set("columns", "name").set("filter", "id <> 3").run();
        people.commit(people.table()
                .newFastAppend()
                .appendFile(people.write("n", 2, 3))
                .toBranch("audit"));
        people.append(4);

        assertThat(Flow.lines(get.run().output())).containsExactly("{\"name\":\"n2\"}");
    }

    @Test
    void eachCommitHasItsOwnSchemaUnlessTheSettingsNameColumns() throws IOException {
        people.append(1);
        people.table()
                .updateSchema()
                .addColumn("age", Types.IntegerType.get())
                .renameColumn("name", "label")
                .commit();
        TableWriter writer = new TableWriter(people.table());
        writer.append(writer.row(2, "n2", 30));

        assertThat(Flow.lines(get.set("start-from", "earliest").run().output()))
                .containsExactly("{\"id\":1,\"name\":\"n1\"}", "{\"id\":2,\"label\":\"n2\",\"age\":30}");
        get.runner().getStateManager().clear(Scope.CLUSTER);
        assertThat(Flow.lines(get.set("columns", "label, age").run().output()))
                .containsExactly("{\"label\":\"n1\",\"age\":null}", "{\"label\":\"n2\",\"age\":30}");
    }

    @Test
    void theCursorsOwnSnapshotMayExpire() {
        long first = people.append(1);
        poll();
        people.append(2);
        people.append(3);
        people.expire(first);

        assertThat(poll()).containsExactly(2, 3);
    }

    @ParameterizedTest
    @CsvSource({"reload, 1;2;3", "skip, 3"})
    void anExpiredCommitIsAGap(String policy, String expected) {
        long first = people.append(1);
        poll();
        long second = people.append(2);
        people.append(3);
        people.expire(first, second);
        assertGapKeepsTheCursor("expired");

        get.set("on-history-gap", policy);

        assertThat(poll().stream().map(String::valueOf)).containsExactlyInAnyOrder(expected.split(";"));
        assertThat(attribute("iceberg.history.gap")).containsExactly(policy);
        assertThat(attribute("iceberg.history.gap.reason").getFirst()).contains("" + first);
        people.append(4);
        assertThat(poll()).containsExactly(4);
        assertThat(attribute("iceberg.history.gap")).containsOnlyNulls();
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "2"})
    void forgottenCommitsAreReadAsOneStepWhileTheirFilesExist(String version) {
        people = new People(warehouse.create(
                "kept", People.SCHEMA, PartitionSpec.unpartitioned(), Map.of("format-version", version)));
        long first = people.append(1);
        get.set("table-name", "kept").run();
        long second = people.append(2);
        long third = people.append(3);
        long fourth = people.append(4);
        people.table()
                .expireSnapshots()
                .expireSnapshotId(first)
                .expireSnapshotId(second)
                .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
                .commit();

        assertThat(poll()).containsExactlyInAnyOrder(2, 3, 4);
        assertThat(attribute("iceberg.snapshot.id")).containsExactly("" + third, "" + fourth);
    }

    @Test
    void aRewriteWhoseOldFilesWentWithItsParentIsAGap() {
        long first = people.append(1, 2);
        poll();
        people.rewrite(1, 3);
        people.append(4);
        people.expire(first);
        assertGapKeepsTheCursor("expired");

        get.set("on-history-gap", "skip");

        assertThat(poll()).containsExactly(4);
        assertThat(attribute("iceberg.history.gap")).containsExactly("skip");
    }

    @Test
    void aRollbackIsUndoneInChanges() {
        long first = people.append(1);
        people.upsert(1);
        people.append(2);
        get.set("read-mode", "changes").run();
        people.rollBackTo(first);
        people.append(3);

        assertThat(pollChanges()).containsExactly("DELETE n2", "DELETE new1", "INSERT n1", "INSERT n3");
        assertThat(attribute("iceberg.snapshots.behind")).containsExactly("2", "1", "0");
    }

    @Test
    void aRollbackIsAGapInNewRowsAndTheMarkWaitsForOutput() {
        long first = people.append(1);
        people.append(2);
        poll();
        people.rollBackTo(first);
        assertGapKeepsTheCursor("rollback");

        assertThat(get.set("on-history-gap", "skip").run().output()).isEmpty();
        people.append(3);

        assertThat(poll()).containsExactly(3);
        assertThat(attribute("iceberg.history.gap")).containsExactly("skip");
    }

    @Test
    void aRecreatedTableIsAGapAndItsReloadIsMarkedEvenIfEmpty() {
        people.append(1);
        poll();
        warehouse.catalog().dropTable(TableIdentifier.of("db", "t"));
        people = new People(warehouse);
        assertGapKeepsTheCursor("recreated");

        get.set("on-history-gap", "reload").run();

        assertThat(attribute("record.count")).containsExactly("0");
        assertThat(attribute("iceberg.history.gap")).containsExactly("reload");
        people.append(2);
        assertThat(poll()).containsExactly(2);
    }

    @Test
    void aReplacedTableIsAGap() {
        people.append(1);
        get.set("read-mode", "changes").run();
        Transaction replace =
                warehouse.catalog().newReplaceTableTransaction(TableIdentifier.of("db", "t"), People.SCHEMA, false);
        replace.newAppend().appendFile(people.write("n", 2)).commit();
        replace.commitTransaction();

        assertGapKeepsTheCursor("replaced");
    }

    @Test
    void aChangedSettingIsAGapButItsSpellingIsNot() {
        people.append(1);
        get.set("columns", "id,name").run();
        people.append(2);
        assertThat(Flow.ids(get.set("columns", " id , name, ")
                        .set("output-format", "json-lines")
                        .set("max-rows-per-flowfile", 5)
                        .run()
                        .output()))
                .containsExactly(2);

        people.append(3);
        get.set("columns", "id");
        assertGapKeepsTheCursor("Columns has changed");

        get.set("on-history-gap", "skip");
        assertThat(poll()).containsExactly(3);
    }

    @Test
    void theCursorCanStandInTheMiddleOfACommit() throws IOException {
        get.set("max-rows-per-flowfile", 2).run();
        people.commit(people.table()
                .newAppend()
                .appendFile(people.write("n", 1, 2, 3))
                .appendFile(people.write("n", 4, 5, 6)));
        people.append(7);
        Path file = Path.of(people.fileOf(4).location().replaceFirst("^file:/*", "/"));
        Path away = Files.move(file, file.resolveSibling("away"));
        assertThat(Flow.ids(get.run().to("success"))).containsExactly(1, 2);
        assertThat(get.failure()).containsEntry("iceberg.error.kind", "data");

        Files.move(away, file);

        assertThat(poll()).containsExactly(3, 4, 5, 6, 7);
        assertThat(attribute("fragment.index")).containsExactly("1", "2", "0");
    }
}
