package org.apache.nifi.processors.iceberg.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.memory.MemoryPool;
import org.apache.nifi.processors.iceberg.read.file.ReadCounters;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.spill.SpillFolder;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.sql.context.QueryContext;
import org.apache.nifi.processors.iceberg.sql.context.SqlClock;
import org.apache.nifi.processors.iceberg.storage.file.ReadOnlyFileIO;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.apache.nifi.processors.iceberg.testing.SqlTables;
import org.apache.nifi.processors.iceberg.testing.TestResources;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class StoppedQueryTest {
    /** So many that their plan reserves memory. */
    private static final int FILES = 200;

    @Test
    @Timeout(60)
    void aScanThatIsPlannedAfterItsQueryHasEndedIsClosed(@TempDir Path folder) throws InterruptedException {
        Table table = new SqlTables(folder).of("t", "int", 1);
        AppendFiles append = table.newAppend();
        for (int file = 0; file < FILES; file++) {
            append.appendFile(DataFiles.builder(table.spec())
                    .withPath(folder.resolve(file + ".parquet").toString())
                    .withFileSizeInBytes(100)
                    .withRecordCount(1)
                    .build());
        }
        append.commit();
        CompletableFuture<Thread> waiting = new CompletableFuture<>();
        CompletableFuture<Void> answer = new CompletableFuture<>();
        // The caller plans the first table itself, and is stopped once another thread waits for the second.
        Table first = beforeEachFile(table, () -> {
            waiting.join();
            Thread.currentThread().interrupt();
            throw new CancellationException();
        });
        Table second = beforeEachFile(table, () -> {
            waiting.complete(Thread.currentThread());
            answer.join();
        });
        MemoryBudget budget = new MemoryBudget(TestResources.AMPLE);

        try (Resources resources = Resources.open(2, budget, SpillFolder.shared(), Cancellation.NEVER, Monitor.NONE)) {
            QueryContext context = new QueryContext(
                    name -> PinnedTable.current(name.getLast().equals("a") ? first : second),
                    List.of(),
                    new SqlClock(ZoneOffset.UTC, Queries.NOW),
                    new MemoryPool(0),
                    new ReadOptions(true, resources, new ReadCounters()),
                    true);
            assertThatThrownBy(() -> SqlQuery.parse("SELECT id FROM a UNION ALL SELECT id FROM b")
                            .open(context))
                    .isInstanceOf(CancellationException.class);
            assertThat(Thread.interrupted()).isTrue();
            answer.complete(null);
            // A shared thread ends soon after its last task.
            waiting.join().join();

            assertThat(budget.used()).isZero();
        }
    }

    private static Table beforeEachFile(Table table, Runnable action) {
        ReadOnlyFileIO io = location -> {
            action.run();
            return table.io().newInputFile(location);
        };
        return new BaseTable(
                new StaticTableOperations(
                        ((HasTableOperations) table).operations().current(), io),
                table.name());
    }
}
