package org.apache.nifi.processors.iceberg.sql.operator.join;

import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToLongFunction;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.sql.operator.key.HashPartitions;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RowBuffer;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Workspace;
import org.apache.nifi.processors.iceberg.work.PeekingSource;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;

/**
 * Joins inputs of which neither fits the memory. Both are divided on disk by the hash of their keys, and of each pair of
 * partitions the smaller is the build. One that is still too large is divided again. Where that does not help, as with one very
 * frequent key, it is taken up a part at a time, and the other is read once for each.
 */
final class PartitionedJoin {
    private static final int MOST_LEVELS = 4;

    private final Workspace space;

    /** @param asProbe the join in which this side streams */
    private record Side(HashJoin asProbe, HashPartitions.Section rows) {}

    private PartitionedJoin(Workspace space) {
        this.space = space;
    }

    /** @param joins for each input, the join in which it is the probe */
    static Source<Part> of(List<HashJoin> joins, List<Source<Part>> inputs, Workspace space) {
        return new PartitionedJoin(space).divide(joins, inputs, 0, Long.MAX_VALUE);
    }

    private Source<Part> divide(List<HashJoin> joins, List<Source<Part>> inputs, int level, long smallerBytes) {
        HashPartitions.Layout layout = HashPartitions.Layout.of(space, level);
        HashPartitions first = write(joins.getFirst(), inputs.getFirst(), layout);
        HashPartitions second = write(joins.getLast(), inputs.getLast(), layout);
        ToLongFunction<Integer> weight = partition -> Math.max(
                first.section(List.of(partition)).heapBytes(),
                second.section(List.of(partition)).heapBytes());
        return Sources.pack(Sources.steps(layout.count(), 1), weight, space.chunkBytes())
                .<Part>map(partitions -> () -> {
                    Side one = new Side(joins.getFirst(), first.section(partitions));
                    Side other = new Side(joins.getLast(), second.section(partitions));
                    return one.rows().heapBytes() < other.rows().heapBytes()
                            ? join(other, one, level, smallerBytes)
                            : join(one, other, level, smallerBytes);
                });
    }

    private HashPartitions write(HashJoin asProbe, Source<Part> parts, HashPartitions.Layout layout) {
        HashPartitions partitions = new HashPartitions(layout, space);
        record Divider(HashJoin join, HashPartitions.Layout layout, HashPartitions.Writer writer)
                implements Execution.Sink {
            @Override
            public void accept(Batch batch, int part) {
                writer.add(batch, join.partitionsOfProbe(batch, layout));
            }
        }
        space.run()
                .drain(parts, () -> new Divider(asProbe, layout, partitions.new Writer()))
                .forEach(divider -> divider.writer().flush());
        return partitions;
    }

    /** @param bytesBefore the size of the build that this one was divided from */
    private Source<Batch> join(Side probe, Side build, int level, long bytesBefore) {
        HashJoin join = probe.asProbe();
        long bytes = build.rows().heapBytes();
        long needed = bytes + bytes / 2 + join.indexBytes(build.rows().size());
        Workspace own = space.child();
        boolean divides = join.hasKeys() && level < MOST_LEVELS && bytes < bytesBefore / 4 * 3 && !own.mayTake(needed);
        Source<Batch> rows = divides
                ? new PartitionedJoin(own)
                        .divide(
                                List.of(join, build.asProbe()),
                                List.of(onePart(probe), onePart(build)),
                                level + 1,
                                bytes)
                        .flatMap(Part::open)
                : new Passes(join, probe.rows(), build.rows(), own).rows();
        return Sources.whenClosed(rows, own::close);
    }

    private Source<Part> onePart(Side side) {
        return Source.of(List.<Part>of(() -> side.rows().read(space)));
    }

    /** As many passes over the probe as the build has parts that fit. There is nearly always one. */
    private static final class Passes {
        private final HashJoin join;
        private final HashPartitions.Section probe;
        private final PeekingSource<Batch> build;
        private final Workspace space;

        /** For each batch of the probe, once there are several passes. */
        private final List<boolean[]> matched = new ArrayList<>();

        private int begun;

        Passes(HashJoin join, HashPartitions.Section probe, HashPartitions.Section build, Workspace space) {
            this.join = join;
            this.probe = probe;
            this.build = new PeekingSource<>(build.read(space));
            this.space = space;
        }

        Source<Batch> rows() {
            return Sources.<Integer>generate(() -> begun == 0 || build.peek() != null ? begun++ : null)
                    .flatMap(this::pass);
        }

        private Source<Batch> pass(int number) {
            Workspace own = space.child();
            RowBuffer buffer = new RowBuffer(join.keptTypes(), own.memory(), own);
            while (build.peek() != null && (buffer.size() == 0 || own.mayTake(join.indexBytes(buffer)))) {
                buffer.accept(join.kept(Objects.requireNonNull(build.next())), 0);
            }
            HashJoin.Built built = join.new Built(buffer.finish(), own.memory());
            boolean isLast = build.peek() == null;
            boolean remembers = (number > 0 || !isLast) && join.shape().probe() != JoinShape.Alone.NONE;
            AtomicInteger batches = new AtomicInteger();
            Source<Batch> joined = !remembers && !built.needsProbe()
                    ? Sources.empty()
                    : probe.read(space)
                            .flatMap(batch -> built.probe(
                                    batch,
                                    new JoinProbe.Pass(
                                            remembers ? matched(batches.getAndIncrement(), batch) : null, isLast)));
            return Sources.whenClosed(Sources.concat(List.of(() -> joined, built::rowsAlone)), own::close);
        }

        private boolean[] matched(int number, Batch batch) {
            if (number == matched.size()) {
                matched.add(space.memory().booleans(batch.size()));
            }
            return matched.get(number);
        }
    }
}
