package org.apache.nifi.processors.iceberg.sql.scan;

import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.Schema;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.sql.context.HeldTable;
import org.apache.nifi.processors.iceberg.sql.context.QueryContext;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.sql.plan.ColumnPath;
import org.apache.nifi.processors.iceberg.sql.plan.TableShape;
import org.apache.nifi.processors.iceberg.work.Source;

/** What a name in a FROM clause stands for in one run. */
public sealed interface QueryTable permits DataTable, MetadataTable, ChangesTable, QueryTable.Held {
    Schema schema();

    /** An estimate. */
    long rows();

    OpenScan open(List<ColumnPath> columns, ScanFilter filter, QueryContext context);

    default TableShape shape(List<String> name) {
        return new TableShape(name, schema().asStruct(), Long.highestOneBit(rows()), Set.of());
    }

    /** Rows that no catalog has. */
    record Held(HeldTable table) implements QueryTable {
        @Override
        public Schema schema() {
            return new Schema(table.type().fields());
        }

        @Override
        public long rows() {
            return table.size();
        }

        @Override
        public OpenScan open(List<ColumnPath> columns, ScanFilter filter, QueryContext context) {
            return new FilteringScan(
                    null,
                    () -> Source.<Supplier<Batch>>of(table.batches())
                            .<Part>map(batch -> () -> Source.of(List.of(batch.get()))),
                    new PathProjection(table.type(), columns),
                    filter);
        }
    }
}
