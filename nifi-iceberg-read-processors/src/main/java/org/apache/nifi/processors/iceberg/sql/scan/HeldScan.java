package org.apache.nifi.processors.iceberg.sql.scan;

import java.util.List;
import java.util.function.Supplier;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.sql.context.HeldTable;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode;
import org.apache.nifi.processors.iceberg.work.Source;

/** A scan of rows that are held outside any table. */
public record HeldScan(HeldTable table, PathProjection columns, ScanFilter filter) implements ScanNode {
    @Override
    public Source<Part> parts(List<KeyFilter> filters) {
        return Source.<Supplier<Batch>>of(table.batches())
                .<Part>map(
                        batch -> () -> Source.<Batch>of(List.of(batch.get())).map(all -> filter.select(all, columns)));
    }
}
