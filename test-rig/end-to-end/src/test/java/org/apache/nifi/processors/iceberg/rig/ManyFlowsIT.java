package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;
import org.apache.nifi.processors.iceberg.rig.extension.SaveFlowFile;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Followers that are paused by full queues, beside running queries. For the full size, set rig.heap = 1g and rig.followers = 200. */
@ExtendWith(SharedNiFi.class)
class ManyFlowsIT {
    private static final int FOLLOWERS = Integer.getInteger("rig.followers", 24);
    private static final int QUERIES = Math.clamp(FOLLOWERS / 8, 1, 10);
    private static final int MOST_THREADS = 40;
    private static final int FILES = 4;
    private static final int ROWS = 400_000;

    @Test
    void allRowsArriveWithinTheHeapAndFewThreads(Group group, NiFiServer nifi, @TempDir Path folder) {
        NumberedTable table = new NumberedTable(folder).append(FILES, ROWS / FILES);
        Service catalog = Reading.hadoopCatalog(group, table.warehouse());
        List<Reading> followers =
                Stream.generate(() -> follower(group, catalog)).limit(FOLLOWERS).toList();
        String sql =
                "SELECT COUNT(DISTINCT a.name || b.id) AS pairs FROM numbers a JOIN numbers b ON a.id / 2 = b.id / 2";
        List<Reading> queries = Stream.generate(() -> Reading.query(group, catalog, NumberedTable.NAME, sql))
                .limit(QUERIES)
                .toList();

        followers.forEach(follower -> follower.processor().start());
        queries.forEach(query -> query.processor().start());
        LongSummaryStatistics threads = new LongSummaryStatistics();
        LongSummaryStatistics answerMillis = new LongSummaryStatistics();
        Runnable look = () -> {
            long asked = System.nanoTime();
            nifi.canvas().diagnostics();
            answerMillis.accept(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - asked));
            threads.accept(nifi.threadNames().stream()
                    .filter(name -> name.startsWith("Iceberg"))
                    .count());
        };
        for (Reading query : queries) {
            query.await("a result", () -> {
                look.run();
                return !query.output().flowFiles().isEmpty();
            });
            assertThat(query.output().flowFiles().getFirst().text()).isEqualTo("{\"pairs\":" + 2 * ROWS + "}\n");
        }
        followers.forEach(follower ->
                follower.await("a full queue", () -> follower.output().queue().size() > 0));
        Await.until(
                "the paused reads to hold no thread",
                () -> nifi.threadNames().stream()
                        .filter(name -> name.startsWith("Iceberg"))
                        .toList()
                        .equals(List.of("Iceberg timer")));

        followers.forEach(follower -> follower.output().saver().start());
        for (Reading follower : followers) {
            Await.until("all rows", Duration.ofMinutes(20), () -> {
                look.run();
                assertThat(follower.failures().flowFiles()).isEmpty();
                return Delivery.recordCount(follower.output().flowFiles()) >= ROWS;
            });
            assertThat(follower.output().flowFiles().stream()
                            .mapToLong(flowFile -> Long.parseLong(flowFile.attribute(SaveFlowFile.LINES)))
                            .sum())
                    .isEqualTo(ROWS);
        }
        System.out.printf(
                "%d followers: at most %d threads, and NiFi's slowest answer took %d ms%n",
                FOLLOWERS, threads.getMax(), answerMillis.getMax());
        assertThat(threads.getMax())
                .isBetween(
                        1L,
                        MOST_THREADS
                                - 1L
                                + 6L * Math.max(0, Runtime.getRuntime().availableProcessors() - 2));
    }

    private static Reading follower(Group group, Service catalog) {
        Processor get = Reading.processor(group, "GetIceberg", catalog, NumberedTable.NAME)
                .set(Map.of("read-mode", "changes", "max-rows-per-flowfile", "150000"));
        Reading follower = new Reading(get, get.countingSink("success"), get.sink("failure"));
        follower.output().saver().stop();
        follower.output().queue().backPressure(1);
        return follower;
    }
}
