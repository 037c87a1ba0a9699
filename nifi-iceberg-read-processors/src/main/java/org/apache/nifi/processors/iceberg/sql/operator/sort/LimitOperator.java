package org.apache.nifi.processors.iceberg.sql.operator.sort;

import java.util.List;
import java.util.function.Supplier;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Operator;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.jspecify.annotations.Nullable;

/** Passes on a range of its input's rows, and stops reading after the last. */
final class LimitOperator implements Operator {
    private final Operator input;
    private final Supplier<RowRange> range;
    private final Execution run;

    LimitOperator(Operator input, Supplier<RowRange> range, Execution run) {
        this.input = input;
        this.range = range;
        this.run = run;
    }

    @Override
    public Source<Part> parts(List<KeyFilter> filters) {
        RowRange wanted = range.get();
        return wanted.isEmpty() ? Sources.empty() : Source.of(List.<Part>of(() -> new Limited(read(), wanted)));
    }

    /** The first part is usually enough, so no other is opened until it has ended. */
    private Source<Batch> read() {
        Source<Part> parts = input.parts(List.of());
        Part first = () -> {
            Part part = parts.next();
            return part == null ? Sources.empty() : part.open();
        };
        Part rest = () -> run.inOrder(Sources.generate(parts::next));
        return Sources.whenClosed(Source.of(List.of(first, rest)).flatMap(Part::open), parts::close);
    }

    private static final class Limited implements Source<Batch> {
        private final Source<Batch> batches;
        private final RowRange wanted;
        private long position;

        Limited(Source<Batch> batches, RowRange wanted) {
            this.batches = batches;
            this.wanted = wanted;
        }

        @Override
        public @Nullable Batch next() {
            while (position < wanted.to()) {
                Batch batch = batches.next();
                if (batch == null) {
                    return null;
                }
                int from = Math.clamp(wanted.from() - position, 0, batch.size());
                int to = Math.clamp(wanted.to() - position, 0, batch.size());
                position += batch.size();
                if (from < to) {
                    return batch.slice(from, to);
                }
            }
            return null;
        }

        @Override
        public void close() {
            batches.close();
        }
    }
}
