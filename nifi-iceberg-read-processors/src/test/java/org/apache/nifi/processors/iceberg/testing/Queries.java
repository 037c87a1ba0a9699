package org.apache.nifi.processors.iceberg.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.apache.iceberg.BaseMetadataTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.memory.MemoryPool;
import org.apache.nifi.processors.iceberg.read.file.ReadCounters;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.resource.FileCache;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.spill.SpillFolder;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.sql.SqlQuery;
import org.apache.nifi.processors.iceberg.sql.context.QueryContext;
import org.apache.nifi.processors.iceberg.sql.context.QueryParameter;
import org.apache.nifi.processors.iceberg.sql.context.QueryResult;
import org.apache.nifi.processors.iceberg.sql.context.ScanReport;
import org.apache.nifi.processors.iceberg.sql.context.SqlClock;
import org.apache.nifi.processors.iceberg.sql.context.TableResolver;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;

/** Runs SQL text on some tables, with pushdown or without. */
public final class Queries {
    public static final Instant NOW = Instant.parse("2026-03-15T10:20:30.123456Z");
    private static final long MEMORY = 512L << 20;

    private final TableResolver tables;
    private SqlClock clock = new SqlClock(ZoneOffset.UTC, NOW);
    private List<QueryParameter> parameters = List.of();
    private MemoryPool memory = new MemoryPool(MEMORY);
    private long budget = TestResources.AMPLE;
    private SpillFolder folder = SpillFolder.shared();
    private Cancellation cancellation = Cancellation.NEVER;
    private int threads = 2;
    private FileCache cache = FileCache.NONE;

    /** @param filesOpened the slices of data files that were read */
    public record Answer(
            Types.StructType type,
            List<List<Object>> rows,
            List<ScanReport> scans,
            long filesOpened,
            long bytesRead,
            long bytesSpilled) {
        public List<String> names() {
            return type.fields().stream().map(Types.NestedField::name).toList();
        }
    }

    public Queries(TableResolver tables) {
        this.tables = tables;
    }

    /** On the tables of a warehouse, each as it is when a query starts. */
    public static Queries on(Warehouse warehouse) {
        return new Queries(name -> {
            Table table = warehouse
                    .catalog()
                    .loadTable(
                            name.size() == 1
                                    ? TableIdentifier.of(Warehouse.NAMESPACE, name.getFirst())
                                    : TableIdentifier.of(name.toArray(String[]::new)));
            if (table instanceof BaseMetadataTable) {
                throw IcebergReadException.configuration("No table " + name);
            }
            return PinnedTable.current(table);
        });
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

    public Queries withBudget(long bytes) {
        budget = bytes;
        return this;
    }

    public Queries with(SpillFolder disk) {
        folder = disk;
        return this;
    }

    public Queries with(Cancellation stop) {
        cancellation = stop;
        return this;
    }

    public Queries with(FileCache kept) {
        cache = kept;
        return this;
    }

    public Queries onThreads(int count) {
        threads = count;
        return this;
    }

    /** The rows in the form that {@link Vector#get} gives, after checking that neither pushdown nor spilling changes them. */
    public List<List<Object>> rows(String sql) {
        List<List<Object>> rows = run(sql).rows();
        assertThat(rows)
                .as("%s, against the rows without pushdown or memory", sql)
                .containsExactlyInAnyOrderElementsOf(
                        run(SqlQuery.parse(sql), false, new MemoryPool(0)).rows());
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
        return run(query, pushdown, memory);
    }

    /** A query that has ended holds nothing of the budget. */
    public Answer run(SqlQuery query, boolean pushdown, MemoryPool pool) {
        ReadCounters counters = new ReadCounters();
        MemoryBudget heap = new MemoryBudget(budget);
        LongAdder spilled = new LongAdder();
        Monitor monitor = (event, amount, description) -> spilled.add(event == Monitor.Event.SPILL ? amount : 0);
        try (Resources resources =
                Resources.open(threads, heap, folder, cancellation, monitor).with(cache)) {
            QueryResult result = query.open(new QueryContext(
                    tables, parameters, clock, pool, new ReadOptions(true, resources, counters), pushdown));
            List<ScanReport> scans = result.scans();
            List<List<Object>> rows = Batches.rows(result.map(batch -> {
                assertThat(batch.columns().stream().map(Vector::type).toList())
                        .isEqualTo(result.type().fields().stream()
                                .map(Types.NestedField::type)
                                .toList());
                return batch;
            }));
            for (int tries = 0; heap.used() > 0 && tries < 1000; tries++) {
                LockSupport.parkNanos(5_000_000);
            }
            assertThat(heap.used()).as("memory that is left reserved").isZero();
            return new Answer(result.type(), rows, scans, counters.files.sum(), counters.bytes.sum(), spilled.sum());
        }
    }
}
