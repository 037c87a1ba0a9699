package org.apache.nifi.processors.iceberg.sql.optimise;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.BlobMetadata;
import org.apache.iceberg.GenericBlobMetadata;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.memory.MemoryPool;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A join that holds its larger side spills under this pool, so the bytes spilled tell which side was taken for the smaller. */
class EstimatesTest {
    private static final int MANY = 100_000;
    private static final int FEW = 20_000;
    private static final Schema SCHEMA = new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.required(2, "status", Types.StringType.get()),
            Types.NestedField.optional(3, "closed", Types.IntegerType.get()),
            Types.NestedField.required(4, "kind", Types.StringType.get()));

    @TempDir
    private static Path folder;

    private static Warehouse warehouse;

    @BeforeAll
    static void writeTables() {
        warehouse = new Warehouse(folder);
        for (String name : List.of("many", "counted", "few")) {
            Table table = warehouse.create(name, SCHEMA);
            TableWriter writer = new TableWriter(table);
            int rows = name.equals("few") ? FEW : MANY;
            for (int file = 0; file < 4; file++) {
                writer.append(LongStream.range(file * rows / 4, (file + 1) * rows / 4)
                        .mapToObj(id -> writer.row(id, "done", null, id == 0 || id % 9973 == 1 ? "rare" : "usual"))
                        .toList());
            }
            if (name.equals("counted")) {
                long snapshot = table.currentSnapshot().snapshotId();
                BlobMetadata sketch = new GenericBlobMetadata(
                        "apache-datasketches-theta-v1", snapshot, 4, List.of(4), Map.of("ndv", "2"));
                table.updateStatistics()
                        .setStatistics(new GenericStatisticsFile(
                                snapshot, folder + "/unread.puffin", 100, 50, List.of(sketch)))
                        .commit();
            }
        }
    }

    private static Queries.Answer join(String table, String condition) {
        return Queries.on(warehouse)
                .with(new MemoryPool(3 << 20))
                .run(
                        "SELECT COUNT(*), MAX(a.status || a.kind || b.kind) FROM %s a JOIN few b ON a.id = b.id + 0 WHERE %s"
                                .formatted(table, condition));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            many    | a.status = 'done'
            many    | a.closed IS NULL AND a.status IN ('done', 'open')
            many    | a.id >= 0 AND a.id < 1000000 AND a.status = 'done'
            counted | a.kind = 'usual'
            """)
    void aConditionThatKeepsMostRowsLeavesItsTableTheLarger(String table, String condition) {
        Queries.Answer answer = join(table, condition);

        assertThat((Long) answer.rows().getFirst().getFirst()).isBetween(FEW - 4L, (long) FEW);
        assertThat(answer.bytesSpilled()).isZero();
    }

    @Test
    void aWrongGuessCostsASpillAndNoRow() {
        Queries.Answer answer = join("many", "a.kind = 'usual'");

        assertThat(answer.rows().getFirst().getFirst()).isEqualTo(FEW - 4L);
        assertThat(answer.bytesSpilled()).isPositive();
    }

    @Test
    void aConditionOnAWindowsPartitionKeyPrunesFilesAndNoOtherDoes() {
        String sql =
                "SELECT place FROM (SELECT id, ROW_NUMBER() OVER (%s ORDER BY id DESC) place FROM many) t WHERE id = 7";

        Queries.Answer byKey = Queries.on(warehouse).run(sql.formatted("PARTITION BY id"));
        Queries.Answer whole = Queries.on(warehouse).run(sql.formatted("PARTITION BY status"));

        assertThat(byKey.rows()).containsExactly(List.of(1L));
        assertThat(byKey.filesOpened()).isEqualTo(1);
        assertThat(whole.rows()).containsExactly(List.of(MANY - 7L));
    }

    @Test
    void aFrameThatIsAddedToANamedWindowCounts() {
        assertThat(
                        Queries.on(warehouse)
                                .column(
                                        "SELECT COUNT(*) OVER (w ROWS 1 PRECEDING) FROM few WHERE id < 4 WINDOW w AS (ORDER BY id) ORDER BY id"))
                .containsExactly(1L, 2L, 2L, 2L);
    }
}
