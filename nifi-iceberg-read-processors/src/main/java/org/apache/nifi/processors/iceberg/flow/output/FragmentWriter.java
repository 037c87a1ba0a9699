package org.apache.nifi.processors.iceberg.flow.output;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.iceberg.types.Types;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processors.iceberg.batch.Rows;
import org.apache.nifi.processors.iceberg.flow.run.Attributes;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.flow.run.Transaction;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** Writes the FlowFiles of one result, and numbers them. */
public final class FragmentWriter {

    private final Resources resources;
    private final OutputSettings output;

    private final FlowFileEncoder encoder;
    private final Map<String, String> attributes;
    private final String stem;
    private final String identifier;

    /** A FlowFile that is written, but not yet numbered or routed. */
    public record Written(FlowFile flowFile, long rows, Map<String, String> attributes) {}

    /** @param stem what the file names start with */
    public FragmentWriter(
            Run run,
            OutputSettings output,
            Types.StructType type,
            Map<String, String> attributes,
            String stem,
            String identifier) {
        this.resources = run.resources();
        this.output = output;

        this.attributes = attributes;
        this.stem = stem;
        this.identifier = identifier;
        encoder = new FlowFileEncoder(run, output.format(), type, attributes);
    }

    public FlowFileEncoder encoder() {
        return encoder;
    }

    /** Fills one FlowFile from the feed, which may be at its end. */
    public Written write(ProcessSession session, FlowFile flowFile, RowFeed feed) {
        Portion portion = new Portion(feed, output.mostRows());
        try (OutputStream out = session.write(flowFile)) {
            Map<String, String> written = encoder.write(portion, out);
            return new Written(flowFile, portion.rows, written);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /**
     * Fills the next FlowFiles from rows whose order does not matter, and whose number is known: side by side, where that
     * is faster. Which rows each gets depends only on the settings, so that a repeated FlowFile has the same ones.
     */
    public List<Written> writeUnordered(ProcessSession session, RowFeed feed, long rowsLeft) {
        long left = Math.ceilDiv(rowsLeft, output.mostRows());
        int threads = resources.workers().threads();
        // The last FlowFiles join the round before them, or they would keep only some of the threads busy.
        int lanes = (int) (left < 2L * threads ? left : threads);
        if (lanes < 2 || threads < 2 || !output.mayWriteSideBySide()) {
            return List.of(write(session, session.create(), feed));
        }
        try (ParallelFragments open = new ParallelFragments(resources, encoder, lanes)) {
            for (int lane = 0; lane < lanes; lane++) {
                open.add(session, new Portion(feed, Math.min(output.mostRows(), rowsLeft - lane * output.mostRows())));
            }
            return open.fill();
        }
    }

    /** @param count the number of all the result's FlowFiles, if it is known */
    public FlowFile number(Transaction transaction, Written written, long index, OptionalLong count) {
        Map<String, String> all = new HashMap<>(attributes);
        all.putAll(written.attributes());
        if (index > 0) {
            all.remove(Attributes.SCHEMA_CHANGE);
        }
        all.put(Attributes.RECORD_COUNT, Long.toString(written.rows()));
        all.put(Attributes.FILENAME, Attributes.filename(stem, identifier, index, encoder.fileExtension()));
        all.put(Attributes.FRAGMENT_ID, identifier);
        all.put(Attributes.FRAGMENT_INDEX, Long.toString(index));
        count.ifPresent(known -> all.put(Attributes.FRAGMENT_COUNT, Long.toString(known)));
        transaction.count("Records read", written.rows());
        return transaction.session().putAllAttributes(written.flowFile(), all);
    }

    /** The rows of one FlowFile. */
    final class Portion implements Source<Rows> {
        private final RowFeed feed;
        private final long mostRows;
        private long rows;

        Portion(RowFeed feed, long mostRows) {
            this.feed = feed;
            this.mostRows = mostRows;
        }

        long rows() {
            return rows;
        }

        @Override
        public @Nullable Rows next() {
            return next(Long.MAX_VALUE);
        }

        @Nullable
        Rows next(long most) {
            resources.check();
            Rows next = feed.take(Math.min(most, mostRows - rows));
            rows += next == null ? 0 : next.size();
            return next;
        }

        @Override
        public void close() {}
    }
}
