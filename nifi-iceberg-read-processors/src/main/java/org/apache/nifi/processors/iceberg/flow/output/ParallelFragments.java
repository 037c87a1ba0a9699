package org.apache.nifi.processors.iceberg.flow.output;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Rows;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Channel;
import org.apache.nifi.processors.iceberg.work.Workers;

/** FlowFiles of one session that are written at once, each on its own thread, while the rows are dealt out in turn. */
final class ParallelFragments implements AutoCloseable {
    private static final long LANE_BYTES = 2L << 20;
    private static final int ROWS_PER_TURN = 4 * Batch.PREFERRED_ROWS;
    private static final long POLL_MILLIS = 50;

    /** The writers of all processors. A run that has more lanes than this writes alone. */
    private static final int MOST_WRITERS = 2 * Runtime.getRuntime().availableProcessors();

    private static final Semaphore WRITERS = new Semaphore(MOST_WRITERS, true);

    private final Workers workers;
    private final FlowFileEncoder encoder;
    private final Cancellation cancellation;
    private final int permits;
    private final List<Lane> lanes = new ArrayList<>();
    private final List<Future<Map<String, String>>> writing = new ArrayList<>();

    private record Lane(FlowFile flowFile, OutputStream out, FragmentWriter.Portion portion, Channel<Rows> channel) {}

    ParallelFragments(Resources resources, FlowFileEncoder encoder, int laneCount) {
        this.workers = resources.workers();
        this.encoder = encoder;
        this.cancellation = resources.cancellation();
        this.permits = Math.min(laneCount, MOST_WRITERS);
        try {
            while (!WRITERS.tryAcquire(permits, POLL_MILLIS, TimeUnit.MILLISECONDS)) {
                cancellation.check();
            }
        } catch (InterruptedException interruption) {
            throw Workers.interrupted();
        }
    }

    /** A session is not safe for several threads, but its streams are apart. So this thread opens and closes them. */
    void add(ProcessSession session, FragmentWriter.Portion portion) {
        FlowFile flowFile = session.create();
        lanes.add(new Lane(
                flowFile, session.write(flowFile), portion, new Channel<>(Rows::bytes, LANE_BYTES, cancellation)));
    }

    List<FragmentWriter.Written> fill() {
        lanes.forEach(lane -> writing.add(workers.spawn(() -> {
            try (Channel<Rows> rows = lane.channel()) {
                return encoder.write(rows, lane.out());
            }
        })));
        Deque<Integer> turns =
                new ArrayDeque<>(IntStream.range(0, lanes.size()).boxed().toList());
        while (!turns.isEmpty()) {
            int turn = turns.remove();
            Lane lane = lanes.get(turn);
            Rows rows = lane.portion().next(ROWS_PER_TURN - lane.portion().rows() % ROWS_PER_TURN);
            if (rows == null) {
                lane.channel().end();
            } else if (lane.channel().send(rows)) {
                if (lane.portion().rows() % ROWS_PER_TURN == 0) {
                    turns.addLast(turn);
                } else {
                    turns.addFirst(turn);
                }
            } else {
                Workers.await(writing.get(turn), cancellation);
                throw new IllegalStateException("The Record Writer returned before it had taken all its records");
            }
        }
        return IntStream.range(0, lanes.size())
                .mapToObj(lane -> new FragmentWriter.Written(
                        lanes.get(lane).flowFile(),
                        lanes.get(lane).portion().rows(),
                        Workers.await(writing.get(lane), cancellation)))
                .toList();
    }

    /** No writer may still hold a stream when the session goes on. */
    @Override
    public void close() {
        lanes.forEach(lane -> lane.channel().close());
        try {
            writing.forEach(Workers::awaitEnd);
            for (Lane lane : lanes) {
                lane.out().close();
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        } finally {
            WRITERS.release(permits);
        }
    }
}
