package org.apache.nifi.processors.iceberg.sql.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.memory.MemoryLease;
import org.apache.nifi.processors.iceberg.resource.FileCache;
import org.apache.nifi.processors.iceberg.sql.SqlQuery;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.apache.nifi.processors.iceberg.testing.SqlTables;
import org.apache.nifi.processors.iceberg.testing.TestResources;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bloom filters, dictionaries, page indexes and the cache save reads, and never cost a row. */
class ReadLessTest {
    private static final int ROWS = 60_000;
    private static final Schema SCHEMA = SqlTables.schema(
            "scattered",
            "long",
            "code",
            "string",
            "kind",
            "string",
            "amount",
            "decimal(30,2)",
            "day",
            "date",
            "noise",
            "long",
            "tags",
            Types.ListType.ofOptional(100, Types.IntegerType.get()));
    private static Warehouse warehouse;

    @BeforeAll
    static void createTables(@TempDir Path folder) {
        warehouse = new Warehouse(folder);
        Map<String, String> properties = new HashMap<>(Map.of(
                TableProperties.PARQUET_PAGE_ROW_LIMIT,
                "500",
                TableProperties.PARQUET_PAGE_SIZE_BYTES,
                "4000",
                TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES,
                "600000",
                TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES,
                "131072",
                TableProperties.ORC_STRIPE_SIZE_BYTES,
                "200000",
                "orc.row.index.stride",
                "1000"));
        Stream.of("scattered", "code", "amount")
                .forEach(column ->
                        properties.put(TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX + column, "true"));
        for (FileFormat format : List.of(FileFormat.PARQUET, FileFormat.ORC)) {
            Table table = warehouse.create(
                    format.name().toLowerCase(Locale.ROOT), SCHEMA, PartitionSpec.unpartitioned(), properties);
            TableWriter writer = new TableWriter(table, format);
            DataFile file = writer.append(IntStream.range(0, ROWS)
                            .mapToObj(id -> row(writer, id))
                            .toList())
                    .getFirst();
            table.newRowDelta()
                    .addDeletes(writer.positionDeletes(file, 31_001, 31_500))
                    .commit();
        }
    }

