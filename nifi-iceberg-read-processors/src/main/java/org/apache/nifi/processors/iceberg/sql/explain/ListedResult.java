package org.apache.nifi.processors.iceberg.sql.explain;

import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.sql.context.KnownRows;
import org.apache.nifi.processors.iceberg.sql.context.QueryResult;
import org.apache.nifi.processors.iceberg.sql.context.ScanReport;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.jspecify.annotations.Nullable;

/** Rows that are made when the first is asked for. */
public final class ListedResult implements QueryResult {
    private final Types.StructType type;
    private final List<ScanReport> scans;
    private final Source<Batch> batches;

    public ListedResult(
            Types.StructType type,
            List<ScanReport> scans,
            Supplier<List<List<@Nullable Object>>> rows,
            Runnable onClose) {
        this.type = type;
        this.scans = scans;
        this.batches = Sources.whenClosed(
                Sources.<Supplier<Batch>>concat(List.of(() -> Source.of(new KnownRows(type, rows.get()).batches())))
                        .map(Supplier::get),
                onClose);
    }

    @Override
    public Types.StructType type() {
        return type;
    }

    @Override
    public List<ScanReport> scans() {
        return scans;
    }

    @Override
    public @Nullable Batch next() {
        return batches.next();
    }

    @Override
    public void close() {
        batches.close();
    }
}
