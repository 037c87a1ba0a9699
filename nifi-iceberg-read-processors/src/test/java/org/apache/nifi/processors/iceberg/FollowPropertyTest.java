package org.apache.nifi.processors.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.Flow;
import org.apache.nifi.processors.iceberg.testing.RandomHistory;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random histories, polled at random moments. The property follow.histories sets how many. */
class FollowPropertyTest {
    private static final int COMMITS = 16;

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("follow.histories", 8));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void replayingTheChangesGivesTheTable(long seed, @TempDir Path folder) {
        Warehouse warehouse = new Warehouse(folder);
        RandomHistory history = new RandomHistory(warehouse, "t", seed);
        Random random = new Random(new SplittableRandom(~seed).nextLong());
        Flow get = following(GetIceberg.class, warehouse).set("max-rows-per-flowfile", 1 + random.nextInt(8));
        Flow list = following(ListIcebergSplits.class, warehouse).set("target-split-size", "2 KB");
        Flow fetch = Flow.of(FetchIcebergSplit.class, warehouse);
        List<List<Object>> mirror = new ArrayList<>();
        List<List<Object>> clusterMirror = new ArrayList<>();

        for (int commit = 1; commit <= COMMITS; commit++) {
            history.advance();
            if (commit == COMMITS || random.nextInt(3) == 0) {
                Types.StructType lasting =
                        history.table().schema().select("id", "kind").asStruct();
                Snapshot current = history.table().currentSnapshot();
                List<List<Object>> expected = history.rows(current == null ? null : current.snapshotId(), lasting);

                replay(get.run().output(), mirror);
                replay(fetch.enqueue(list.run().output()).run().output(), clusterMirror);

                assertThat(mirror).as("%s", history).containsExactlyInAnyOrderElementsOf(expected);
                assertThat(clusterMirror).as("%s", history).containsExactlyInAnyOrderElementsOf(expected);
            }
        }
    }

    private static Flow following(Class<? extends Processor> type, Warehouse warehouse) {
        return Flow.of(type, warehouse).set("read-mode", "changes").set("on-history-gap", "reload");
    }

    /** A mirror of the two columns that no schema change touches. */
    private static void replay(List<MockFlowFile> flowFiles, List<List<Object>> mirror) {
        Set<String> reloads = new HashSet<>();
        for (MockFlowFile flowFile : flowFiles) {
            String read = Objects.requireNonNullElse(
                    flowFile.getAttribute("iceberg.split.read.id"), flowFile.getAttribute("fragment.identifier"));
            if (flowFile.getAttribute("iceberg.history.gap") != null && reloads.add(read)) {
                assertThat(flowFile.getAttribute("iceberg.history.gap.reason")).contains("expired");
                mirror.clear();
            }
            for (JsonNode change : Flow.rows(List.of(flowFile))) {
                List<Object> row = Batches.row(
                        change.get("id").longValue(), change.get("kind").textValue());
                if (change.get("_change_type").asText().equals("INSERT")) {
                    mirror.add(row);
                } else {
                    assertThat(mirror.remove(row))
                            .as("A delete of %s, which was delivered before", row)
                            .isTrue();
                }
            }
        }
    }
}