    private static Record row(TableWriter writer, int id) {
        long scattered = id * 7919L % ROWS * 2;
        return writer.row(
                id,
                scattered,
                "c" + scattered,
                id % 2 == 0 ? "a" : id == 777 ? "m" : "z",
                BigDecimal.valueOf(scattered - ROWS, 2),
                id % 9 == 0 || id / 2000 == 3 ? null : LocalDate.ofEpochDay(id / 100),
                new SplittableRandom(id).nextLong(),
                Collections.nCopies(id % 4, id));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '#', textBlock = """
            parquet WHERE id = 31000 => 1 => 12
            parquet WHERE id BETWEEN 30990 AND 31510 => 519 => 12
            parquet WHERE id IN (5, 20000, 20001, 59999) => 4 => 8
            parquet WHERE id < 10 OR day = DATE '1971-01-01' => 99 => 8
            parquet WHERE day < DATE '1970-01-02' AND id > 50 => 43 => 12
            parquet WHERE scattered = 5000 => 1 => 8
            parquet WHERE scattered = 5001 => 0 => 12
            parquet WHERE code IN ('c5000', 'c7') => 1 => 8
            parquet WHERE amount = -550.00 => 1 => 6
            parquet WHERE kind = 'q' => 0 => 12
            parquet WHERE kind = 'm' => 1 => 2
            parquet WHERE id IN (SELECT id * 3 FROM parquet WHERE id = 7000) => 1 => 8
            orc WHERE id BETWEEN 30990 AND 31510 => 519 => 2
            orc WHERE day > DATE '1971-08-20' AND code <> '' => 267 => 2
            """)
    void aSelectiveQueryReadsLittle(String from, int rows, int saving) {
        Queries queries = Queries.on(warehouse);
        long whole = queries.run("SELECT * FROM " + from.split(" ")[0]).bytesRead();

        assertThat(queries.rows("SELECT *, _pos FROM " + from))
                .hasSize(rows)
                .allMatch(row -> row.getLast().toString().equals(row.getFirst().toString()));
        assertThat(queries.run("SELECT * FROM " + from).bytesRead()).isLessThan(whole / saving);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id LIMIT 3",
                "id DESC LIMIT 3 OFFSET 2",
                "day, noise LIMIT 150",
                "day DESC, id LIMIT 95",
                "day NULLS FIRST, id DESC LIMIT 5",
                "noise LIMIT 9000",
                "kind, scattered LIMIT 4"
            })
    void theFirstRowsAreThoseOfAWholeSort(String order) {
        String sql = "SELECT * FROM parquet WHERE id % 7 > 0 ORDER BY " + order;

        assertThat(Queries.on(warehouse).run(sql).rows())
                .isEqualTo(Queries.on(warehouse).run(SqlQuery.parse(sql), false).rows());
    }

    @ParameterizedTest
    @ValueSource(strings = {"x", "x DESC"})
    void theLimitOfASortSkipsFilesWhereverTheyCome(String order, @TempDir Path folder) {
        SqlTables tables = new SqlTables(folder);
        Table table = tables.of("t", "long", (Object) null);
        IntStream.range(0, 8)
                .forEach(file -> SqlTables.append(
                        table,
                        file,
                        new Random(file)
                                .longs(10_000, (long) file << 40, file + 1L << 40)
                                .boxed()
                                .toArray()));
        String sql = "SELECT * FROM t ORDER BY " + order + " LIMIT 5";

        assertThat(tables.queries().rows(sql)).hasSize(5);
        assertThat(tables.queries().run(sql).filesOpened()).isEqualTo(2);
    }

    @Test
    void aPieceOfARowGroupReadsOnlyItsOwnPages(@TempDir Path folder) {
        SqlTables tables = new SqlTables(folder);
        Table table = tables.warehouse.create(
                "t", SqlTables.schema("x", Types.ListType.ofOptional(100, Types.LongType.get())));
        Random random = new Random(1);
        SqlTables.append(
                table,
                0,
                IntStream.range(0, 400_000)
                        .mapToObj(id -> random.longs(id % 3).boxed().toList())
                        .toArray());

        Queries.Answer whole = tables.queries().onThreads(1).run("SELECT * FROM t");
        Queries.Answer pieces = tables.queries().onThreads(4).run("SELECT * FROM t");

        assertThat(pieces.rows()).isEqualTo(whole.rows());
        assertThat(pieces.bytesRead()).isBetween(whole.bytesRead() + 1, whole.bytesRead() * 3 / 2);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void threadsShareOneLargeRowGroupAndKeepItsOrder(int threads, @TempDir Path folder) {
        SqlTables tables = new SqlTables(folder);
        Table table = tables.warehouse.create("t", SqlTables.schema("x", "int"));
        DataFile file = SqlTables.append(
                table,
                0,
                IntStream.range(0, 200_001)
                        .mapToObj(id -> id % 23 == 0 ? null : id % 1000)
                        .toArray());
        table.newRowDelta()
                .addDeletes(new TableWriter(table).positionDeletes(file, 66_666, 66_667))
                .commit();

        assertThat(tables
                        .queries()
                        .onThreads(threads)
                        .run("SELECT id FROM t WHERE x IS NOT DISTINCT FROM IF(id % 23 > 0, _pos % 1000)")
                        .rows()
                        .stream()
                        .map(List::getFirst)
                        .toList())
                .isEqualTo(IntStream.range(0, 200_001)
                        .filter(id -> id != 66_666 && id != 66_667)
                        .boxed()
                        .toList());
    }

    @Test
    void aSecondRunReadsNoManifestFooterOrDeleteFile(@TempDir Path folder) throws IOException {
        SqlTables tables = new SqlTables(folder);
        Table table = tables.warehouse.create("t", SqlTables.schema("x", "string"));
        DeleteFile deletes = new TableWriter(table).positionDeletes(SqlTables.append(table, 1, "a", "b"), 0);
        table.newRowDelta().addDeletes(deletes).commit();
        MemoryBudget budget = new MemoryBudget(TestResources.AMPLE);
        try (FileCache cache = new FileCache(budget)) {
            Queries queries = Queries.on(table).with(cache);
            long first = queries.run("SELECT x FROM t").bytesRead();
            FileUtils.listFiles(folder.toFile(), new String[] {"avro"}, true).forEach(FileUtils::deleteQuietly);
            table.io().deleteFile(deletes.location());

            assertThat(queries.run("SELECT x FROM t").rows()).containsExactly(List.of("b"));
            assertThat(queries.run("SELECT x FROM t").bytesRead()).isLessThan(first / 4);
            assertThatThrownBy(() -> Queries.on(table)
                            .with(new FileCache(new MemoryBudget(TestResources.AMPLE)))
                            .run("SELECT x FROM t"))
                    .hasMessageContaining("manifest list");
            assertThat(budget.used()).isPositive();
            try (MemoryLease other = budget.lease(Cancellation.NEVER, Monitor.NONE)) {
                other.essential("all of it").reserve(budget.limit());
            }
            assertThat(budget.used()).isZero();
        }
    }

    @Test
    void aQueryThatIsUsedTwiceRunsOnceForTheRowsThatEitherWants() {
        String sql = """
                WITH days AS (SELECT day, kind, COUNT(*) AS n, SUM(id) AS total FROM parquet GROUP BY day, kind)
                SELECT a.n, b.total FROM days a, days b WHERE a.day = DATE '1970-01-02' AND b.day = DATE '1970-01-03' AND a.kind = b.kind""";
        Queries.Answer answer = Queries.on(warehouse).run(sql);

        assertThat(Queries.on(warehouse).rows(sql)).hasSize(2);
        assertThat(answer.scans())
                .singleElement()
                .extracting(scan -> scan.pruning().toString())
                .asString()
                .contains("day");
        assertThat(answer.filesOpened()).isEqualTo(1);
    }
}
