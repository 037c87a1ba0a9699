package org.apache.nifi.processors.iceberg.work;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.Failable;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class WorkersTest {
    private final Workers workers = new Workers(3);

    @AfterEach
    void closeWorkers() {
        workers.close();
    }

    private static Source<Integer> range(int from, int to) {
        return Source.of(IntStream.range(from, to).boxed().toList());
    }

    private Source<Integer> readAhead(Source<Integer> parts, Function<Integer, Source<Integer>> open, long items) {
        ReadAhead.Job<Integer, Integer> job = new ReadAhead.Job<>() {
            @Override
            public Source<Integer> open(Integer part) {
                return open.apply(part);
            }

            @Override
            public long bytesOf(Integer item) {
                return 1;
            }
        };
        return new ReadAhead<>(workers, parts, job, () -> items, Cancellation.NEVER);
    }

    @Test
    @Timeout(60)
    void stagesGoOnWhileEveryWorkerIsTaken() {
        CountDownLatch end = new CountDownLatch(1);
        try (Workers neighbours = new Workers(1)) {
            for (int task = 0; task < 4 * Runtime.getRuntime().availableProcessors(); task++) {
                neighbours.submit(() -> end.await(1, TimeUnit.DAYS));
            }
            parallelStagesKeepTheOrder();
        }
    }

    @Test
    @Timeout(60)
    void streamsThatNobodyReadsHoldNoThread() {
        List<Source<Integer>> paused = Stream.generate(() -> readAhead(range(0, 10), part -> range(0, 100), 5))
                .limit(100)
                .toList();
        paused.forEach(Source::next);
        Thread caller = Thread.currentThread();

        assertThat(Workers.await(workers.submit(Thread::currentThread), Cancellation.NEVER))
                .isNotSameAs(caller);
        assertThat(Batches.drain(paused.getFirst())).hasSize(999);
    }

    @Test
    @Timeout(60)
    void whatIsOpenedForACallerThatHasLeftIsClosed() throws InterruptedException {
        Semaphore answer = new Semaphore(0);
        CountDownLatch closed = new CountDownLatch(1);
        Callable<AutoCloseable> slow = () -> {
            answer.acquire();
            return closed::countDown;
        };

        assertThatThrownBy(() -> workers.open(slow, () -> {
                    throw new CancellationException();
                }))
                .isInstanceOf(CancellationException.class);
        answer.release();

        assertThat(closed.await(30, TimeUnit.SECONDS)).isTrue();
    }

    @Test
    void whatIsOpenedForACallerThatWaitsStaysOpen() {
        CountDownLatch closed = new CountDownLatch(1);
        AutoCloseable opened = closed::countDown;

        assertThat(workers.open(() -> opened, Cancellation.NEVER)).isSameAs(opened);
        assertThat(closed.getCount()).isOne();
    }

    @Test
    void parallelStagesKeepTheOrder() {
        Source<Integer> read = readAhead(range(0, 50), part -> range(part * 20, part * 20 + 20), 3);

        assertThat(Batches.drain(workers.map(read, item -> -item, Cancellation.NEVER)))
                .isEqualTo(IntStream.range(0, 1000).map(item -> -item).boxed().toList());
    }

    @Test
    void aFailureComesAfterTheItemsBeforeIt() {
        try (Source<Integer> read = readAhead(range(0, 3), part -> range(0, 2).map(item -> 6 / (part - 1)), 10)) {
            assertThat(List.of(read.next(), read.next())).containsExactly(-6, -6);
            assertThatThrownBy(read::next).isInstanceOf(ArithmeticException.class);
        }
    }

    @Test
    void readingAheadIsBoundedAndEndsOnClose() throws InterruptedException {
        AtomicInteger produced = new AtomicInteger();
        CountDownLatch opened = new CountDownLatch(3);
        CountDownLatch closed = new CountDownLatch(3);
        Function<Integer, Source<Integer>> endless = part -> {
            opened.countDown();
            return Sources.whenClosed(Sources.generate(produced::incrementAndGet), closed::countDown);
        };
        try (Source<Integer> read = readAhead(range(0, 100), endless, 5)) {
            assertThat(read.next()).isPositive();
            assertThat(opened.await(30, TimeUnit.SECONDS)).isTrue();
        }
        assertThat(closed.await(30, TimeUnit.SECONDS)).isTrue();
        assertThat(produced.get()).isLessThanOrEqualTo(3 * 5 + 1);
    }

    @Test
    void aCancelledCallerLeavesABlockedCallBehind() {
        Cancellation cancelled = () -> {
            throw new CancellationException();
        };

        assertThatThrownBy(() -> workers.call(() -> new CountDownLatch(1).await(1, TimeUnit.DAYS), cancelled))
                .isInstanceOf(CancellationException.class);
    }

    @Test
    @Timeout(60)
    void tasksRunSideBySideAndHaveAllEndedWhenOneFails() {
        CyclicBarrier together = new CyclicBarrier(2);
        AtomicInteger ended = new AtomicInteger();
        Runnable failing = Failable.asRunnable(() -> {
            together.await();
            throw new IllegalStateException("no manifest");
        });
        Runnable slow = Failable.asRunnable(() -> {
            together.await();
            Thread.sleep(100);
            ended.incrementAndGet();
        });

        assertThatThrownBy(() -> workers.runAll(List.of(failing, slow), Cancellation.NEVER))
                .hasMessage("no manifest");
        assertThat(ended).hasValue(1);
    }
}
