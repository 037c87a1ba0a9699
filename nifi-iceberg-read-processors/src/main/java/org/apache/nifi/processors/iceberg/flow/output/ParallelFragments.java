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
import java.util.stream.IntStream;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processors.iceberg.batch.Rows;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Channel;
import org.apache.nifi.processors.iceberg.work.Workers;

/** FlowFiles of one session that are written at once, each on its own thread, while the rows are dealt out in turn. */
final class ParallelFragments implements AutoCloseable {
    private final Workers workers;
    private final FlowFileEncoder encoder;
    private final long bytesPerLane;
    private final Cancellation cancellation;
    private final List<Lane> lanes = new ArrayList<>();
    private final List<Future<Map<String, String>>> writing = new ArrayList<>();

    private record Lane(FlowFile flowFile, OutputStream out, FragmentWriter.Portion portion, Channel<Rows> channel) {}

    ParallelFragments(Workers workers, FlowFileEncoder encoder, long bytesPerLane, Cancellation cancellation) {
        this.workers = workers;
        this.encoder = encoder;
        this.bytesPerLane = bytesPerLane;
        this.cancellation = cancellation;
    }

    /** A session is not safe for several threads, but its streams are apart. So this thread opens and closes them. */
    void add(ProcessSession session, FragmentWriter.Portion portion) {
        FlowFile flowFile = session.create();
        lanes.add(new Lane(
                flowFile, session.write(flowFile), portion, new Channel<>(Rows::bytes, bytesPerLane, cancellation)));
    }

    List<FragmentWriter.Written> fill() {
        lanes.forEach(lane -> writing.add(workers.submit(() -> {
            try (Channel<Rows> rows = lane.channel()) {
                return encoder.write(rows, lane.out());
            }
        })));
        Deque<Integer> turns =
                new ArrayDeque<>(IntStream.range(0, lanes.size()).boxed().toList());
        while (!turns.isEmpty()) {
            int turn = turns.remove();
            Lane lane = lanes.get(turn);
            Rows rows = lane.portion().next();
            if (rows == null) {
                lane.channel().end();
            } else if (lane.channel().send(rows)) {
                turns.add(turn);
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
        writing.forEach(Workers::awaitEnd);
        try {
            for (Lane lane : lanes) {
                lane.out().close();
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
