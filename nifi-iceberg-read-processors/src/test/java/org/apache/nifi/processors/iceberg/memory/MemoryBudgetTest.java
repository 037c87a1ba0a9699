package org.apache.nifi.processors.iceberg.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class MemoryBudgetTest {
    private static final long MEGABYTE = 1 << 20;

    private final MemoryBudget budget = new MemoryBudget(64 * MEGABYTE);
    private final List<String> notes = new CopyOnWriteArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();

    @AfterEach
    void stopThreads() {
        threads.shutdownNow();
    }

    private MemoryLease lease() {
        return budget.lease(Cancellation.NEVER, (event, amount, description) -> notes.add(description));
    }

    private MemoryLease admitted() {
        MemoryLease lease = lease();
        lease.admit(2);
        return lease;
    }

    private void awaitWaiters(int count) throws InterruptedException {
        while (notes.size() < count) {
            Thread.sleep(5);
        }
    }

    @Test
    void runsBeginInTheOrderOfTheirArrival() throws Exception {
        MemoryLease first = admitted();
        admitted();
        Future<MemoryLease> third = threads.submit(this::admitted);
        awaitWaiters(1);
        Future<MemoryLease> fourth = threads.submit(this::admitted);
        awaitWaiters(2);
        assertThat(first.isTight()).isTrue();

        first.close();
        MemoryLease begun = third.get();
        assertThat(fourth.isDone()).isFalse();
        begun.close();

        assertThat(fourth.get().isTight()).isFalse();
        assertThat(notes.getFirst())
                .isEqualTo("Waiting for 16 MB of memory for a new read. The bundle's budget is 64 MB");
    }

    @Test
    void aWaitEndsWithItsRun() {
        admitted();
        admitted();
        MemoryLease stopped = budget.lease(
                () -> {
                    throw new CancellationException();
                },
                Monitor.NONE);

        assertThatThrownBy(() -> stopped.admit(1)).isInstanceOf(CancellationException.class);
        assertThat(budget.isShort()).isFalse();
    }

    @Test
    void runsThatEachNeedMostOfTheBudgetTakeTurns() throws Exception {
        CyclicBarrier halfway = new CyclicBarrier(3);
        AtomicLong most = new AtomicLong();
        Callable<Object> run = () -> {
            try (MemoryLease lease = lease()) {
                MemoryAccount pages = lease.essential("a page");
                pages.reserve(20 * MEGABYTE);
                halfway.await();
                pages.reserve(30 * MEGABYTE);
                return most.accumulateAndGet(budget.used(), Math::max);
            }
        };

        for (Future<Object> ended : threads.invokeAll(List.of(run, run, run))) {
            ended.get();
        }
        assertThat(most.get()).as("one at a time overdraws").isLessThanOrEqualTo(90 * MEGABYTE);
        assertThat(budget.used()).isZero();
    }

    @Test
    void whatCanSpillLeavesRoomForNewRunsAndTakesItFromCaches() {
        MemoryLease owner = lease();
        AtomicReference<MemoryAccount> entries = new AtomicReference<>();
        entries.set(owner.cache("a cache", () -> entries.get().close()).child());
        assertThat(entries.get().tryReserve(40 * MEGABYTE)).isTrue();
        MemoryAccount sort = admitted().elastic("a sort");

        assertThat(sort.tryReserve(20 * MEGABYTE)).isFalse();
        assertThat(sort.hasRoom(48 * MEGABYTE)).isTrue();
        assertThat(sort.hasRoom(49 * MEGABYTE)).isFalse();
        assertThat(entries.get().bytes()).isZero();
    }

    @Test
    void aRunThatHoldsMoreThanItsShareGivesWay() {
        MemoryAccount large = admitted().elastic("a sort");
        MemoryAccount small = admitted().elastic("a sort");
        large.reserve(30 * MEGABYTE);
        assertThat(large.hasRoom(MEGABYTE)).isTrue();

        assertThat(small.hasRoom(10 * MEGABYTE)).isFalse();
        assertThat(large.hasRoom(MEGABYTE)).isFalse();
    }

    @Test
    void whatCanNeverFitIsRefusedAtOnce() {
        MemoryAccount pages = admitted().essential("a page");

        assertThatThrownBy(() -> pages.reserve(65 * MEGABYTE)).hasMessageContainingAll("a page", "65 MB", "64 MB");
        assertThat(notes).isEmpty();
        assertThat(budget.used()).isEqualTo(16 * MEGABYTE);
    }
}
