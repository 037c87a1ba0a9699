package org.apache.nifi.processors.iceberg.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.sql.context.QueryParameter;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.apache.nifi.processors.iceberg.testing.SqlTables;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A parsed query keeps its plan, and nothing else, from run to run. */
class RepeatedQueryTest {
    private SqlTables tables;
    private Table table;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        tables = new SqlTables(folder);
        table = tables.of("t", "date", LocalDate.of(2026, 3, 14), LocalDate.of(2026, 3, 15));
    }

    @Test
    void eachRunHasItsOwnParametersClockAndSnapshot() {
        SqlQuery query = SqlQuery.parse("SELECT COUNT(*) FROM t WHERE x <= CURRENT_DATE AND id >= ?");
        Queries queries = tables.queries().with(new QueryParameter(null, "1", null));
        assertThat(query.parameterCount()).isEqualTo(1);
        assertThat(queries.run(query, true).rows()).containsExactly(List.of(2L));
        SqlTables.append(table, 3, LocalDate.of(2026, 3, 1));
        assertThat(queries.run(query, true).rows()).containsExactly(List.of(3L));
        assertThat(queries.with(new QueryParameter(null, "2", null))
                        .run(query, true)
                        .rows())
                .containsExactly(List.of(2L));
        assertThat(queries.at(ZoneOffset.UTC, Instant.parse("2026-03-02T00:00:00Z"))
                        .run(query, true)
                        .rows())
                .containsExactly(List.of(1L));
    }

    @Test
    void aNewSchemaGivesANewPlan() {
        SqlQuery query = SqlQuery.parse("SELECT * FROM t WHERE x IS NULL");
        assertThat(tables.queries().run(query, true).rows()).isEmpty();
        table.updateSchema().renameColumn("x", "old").commit();
        table.updateSchema().addColumn("x", Types.StringType.get()).commit();
        Queries.Answer answer = tables.queries().run(query, true);
        assertThat(answer.names()).containsExactly("id", "old", "x");
        assertThat(answer.rows()).hasSize(2);
    }

    @Test
    void threadsShareAQuery() throws Exception {
        SqlQuery query = SqlQuery.parse("SELECT a.id FROM t a JOIN t b ON a.x = b.x WHERE b.id = ?");
        try (ExecutorService threads = Executors.newFixedThreadPool(4)) {
            List<Future<List<List<Object>>>> runs = IntStream.range(0, 16)
                    .mapToObj(run -> threads.submit(() -> Queries.on(table)
                            .with(new QueryParameter(null, String.valueOf(1 + run % 2), null))
                            .run(query, true)
                            .rows()))
                    .toList();
            for (int run = 0; run < runs.size(); run++) {
                assertThat(runs.get(run).get()).containsExactly(List.of(1 + run % 2));
            }
        }
    }

    @Test
    void metadataTablesListFilesAtThePinnedSnapshot() {
        Snapshot first = table.currentSnapshot();
        table.manageSnapshots().createTag("first", first.snapshotId()).commit();
        SqlTables.append(table, 3, LocalDate.of(2026, 3, 1));
        Queries pinned = new Queries(name -> new PinnedTable(table, first, table.schema()));
        assertThat(pinned.rows("SELECT record_count, readable_metrics.id.upper_bound FROM \"t$files\""))
                .containsExactly(List.of(2L, 2));
        assertThat(pinned.column("SELECT added_snapshot_id FROM `t$manifests`")).containsExactly(first.snapshotId());
        assertThat(pinned.column("SELECT record_count FROM \"t$partitions\"")).containsExactly(2L);
        assertThat(tables.queries().column("SELECT record_count FROM db.\"t$partitions\""))
                .containsExactly(3L);
        assertThat(tables.queries().rows("""
                SELECT r.name, s.summary['added-records'] FROM "t$refs" r
                JOIN "t$snapshots" s USING (snapshot_id) JOIN "t$history" h ON h.snapshot_id = s.snapshot_id
                WHERE r.type = 'TAG' AND h.is_current_ancestor""")).containsExactly(List.of("first", "2"));
    }
}
