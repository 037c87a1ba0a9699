package org.apache.nifi.processors.iceberg.sql.operator.pipeline;

import java.util.List;
import java.util.function.Function;
import org.apache.commons.collections4.ListUtils;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/**
 * A node of the plan in one run. Like a scan it gives parts that can be read side by side, so the work of all operators
 * up to the next one that must see every row is done on the thread that reads the file. Asking for the parts does that
 * blocking work, and may be repeated.
 */
@FunctionalInterface
public interface Operator extends ScanNode {
    /** An operator that does its work on each batch by itself. The function returns null for no rows. */
    static Source<Part> eachBatch(Source<Part> parts, Function<Batch, @Nullable Batch> function) {
        return parts.<Part>map(part -> part.through(() -> part.open().map(function)));
    }

    /** The same, where one batch can become many. */
    static Source<Part> expandEachBatch(Source<Part> parts, Function<Batch, Source<Batch>> function) {
        return parts.<Part>map(part -> part.through(() -> part.open().flatMap(function)));
    }

    /** Batches that are held somewhere, in their order, as parts that can be read side by side. */
    static <T> Source<Part> inParts(
            List<T> held, int batchesPerPart, Function<T, Batch> read, Cancellation cancellation) {
        return Source.<List<T>>of(ListUtils.partition(held, batchesPerPart))
                .<Part>map(some -> () -> Source.<T>of(some).map(one -> {
                    cancellation.check();
                    return read.apply(one);
                }));
    }
}
