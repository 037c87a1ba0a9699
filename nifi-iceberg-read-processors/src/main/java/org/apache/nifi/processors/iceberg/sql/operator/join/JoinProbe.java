package org.apache.nifi.processors.iceberg.sql.operator.join;

import java.util.List;
import java.util.Objects;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.RowSizes;
import org.apache.nifi.processors.iceberg.sql.expression.SelectionVector;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** Joins one batch of probe rows, a bounded number of pairs at a time. */
final class JoinProbe implements Source<Batch> {
    private final JoinOutput matching;
    private final Batch probe;
    private final int[] keys;
    private final BuildRowsByKey partners;
    private final boolean @Nullable [] buildMatched;
    private final boolean @Nullable [] probeMatched;
    private final @Nullable RowSizes largeRows;
    private final Cancellation cancellation;
    private int row;

    /** How many partners of that row have been tried. */
    private int tried;

    private boolean ended;

    /**
     * @param keys the number of each probe row's key, or -1
     * @param buildMatched marks the build rows that found a partner; threads share it, and only ever write true
     */
    JoinProbe(
            JoinOutput matching,
            Batch probe,
            int[] keys,
            BuildRowsByKey partners,
            boolean @Nullable [] buildMatched,
            Cancellation cancellation) {
        this(matching, probe, keys, partners, buildMatched, new Pass(null, true), cancellation);
    }

    /**
     * One of the times that the batch meets a part of the build side.
     *
     * @param matched the rows that have found a partner so far, if there are several passes
     */
    record Pass(boolean @Nullable [] matched, boolean isLast) {}

    JoinProbe(
            JoinOutput matching,
            Batch probe,
            int[] keys,
            BuildRowsByKey partners,
            boolean @Nullable [] buildMatched,
            Pass pass,
            Cancellation cancellation) {
        this.ended = !pass.isLast();
        this.matching = matching;
        this.probe = probe;
        this.keys = keys;
        this.partners = partners;
        this.buildMatched = buildMatched;
        this.cancellation = cancellation;
        this.probeMatched = matching.shape().probe() == JoinShape.Alone.NONE
                ? null
                : Objects.requireNonNullElseGet(pass.matched(), () -> new boolean[probe.size()]);
        RowSizes sizes = new RowSizes(partners.isUnique() ? List.of() : matching.repeated(probe));
        this.largeRows = sizes.isLarge() || partners.sizes().isLarge() ? sizes : null;
    }

    @Override
    public @Nullable Batch next() {
        while (row < probe.size()) {
            cancellation.check();
            JoinPairs pairs = partners.isUnique() && largeRows == null ? onlyPairs() : nextPairs();
            JoinOutput.Residual residual = matching.residual();
            if (residual != null && pairs.count > 0) {
                pairs.keep(residual.test().apply(pairs.gather(residual.columns(), probe, partners)));
            }
            mark(probeMatched, pairs.probeRows, pairs.count);
            mark(buildMatched, pairs.buildRows, pairs.count);
            if (matching.shape().pairs() && pairs.count > 0) {
                return matching.finishPairs().apply(pairs.gather(matching.paired(), probe, partners));
            }
        }
        Batch alone = ended || probeMatched == null ? null : alone(probeMatched);
        ended = true;
        return alone;
    }

    private JoinPairs onlyPairs() {
        SelectionVector found = KeyIndex.found(keys, probe.size());
        JoinPairs pairs = new JoinPairs(found.rows(), new int[found.count()], found.count());
        for (int i = 0; i < pairs.count; i++) {
            pairs.buildRows[i] = partners.row(keys[pairs.probeRows[i]]);
        }
        row = probe.size();
        return pairs;
    }

    /** Tries as many pairs as make a batch, leaving out those that can tell nothing new. */
    private JoinPairs nextPairs() {
        JoinPairs pairs = new JoinPairs(new int[Batch.PREFERRED_ROWS], new int[Batch.PREFERRED_ROWS], 0);
        boolean onlyMarks = !matching.shape().pairs();
        boolean firstDecides = onlyMarks && matching.residual() == null;
        int work = 0;
        long bytes = 0;
        while (row < probe.size() && work < Batch.PREFERRED_ROWS && bytes < RowSizes.BATCH_BYTES) {
            int start = keys[row] < 0 ? 0 : partners.start(keys[row]);
            int end = keys[row] < 0 ? 0 : partners.end(keys[row]);
            if (start < end && onlyMarks && isSettled(start, firstDecides)) {
                end = start;
            } else if (firstDecides && probeMatched != null) {
                end = Math.min(end, start + 1);
            }
            int position = start + tried;
            long probeBytes = largeRows == null || position >= end ? 0 : largeRows.of(row);
            for (; position < end && work < Batch.PREFERRED_ROWS && bytes < RowSizes.BATCH_BYTES; position++) {
                int buildRow = partners.row(position);
                work++;
                if (!onlyMarks || buildMatched == null || !buildMatched[buildRow]) {
                    pairs.probeRows[pairs.count] = row;
                    pairs.buildRows[pairs.count++] = buildRow;
                    bytes += largeRows == null
                            ? 0
                            : probeBytes + partners.sizes().of(buildRow);
                }
            }
            tried = position < end ? position - start : 0;
            row += position < end ? 0 : 1;
        }
        return pairs;
    }

    /** Whoever marked the first build row of a key goes on to mark the others. */
    private boolean isSettled(int start, boolean firstDecides) {
        return probeMatched != null
                ? probeMatched[row]
                : firstDecides && tried == 0 && buildMatched != null && buildMatched[partners.row(start)];
    }

    private static void mark(boolean @Nullable [] matched, int[] rows, int count) {
        for (int i = 0; matched != null && i < count; i++) {
            matched[rows[i]] = true;
        }
    }

    private @Nullable Batch alone(boolean[] matched) {
        boolean wanted = matching.shape().probe().includes(true);
        int[] rows = new int[probe.size()];
        int count = 0;
        for (int probeRow = 0; probeRow < probe.size(); probeRow++) {
            rows[count] = probeRow;
            count += matched[probeRow] == wanted ? 1 : 0;
        }
        Batch kept = Vectors.keep(probe, rows, count);
        return kept == null ? null : matching.finishProbe().apply(kept);
    }

    @Override
    public void close() {}
}
