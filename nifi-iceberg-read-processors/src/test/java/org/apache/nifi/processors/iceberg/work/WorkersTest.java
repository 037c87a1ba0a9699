package org.apache.nifi.processors.iceberg.work;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WorkersTest {
    private final Workers workers = new Workers("test", 3);

    @AfterEach
    void closeWorkers() {
        workers.close();
    }

    private static Source<Integer> range(int from, int to) {
        return Source.of(IntStream.range(from, to).boxed().toList());
    }

    @Test
    void parallelStagesKeepTheOrder() {
        Source<Integer> read = workers.readAhead(
                range(0, 50), part -> range(part * 20, part * 20 + 20), item -> 1, 3, Cancellation.NEVER);

        assertThat(Batches.drain(workers.map(read, item -> -item, Cancellation.NEVER)))
                .isEqualTo(IntStream.range(0, 1000).map(item -> -item).boxed().toList());
    }

    @Test
    void aFailureComesAfterTheItemsBeforeIt() {
        try (Source<Integer> read = workers.readAhead(
                range(0, 3), part -> range(0, 2).map(item -> 6 / (part - 1)), item -> 1, 10, Cancellation.NEVER)) {
            assertThat(List.of(read.next(), read.next())).containsExactly(-6, -6);
            assertThatThrownBy(read::next).isInstanceOf(ArithmeticException.class);
        }
    }

    @Test
    void readingAheadIsBoundedAndEndsOnClose() throws InterruptedException {
        AtomicInteger produced = new AtomicInteger();
        CountDownLatch closed = new CountDownLatch(3);
        Source<Integer> endless = new Source<>() {
            @Override
            public Integer next() {
                return produced.incrementAndGet();
            }

            @Override
            public void close() {
                closed.countDown();
            }
        };
        try (Source<Integer> read =
                workers.readAhead(range(0, 100), part -> endless, item -> 1, 5, Cancellation.NEVER)) {
            assertThat(read.next()).isPositive();
        }

        assertThat(closed.await(30, TimeUnit.SECONDS)).isTrue();
        assertThat(produced.get()).isLessThanOrEqualTo(3 * 6 + 1);
    }

    @Test
    void aCancelledCallerLeavesABlockedCallBehind() {
        Cancellation cancelled = () -> {
            throw new CancellationException();
        };

        assertThatThrownBy(() -> workers.call(() -> new CountDownLatch(1).await(1, TimeUnit.DAYS), cancelled))
                .isInstanceOf(CancellationException.class);
    }
}
