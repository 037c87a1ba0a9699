package org.apache.nifi.processors.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.memory.MemoryLease;
import org.apache.nifi.processors.iceberg.spill.SpillFolder;
import org.apache.nifi.processors.iceberg.testing.Flow;
import org.apache.nifi.processors.iceberg.testing.People;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads that meet a full queue half-way. */
@Timeout(60)
class BackPressureTest {
    /** More than a running processor caches of these tables, and less than any read holds. */
    private static final long CACHED_BYTES = 1 << 20;

    private static final int ROWS = 60_000;
    private static final List<Integer> ALL = IntStream.range(0, ROWS).boxed().toList();

    private final MemoryBudget budget = MemoryBudget.shared();
    private final AtomicInteger queueSize = new AtomicInteger(1);
    private Warehouse warehouse;
    private People people;
    private Flow flow;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        warehouse = new Warehouse(folder);
        people = new People(warehouse);
        people.appendRange(0, ROWS / 2);
        people.appendRange(ROWS / 2, ROWS);
    }

    @AfterEach
    void stop() {
        flow.runner().stop();
        assertThat(budget.used()).isZero();
        assertThat(SpillFolder.shared().usedBytes()).isZero();
    }

    /** Triggers once, with a queue that is full at {@link #queueSize} FlowFiles. */
    private void trigger(Flow started) throws Exception {
        flow = started;
        ProcessContext real = flow.runner().getProcessContext();
        ProcessContext context = (ProcessContext) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {ProcessContext.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("getAvailableRelationships")) {
                        return real.getAvailableRelationships().stream()
                                .filter(relationship ->
                                        !relationship.getName().equals("success") || delivered() < queueSize.get())
                                .collect(Collectors.toSet());
                    }
                    return method.invoke(real, arguments);
                });
        AbstractIcebergProcessor processor =
                (AbstractIcebergProcessor) flow.runner().getProcessor();
        processor.start(real);
        processor.onTrigger(context, flow.runner().getProcessSessionFactory());
    }

    private long delivered() {
        return Stream.of("Records read", "Splits listed")
                .map(flow.runner()::getCounterValue)
                .filter(Objects::nonNull)
                .mapToLong(count -> Math.ceilDiv(count, 5000))
                .sum();
    }

    /** Has a neighbour wait for the whole budget, which it gets only if the paused read gives all of its own back. */
    private void needAllMemory() throws InterruptedException {
        assertThat(budget.used()).as("what the paused read holds").isGreaterThan(CACHED_BYTES);
        try (MemoryLease neighbour = budget.lease(Cancellation.NEVER, Monitor.NONE)) {
            neighbour.essential("a neighbour").reserve(budget.limit() - (1 << 20));
            assertThat(budget.used()).isLessThanOrEqualTo(budget.limit());
        }
    }

    private List<MockFlowFile> drain(String counter, long total) throws InterruptedException {
        queueSize.set(Integer.MAX_VALUE);
        flow.awaitCounter(counter, total);
        while (budget.used() > CACHED_BYTES) {
            Thread.sleep(5);
        }
        flow.runner().stop();
        return flow.output();
    }

    @Test
    void aPausedFollowerStillShowsHowFarBehindItIs() throws Exception {
        trigger(Flow.of(GetIceberg.class, warehouse).set("read-mode", "changes").set("max-rows-per-flowfile", 5000));
        needAllMemory();
        IntStream.range(ROWS, ROWS + 12).forEach(people::append);

        while (!flow.state().get("lag.commits").equals("13")) {
            ((AbstractIcebergProcessor) flow.runner().getProcessor())
                    .onTrigger(flow.runner().getProcessContext(), flow.runner().getProcessSessionFactory());
        }

        assertThat(flow.output()).hasSize(1);
        assertThat(drain("Records read", ROWS + 12)).hasSize(ROWS / 5000 + 12);
    }

    private static void assertOneResult(List<MockFlowFile> flowFiles) {
        assertThat(Set.copyOf(Flow.attribute(flowFiles, "fragment.identifier"))).hasSize(1);
        assertThat(Flow.attribute(flowFiles, "fragment.index"))
                .isEqualTo(IntStream.range(0, flowFiles.size())
                        .mapToObj(Integer::toString)
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"snapshot", "new-rows"})
    void aPausedReadGivesItsMemoryBackAndGoesOnFromItsPosition(String mode) throws Exception {
        trigger(Flow.of(GetIceberg.class, warehouse).set("read-mode", mode).set("max-rows-per-flowfile", 5000));
        assertThat(flow.output()).hasSize(1);

        needAllMemory();
        people.compact(0, ROWS - 1);
        List<MockFlowFile> flowFiles = drain("Records read", ROWS).subList(0, ROWS / 5000);

        assertThat(Flow.ids(flowFiles).stream().sorted().toList()).isEqualTo(ALL);
        assertOneResult(flowFiles);
    }

    @Test
    void aPausedListingForAnInputGoesOnWithoutState() throws Exception {
        IntStream.range(0, 48).forEach(id -> people.append(-id - 1));
        trigger(Flow.of(ListIcebergSplits.class, warehouse)
                .set("target-split-size", "1 B")
                .enqueue(Map.of()));
        assertThat(flow.output()).hasSize(20);

        needAllMemory();
        List<MockFlowFile> splits = drain("Splits listed", 50);

        assertOneResult(splits.stream()
                .sorted(Comparator.comparing(split -> Integer.valueOf(split.getAttribute("fragment.index"))))
                .toList());
        assertThat(splits.stream().map(MockFlowFile::getContent)).hasSize(50).doesNotHaveDuplicates();
        assertThat(flow.to("original")).hasSize(1);
    }

    @Test
    void aPausedQueryMovesTheRestOfItsResultToDisk() throws Exception {
        trigger(Flow.of(QueryIceberg.class, warehouse)
                .set("max-rows-per-flowfile", 5000)
                .set("success", "SELECT id, name FROM t ORDER BY id"));
        assertThat(SpillFolder.shared().usedBytes())
                .as("until its memory is needed")
                .isZero();

        needAllMemory();
        assertThat(SpillFolder.shared().usedBytes()).isPositive();
        List<MockFlowFile> flowFiles = drain("Records read", ROWS);

        assertThat(Flow.ids(flowFiles)).isEqualTo(ALL);
        assertOneResult(flowFiles);
    }

    @Test
    void aPausedReadHoldsNoThreadAndAStopEndsIt() throws Exception {
        trigger(Flow.of(GetIceberg.class, warehouse).set("max-rows-per-flowfile", 5000));
        while (Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .anyMatch(name -> name.startsWith("Iceberg") && !name.equals("Iceberg timer"))) {
            Thread.sleep(50);
        }

        flow.runner().stop();
        queueSize.set(Integer.MAX_VALUE);
        Thread.sleep(300);

        assertThat(flow.output()).hasSize(1);
        assertThat(Flow.ids(flow.run().output())).hasSize(ROWS - 5000);
    }
}
