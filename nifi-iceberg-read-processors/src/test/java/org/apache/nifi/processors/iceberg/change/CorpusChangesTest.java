package org.apache.nifi.processors.iceberg.change;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.plan.scan.StepColumns;
import org.apache.nifi.processors.iceberg.split.RowKind;
import org.apache.nifi.processors.iceberg.split.Step;
import org.apache.nifi.processors.iceberg.testing.Corpus;
import org.apache.nifi.processors.iceberg.testing.CorpusCase;
import org.apache.nifi.processors.iceberg.testing.Steps;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CorpusChangesTest {
    static List<CorpusCase> histories() {
        return Corpus.cases().stream()
                .filter(corpus -> corpus.description().has("snapshots"))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("histories")
    void eachCommitGivesTheDifferenceFromItsParent(CorpusCase corpus) {
        Table table = corpus.table();
        Map<Long, JsonNode> known = new HashMap<>();
        corpus.description()
                .get("snapshots")
                .forEach(snapshot -> known.put(snapshot.get("snapshot_id").asLong(), snapshot));
        int checked = 0;
        for (Snapshot commit : table.snapshots()) {
            JsonNode parent = known.get(commit.parentId());
            if (!known.containsKey(commit.snapshotId()) || (parent == null && commit.parentId() != null)) {
                continue;
            }
            Step step = Steps.of(table, commit);
            Types.StructType type = StepColumns.schema(table, step).asStruct();
            List<List<Object>> before =
                    parent == null ? List.of() : rows(table, new Step(null, commit.parentId(), step.schemaId()));
            List<List<Object>> after = rows(table, new Step(null, commit.snapshotId(), step.schemaId()));
            assertThat(after).hasSize(known.get(commit.snapshotId()).get("rows").asInt());
            if (type.fields().stream().noneMatch(field -> field.type().isVariantType())) {
                assertThat(after)
                        .containsExactlyInAnyOrderElementsOf(corpus.expected(
                                known.get(commit.snapshotId()).get("expected").asText(), type));
            }

            List<List<Object>> changes = ChangeRows.read(table, Steps.spec(step, RowKind.CHANGES));

            ChangeRows.assertDifference(changes, before, after, commit);
            assertThat(changes)
                    .allSatisfy(row -> assertThat(row).endsWith(commit.snapshotId(), commit.timestampMillis() * 1000));
            checked++;
        }
        assertThat(checked).isPositive();
    }

    /** A parent's file of expected rows is in the parent's schema, so its rows are read in the commit's. */
    private static List<List<Object>> rows(Table table, Step whole) {
        return ChangeRows.read(table, Steps.spec(whole, RowKind.INSERTED));
    }
}
