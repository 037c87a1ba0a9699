package org.apache.nifi.processors.iceberg.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.memory.MemoryPool;
import org.apache.nifi.processors.iceberg.read.file.ReadCounters;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.sql.SqlQuery;
import org.apache.nifi.processors.iceberg.sql.context.QueryContext;
import org.apache.nifi.processors.iceberg.sql.context.QueryParameter;
import org.apache.nifi.processors.iceberg.sql.context.QueryResult;
import org.apache.nifi.processors.iceberg.sql.context.ScanReport;
import org.apache.nifi.processors.iceberg.sql.context.SqlClock;
import org.apache.nifi.processors.iceberg.sql.context.TableResolver;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Workers;

/** Runs SQL text on some tables, with pushdown or without. */
public final class Queries {
    public static final Instant NOW = Instant.parse("2026-03-15T10:20:30.123456Z");
    private static final long MEMORY = 512L << 20;

    private final TableResolver tables;
    private SqlClock clock = new SqlClock(ZoneOffset.UTC, NOW);
    private List<QueryParameter> parameters = List.of();
    private MemoryPool memory = new MemoryPool(MEMORY);
    private Cancellation cancellation = Cancellation.NEVER;
    private int threads = 2;

    /** @param filesOpened the slices of data files that were read */
    public record Answer(Types.StructType type, List<List<Object>> rows, List<ScanReport> scans, long filesOpened) {
        public List<String> names() {
            return type.fields().stream().map(Types.NestedField::name).toList();
        }
    }

    public Queries(TableResolver tables) {
        this.tables = tables;
    }

    /** On the tables of a warehouse, each as it is when a query starts. */
    public static Queries on(Warehouse warehouse) {
        return new Queries(name -> PinnedTable.current(warehouse
                .catalog()
                .loadTable(
                        name.size() == 1
                                ? TableIdentifier.of(Warehouse.NAMESPACE, name.getFirst())
                                : TableIdentifier.of(name.toArray(String[]::new)))));
    }

    /** On one table, under any name. */
    public static Queries on(Table table) {
        return new Queries(name -> PinnedTable.current(table));
    }

    public Queries at(ZoneId zone, Instant now) {
        clock = new SqlClock(zone, now);
        return this;
    }

    public Queries with(QueryParameter... values) {
        parameters = List.of(values);
        return this;
    }

    public Queries with(MemoryPool pool) {
        memory = pool;
        return this;
    }

    public Queries with(Cancellation stop) {
        cancellation = stop;
        return this;
    }

    public Queries onThreads(int count) {
        threads = count;
        return this;
    }

    /** The rows in the form that {@link Vector#get} gives, after checking that pushdown does not change them. */
    public List<List<Object>> rows(String sql) {
        List<List<Object>> rows = run(sql).rows();
        assertThat(rows)
                .as("%s, against the rows without pushdown", sql)
                .containsExactlyInAnyOrderElementsOf(
                        run(SqlQuery.parse(sql), false).rows());
        return rows;
    }

    /** The first column of {@link #rows}. */
    public List<Object> column(String sql) {
        return rows(sql).stream().map(List::getFirst).toList();
    }

    public Answer run(String sql) {
        return run(SqlQuery.parse(sql), true);
    }

    public Answer run(SqlQuery query, boolean pushdown) {
        ReadCounters counters = new ReadCounters();
        try (Workers workers = new Workers("Test query", threads)) {
            ReadOptions read = new ReadOptions(true, workers, cancellation, counters);
            QueryResult result = query.open(new QueryContext(tables, parameters, clock, memory, read, pushdown));
            List<ScanReport> scans = result.scans();
            List<List<Object>> rows = Batches.rows(result.map(batch -> {
                assertThat(batch.columns().stream().map(Vector::type).toList())
                        .isEqualTo(result.type().fields().stream()
                                .map(Types.NestedField::type)
                                .toList());
                return batch;
            }));
            return new Answer(result.type(), rows, scans, counters.files.sum());
        }
    }
}
