package org.apache.nifi.processors.iceberg.sql.operator.pipeline;

import java.util.List;
import java.util.function.Supplier;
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

        /** Whether opening it waits until the parts before it have been read. */
        default boolean followsOthers() {
            return false;
        }

        /** The same part with other batches. */
        default Part through(Supplier<Source<Batch>> batches) {
            boolean follows = followsOthers();
            return new Part() {
                @Override
                public Source<Batch> open() {
                    return batches.get();
                }

                @Override
                public boolean followsOthers() {
                    return follows;
                }
            };
        }
    }
}
