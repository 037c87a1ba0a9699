package org.apache.nifi.processors.iceberg.flow.table;

import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.flow.output.FragmentWriter;
import org.apache.nifi.processors.iceberg.flow.output.OutputSettings;
import org.apache.nifi.processors.iceberg.flow.output.RowFeed;
import org.apache.nifi.processors.iceberg.flow.run.Relationships;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.flow.run.Transaction;
import org.apache.nifi.processors.iceberg.flow.state.Progress;
import org.jspecify.annotations.Nullable;

/** Emits the rows of a step, and commits each FlowFile as it fills. */
final class RowDelivery implements Delivery {
    /** A resumed read decodes its split again up to where it stood, so splits stay small. */
    private static final long SPLIT_BYTES = 8L << 20;

    private final Run run;
    private final OutputSettings output;

    RowDelivery(Run run, OutputSettings output) {
        this.run = run;
        this.output = output;
    }

    @Override
    public long splitBytes() {
        return SPLIT_BYTES;
    }

    @Override
    public String portioning() {
        return output.portioning()
                + (output.mayWriteSideBySide() ? " " + run.resources().workers().threads() : "");
    }

    @Override
    public Emitter open(PlannedStep step, Checkpoint checkpoint) {
        Progress start = step.progress();
        SplitRows rows = new SplitRows(run, step.read(), step.plan().io(), output);
        FragmentWriter fragments = new FragmentWriter(
                run, output, rows.type(), step.attributes(), step.name().name(), start.fragmentId());
        OptionalLong total = step.read().keepsRowsAsStored() && !rows.mayCopy()
                ? step.plan().metrics().exactRows()
                : OptionalLong.empty();
        RowFeed feed = rows.feed(step.splits(), start.splitIndex(), start.splitRows(), fragments.encoder());
        return new Emitter() {
            private @Nullable Progress progress = start;

            @Override
            public boolean emit() {
                Progress before = Objects.requireNonNull(progress);
                if (feed.peek() == null && before.fragments() == 0 && !step.evenIfEmpty()) {
                    try (Transaction transaction = run.begin()) {
                        checkpoint.finish(transaction, 0);
                    }
                    return false;
                }
                progress = write(step, fragments, feed, total, before, checkpoint);
                return progress != null;
            }

            @Override
            public void close() {
                try (rows) {
                    feed.close();
                }
            }
        };
    }

    /**
     * Returns null after the last FlowFile.
     *
     * @param total the rows of the whole step, if they are known and will fill each FlowFile but the last
     */
    private @Nullable Progress write(
            PlannedStep step,
            FragmentWriter fragments,
            RowFeed feed,
            OptionalLong total,
            Progress before,
            Checkpoint checkpoint) {
        try (Transaction transaction = run.begin()) {
            ProcessSession session = transaction.session();
            List<FragmentWriter.Written> written = total.isPresent()
                    ? fragments.writeUnordered(session, feed, total.getAsLong() - before.rows())
                    : List.of(fragments.write(session, session.create(), feed));
            long rows = written.stream().mapToLong(FragmentWriter.Written::rows).sum();
            long emitted = before.fragments() + written.size();
            RowFeed.Piece next = feed.peek();
            long delivered = before.rows() + rows;
            if (total.isPresent()
                    && (next == null
                            ? emitted > 1 && delivered != total.getAsLong()
                            : delivered >= total.getAsLong())) {
                throw IcebergReadException.data(
                        "The data files do not hold the %d rows that the table's metadata records, so fragment.count would be wrong. Set Max Rows per FlowFile to 0"
                                .formatted(total.getAsLong()));
            }
            OptionalLong count = OptionalLong.empty();
            if (next == null) {
                count = OptionalLong.of(emitted);
            } else if (total.isPresent()) {
                count = OptionalLong.of(
                        emitted + Math.ceilDiv(total.getAsLong() - before.rows() - rows, output.mostRows()));
            }
            long index = before.fragments();
            for (FragmentWriter.Written one : written) {
                FlowFile flowFile = fragments.number(transaction, one, index++, count);
                session.getProvenanceReporter()
                        .receive(flowFile, step.read().table().table().location());
                session.transfer(flowFile, Relationships.SUCCESS);
            }
            if (next == null) {
                checkpoint.finish(transaction, emitted);
                return null;
            }
            Progress after = before.after(written.size(), rows, next.splitIndex(), next.splitKey(), next.offset());
            checkpoint.reach(transaction, after);
            return after;
        }
    }
}
