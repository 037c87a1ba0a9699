package org.apache.nifi.processors.iceberg.sql.operator.pipeline;

import java.util.List;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.work.Source;

/** A leaf of a plan, as one run reads it. */
@FunctionalInterface
public interface ScanNode {
    /**
     * The leaf's rows as independent parts, in table order. A run may ask more than once, and closes each stream.
     *
     * @param filters what joins above have learnt: the scan may leave out any row that one of them rejects
     */
    Source<Part> parts(List<KeyFilter> filters);

    /** Some of the rows, such as one slice of a file. */
    @FunctionalInterface
    interface Part {
        /** Called on any thread, at most once. The batches have the columns of the leaf's row type, in its order. */
        Source<Batch> open();
    }
}
