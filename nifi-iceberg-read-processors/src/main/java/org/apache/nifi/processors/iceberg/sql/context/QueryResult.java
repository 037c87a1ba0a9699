package org.apache.nifi.processors.iceberg.sql.context;

import java.util.List;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.work.Source;

/** The rows of one run of a query. Closing it releases all that the run holds. */
public interface QueryResult extends Source<Batch> {
    /** The result's columns, with unique names and field ids. */
    Types.StructType type();

    /** The query's table scans in plan order, as known before the first row. */
    List<ScanReport> scans();
}
