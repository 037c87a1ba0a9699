package org.apache.nifi.processors.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TimeZone;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.testing.Corpus;
import org.apache.nifi.processors.iceberg.testing.CorpusCase;
import org.apache.nifi.processors.iceberg.testing.Flow;
import org.apache.nifi.processors.iceberg.testing.JsonLines;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** The corpus as a user meets it: through the processors, the metadata file service and JSON Lines. */
class CorpusThroughProcessorsTest {
    private static final TimeZone ORIGINAL_ZONE = TimeZone.getDefault();

    @AfterEach
    void restoreZone() {
        TimeZone.setDefault(ORIGINAL_ZONE);
    }

    private static Stream<DynamicTest> eachCase(Consumer<CorpusCase> test) {
        return Corpus.cases().stream()
                .map(corpus -> DynamicTest.dynamicTest(corpus.toString(), () -> test.accept(corpus)));
    }

    /** JSON Lines writes a variant as its JSON value, in which a variant null and a NULL are alike. */
    private static List<List<Object>> expected(CorpusCase corpus, String file, Types.StructType type) {
        List<List<Object>> rows = corpus.expected(file, type);
        for (int column = 0; column < type.fields().size(); column++) {
            for (List<Object> row : type.fields().get(column).type().isVariantType() ? rows : List.<List<Object>>of()) {
                JsonNode json = Flow.parse(String.valueOf(row.get(column)));
                row.set(column, json.isNull() ? null : json);
            }
        }
        return rows;
    }

    private static void assertRows(Flow get, CorpusCase corpus, String file, Schema schema) {
        assertThat(Flow.lines(get.run().output()).stream().map(line -> JsonLines.row(schema.asStruct(), line)))
                .as(file)
                .containsExactlyInAnyOrderElementsOf(expected(corpus, file, schema.asStruct()));
    }

    private static void assertEverySnapshot(CorpusCase corpus) {
        Table table = corpus.table();
        Flow get = Flow.of(GetIceberg.class, corpus).set("max-rows-per-flowfile", 100);
        assertRows(get, corpus, "expected.jsonl", table.schema());
        for (JsonNode snapshot : corpus.description().path("snapshots")) {
            get.set("snapshot-id", snapshot.get("snapshot_id"));
            assertRows(
                    get,
                    corpus,
                    snapshot.get("expected").asText(),
                    table.schemas().get(snapshot.get("schema_id").asInt()));
        }
    }

    @TestFactory
    Stream<DynamicTest> everySnapshotInUtc() {
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        return eachCase(CorpusThroughProcessorsTest::assertEverySnapshot);
    }

    @TestFactory
    Stream<DynamicTest> everySnapshotInNewYork() {
        TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
        return eachCase(CorpusThroughProcessorsTest::assertEverySnapshot);
    }

    @TestFactory
    Stream<DynamicTest> listAndFetchGiveWhatGetGivesInEveryMode() {
        return eachCase(corpus -> {
            Flow fetch = Flow.of(FetchIcebergSplit.class, corpus);
            for (String mode : List.of("snapshot", "snapshot-on-change", "new-rows", "changes")) {
                Flow get = fromTheStart(Flow.of(GetIceberg.class, corpus), corpus, mode);
                Flow list = fromTheStart(Flow.of(ListIcebergSplits.class, corpus), corpus, mode)
                        .set("target-split-size", "2 KB");
                List<String> expected = Flow.lines(get.run().output());

                assertThat(Flow.lines(fetch.enqueue(list.run().output()).run().output()))
                        .as(mode)
                        .containsExactlyInAnyOrderElementsOf(expected);
                assertThat(expected.size())
                        .as(mode)
                        .isGreaterThanOrEqualTo(
                                mode.startsWith("snapshot")
                                        ? corpus.description().get("rows").asInt()
                                        : Math.min(
                                                1,
                                                corpus.description().get("rows").asInt()));
            }
        });
    }

    /** One history has a snapshot that cannot be read, and starts after it. */
    private static Flow fromTheStart(Flow flow, CorpusCase corpus, String mode) {
        Set<String> readable = new HashSet<>(Set.of("null"));
        JsonNode snapshots = corpus.description().path("snapshots");
        snapshots.forEach(snapshot -> readable.add(snapshot.get("snapshot_id").asText()));
        flow.set("read-mode", mode).set("start-from", "earliest");
        for (JsonNode snapshot : snapshots) {
            if (!readable.contains(snapshot.get("parent_id").asText()) && !mode.startsWith("snapshot")) {
                flow.set("start-from", "snapshot").set("start-snapshot-id", snapshot.get("snapshot_id"));
            }
        }
        return flow;
    }
}
