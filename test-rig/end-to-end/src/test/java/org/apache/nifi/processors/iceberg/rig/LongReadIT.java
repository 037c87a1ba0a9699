package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Queue;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedNiFi.class)
class LongReadIT {
    private static final int FLOWFILES = 40;
    private static final int ROWS_IN_A_FLOWFILE = 500;
    private static final int ROWS = FLOWFILES * ROWS_IN_A_FLOWFILE;
    private static final int QUEUE_LIMIT = 3;

    private NumberedTable table;
    private Service catalog;
    private Reading get;
    private List<String> expected;

    /** The FlowFiles end in the middle of the files. */
    @BeforeEach
    void setUp(Group group, @TempDir Path folder) {
        table = new NumberedTable(folder).append(16, ROWS / 16);
        expected = table.expected();
        catalog = Reading.hadoopCatalog(group, table.warehouse());
        get = Reading.get(group, catalog, NumberedTable.NAME)
                .with("max-rows-per-flowfile", Integer.toString(ROWS_IN_A_FLOWFILE));
    }

    @Test
    void runOnceDeliversTheWholeReadEachTime() {
        assertOneWholeRead(get.runOnce());
        assertOneWholeRead(get.runOnce());
    }

    /** The next scheduled trigger is an hour away. */
    @Test
    void pausesAtAFullQueueAndGoesOnWhenItHasRoom() {
        pauseAtFullQueue();
        Await.pause(Duration.ofSeconds(1));
        assertThat(get.output().queue().size()).isEqualTo(QUEUE_LIMIT);

        get.output().saver().start();

        assertOneWholeRead(get.stopAfter(ROWS));
    }

    @Test
    void goesOnInItsSnapshotAfterAStop() {
        pauseAtFullQueue();
        get.processor().stop();
        table.append(1, 100);

        get.output().saver().start();
        get.processor().start();

        assertOneWholeRead(get.stopAfter(ROWS));
    }

    @Test
    void goesOnInItsSnapshotAfterNiFiRestarts(NiFiServer nifi) {
        pauseAtFullQueue();
        // A save that is still pending at shutdown would record the processor as stopped.
        Await.until("NiFi to save the flow", () -> {
            String log = nifi.log();
            return log.lastIndexOf("Another save pending = false") > log.lastIndexOf("Starting GetIceberg");
        });
        nifi.stop();
        table.append(1, 100);

        nifi.restart();
        Await.until(
                "a trigger at the full queue",
                () -> get.processor()
                                .describe()
                                .at("/status/aggregateSnapshot/taskCount")
                                .asInt()
                        > 0);
        get.output().saver().start();

        assertOneWholeRead(get.stopAfter(ROWS));
    }

    @Test
    void stopEndsAQueryThatWouldRunForDays(Group group) {
        Reading query = Reading.query(
                group,
                catalog,
                NumberedTable.NAME,
                "SELECT COUNT(*) FROM numbers a, numbers b, numbers c WHERE MOD(a.id + b.id + c.id, 7) = 3");
        query.processor().start();
        query.await("the query to run", () -> query.processor().activeThreads() > 0);
        Await.pause(Duration.ofSeconds(3));
        assertThat(query.processor().activeThreads()).isPositive();

        query.processor().stopWithin(Duration.ofSeconds(10));

        assertThat(query.output().drain()).isEmpty();
        assertThat(query.failures().drain()).isEmpty();
    }

    private void pauseAtFullQueue() {
        get.output().saver().stop();
        Queue queue = get.output().queue().backPressure(QUEUE_LIMIT);
        get.processor().start();
        get.await("a full queue", () -> queue.size() >= QUEUE_LIMIT);
    }

    private void assertOneWholeRead(List<Delivery> flowFiles) {
        assertThat(flowFiles)
                .map(flowFile -> Integer.parseInt(flowFile.attribute("fragment.index")))
                .isEqualTo(IntStream.range(0, FLOWFILES).boxed().toList());
        assertThat(flowFiles)
                .map(flowFile -> flowFile.attribute("fragment.identifier"))
                .containsOnly(flowFiles.getFirst().attribute("fragment.identifier"));
        assertThat(flowFiles.getLast().attribute("fragment.count")).isEqualTo(Integer.toString(FLOWFILES));
        assertThat(NumberedTable.lines(flowFiles).stream().sorted())
                .isEqualTo(expected.stream().sorted().toList());
    }
}
