package org.apache.nifi.processors.iceberg.work;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OrderedPipelineTest {
    @AutoClose
    private final Workers workers = new Workers(4);

    private final List<Integer> finished = new ArrayList<>();
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();

    private void run(Source<Integer> items, IntConsumer prepare, IntConsumer finish) {
        OrderedPipeline.run(
                items,
                new OrderedPipeline.Job<Integer, Integer>() {
                    @Override
                    public Function<Integer, Integer> newPreparer() {
                        return item -> {
                            threads.add(Thread.currentThread());
                            LockSupport.parkNanos(item * 7919L % 13 * 50_000);
                            prepare.accept(item);
                            return item;
                        };
                    }

                    @Override
                    public long bytesOf(Integer item) {
                        return 1 << 20;
                    }

                    @Override
                    public void finish(Integer item) {
                        finish.accept(item);
                        finished.add(item);
                    }
                },
                workers,
                Cancellation.NEVER);
    }

    private static IntConsumer failingAt(int failing) {
        return item -> {
            if (item == failing) {
                throw new IllegalStateException("at " + item);
            }
        };
    }

    @Test
    void finishesInOrderOnNoMoreThreadsThanAllowed() {
        run(Sources.steps(500, 1), item -> {}, item -> {});

        assertThat(finished).isEqualTo(IntStream.range(0, 500).boxed().toList());
        assertThat(threads).hasSizeBetween(2, 4);
    }

    @Test
    void doesNotRunFarAheadOfASlowItem() {
        AtomicInteger furthest = new AtomicInteger();
        AtomicInteger meanwhile = new AtomicInteger();
        run(Sources.steps(500, 1), item -> furthest.accumulateAndGet(item, Math::max), item -> {
            if (item == 10) {
                LockSupport.parkNanos(300_000_000);
                meanwhile.set(furthest.get());
            }
        });

        assertThat(meanwhile.get())
                .as("8 MB wait, and each thread has one more")
                .isLessThanOrEqualTo(10 + 8 + 4);
        assertThat(finished).hasSize(500);
    }

    @ParameterizedTest
    @ValueSource(strings = {"source", "prepare", "finish"})
    void nothingIsFinishedPastAFailure(String place) {
        Source<Integer> endless = Sources.steps(Integer.MAX_VALUE, 1).map(item -> {
            failingAt(place.equals("source") ? 50 : -1).accept(item);
            return item;
        });

        assertThatThrownBy(() -> run(
                        endless,
                        failingAt(place.equals("prepare") ? 50 : -1),
                        failingAt(place.equals("finish") ? 50 : -1)))
                .hasMessage("at 50");
        assertThat(finished)
                .hasSizeLessThanOrEqualTo(50)
                .isEqualTo(IntStream.range(0, finished.size()).boxed().toList());
    }
}
