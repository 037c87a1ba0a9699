package org.apache.nifi.processors.iceberg.sql.operator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Struct;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.memory.MemoryPool;
import org.apache.nifi.processors.iceberg.read.file.ReadCounters;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.sql.SqlQuery;
import org.apache.nifi.processors.iceberg.sql.context.QueryContext;
import org.apache.nifi.processors.iceberg.sql.context.SqlClock;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.apache.nifi.processors.iceberg.testing.TestResources;
import org.assertj.core.util.Files;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** The {@link SampleTables} here and in DuckDB, shared by all tests. Every query must leave the memory pool empty. */
final class SideBySide implements AutoCloseable {
    private static final double TOLERANCE = 1e-9;

    private final File folder = Files.newTemporaryFolder();
    private final Map<String, PinnedTable> tables = new HashMap<>();
    private final Connection duckDb;

    static final class Resolver implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == SideBySide.class;
        }

        @Override
        public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL).getOrComputeIfAbsent(SideBySide.class);
        }
    }

    SideBySide() throws SQLException {
        Warehouse warehouse = new SampleTables(folder.toPath()).warehouse();
        duckDb = DriverManager.getConnection("jdbc:duckdb:");
        try (Statement statement = duckDb.createStatement()) {
            statement.execute("SET default_null_order = 'nulls_last'; SET integer_division = true; SET threads = 1");
            for (String name : List.of("a", "b", "big")) {
                tables.put(
                        name,
                        PinnedTable.current(
                                warehouse.catalog().loadTable(TableIdentifier.of(Warehouse.NAMESPACE, name))));
                statement.execute("CREATE TABLE %s AS FROM read_parquet('%s/db/%s/data/*.parquet')"
                        .formatted(name, folder, name));
            }
        }
    }

    Queries queries() {
        return new Queries(name -> tables.get(name.getLast()));
    }

    long largestBatchBytes(String sql) {
        try (Resources resources = TestResources.of(2)) {
            QueryContext context = new QueryContext(
                    name -> tables.get(name.getLast()),
                    List.of(),
                    new SqlClock(ZoneOffset.UTC, Queries.NOW),
                    new MemoryPool(256 << 20),
                    new ReadOptions(true, resources, new ReadCounters()),
                    true);
            return Collections.max(
                    Batches.drain(SqlQuery.parse(sql).open(context).map(Batch::bytes)));
        }
    }

    void assertSame(String sql) {
        compare(sql, false);
    }

    void assertSameOrder(String sql) {
        compare(sql, true);
    }

    /** Returns how many bytes were spilled. */
    long assertSameWithin(long memoryBytes, String sql) {
        return compare(sql, false, memoryBytes);
    }

    long assertSameOrderWithin(long memoryBytes, String sql) {
        return compare(sql, true, memoryBytes);
    }

    /** With ample memory, and with so little that everything spills. */
    private void compare(String sql, boolean ordered) {
        compare(sql, ordered, 256 << 20);
        compare(sql, ordered, sql.contains("big") ? 512 << 10 : 0);
    }

    /** Compares seeded queries, and reports all that differ. */
    void assertSameForSeeds(Function<Random, String> query, boolean ordered) {
        int first = Integer.getInteger("operator.seed", 0);
        List<String> failures = new ArrayList<>();
        for (int seed = first; seed < first + Integer.getInteger("operator.queries", 50); seed++) {
            String sql = query.apply(new Random(new SplittableRandom(seed).nextLong()));
            try {
                compare(sql, ordered);
            } catch (AssertionError failure) {
                failures.add("Seed " + seed + ": " + failure.getMessage());
            }
        }
        assertThat(failures)
                .withFailMessage(() -> failures.size() + " differ:\n" + String.join("\n", failures))
                .isEmpty();
    }

    private long compare(String sql, boolean ordered, long memoryBytes) {
        Queries.Answer answer;
        MemoryPool pool = new MemoryPool(memoryBytes);
        List<List<Object>> actual;
        List<List<Object>> expected;
        try {
            answer = queries()
                    .with(pool)
                    .onThreads(1 + Math.floorMod(sql.hashCode(), 3))
                    .run(sql);
            actual = normal(answer.rows(), ordered);
            expected = normal(duckDbRows(sql), ordered);
        } catch (RuntimeException | SQLException | AssertionError failure) {
            throw new AssertionError(sql + "\n  failed within " + memoryBytes + " bytes: " + failure, failure);
        }
        for (int row = 0; row < Math.max(actual.size(), expected.size()); row++) {
            Object ours = row < actual.size() ? actual.get(row) : "nothing";
            Object theirs = row < expected.size() ? expected.get(row) : "nothing";
            if (!isClose(ours, theirs)) {
                throw new AssertionError("%s\n  within %d bytes, row %d of %d is %s, but of DuckDB's %d it is %s"
                        .formatted(sql, memoryBytes, row, actual.size(), ours, expected.size(), theirs));
            }
        }
        assertThat(pool.usedBytes()).as(sql).isZero();
        return answer.bytesSpilled();
    }

    private List<List<Object>> duckDbRows(String sql) throws SQLException {
        try (Statement statement = duckDb.createStatement();
                ResultSet result = statement.executeQuery(sql.replace(") IGNORE NULLS", " IGNORE NULLS)"))) {
            List<List<Object>> rows = new ArrayList<>();
            int width = result.getMetaData().getColumnCount();
            while (result.next()) {
                List<Object> row = new ArrayList<>();
                for (int column = 1; column <= width; column++) {
                    row.add(fromJdbc(result.getObject(column)));
                }
                rows.add(row);
            }
            return rows;
        }
    }

    private static Object fromJdbc(Object value) throws SQLException {
        return switch (value) {
            case LocalDate date -> date.toEpochDay();
            case Timestamp timestamp -> DateTimeUtil.microsFromTimestamp(timestamp.toLocalDateTime());
            case Blob blob -> ByteBuffer.wrap(blob.length() == 0 ? new byte[0] : blob.getBytes(1, (int) blob.length()));
            case Array array -> fromJdbc(array.getArray());
            case Struct struct -> fromJdbc(struct.getAttributes());
            case Object[] elements -> {
                List<Object> list = new ArrayList<>();
                for (Object element : elements) {
                    list.add(fromJdbc(element));
                }
                yield list;
            }
            case null, default -> value;
        };
    }

    private static List<List<Object>> normal(List<List<Object>> rows, boolean ordered) {
        Stream<List<Object>> normal =
                rows.stream().map(row -> row.stream().map(SideBySide::normal).toList());
        return (ordered ? normal : normal.sorted(SideBySide::compareRows)).toList();
    }

    private static Object normal(Object value) {
        return switch (value) {
            case Double number -> number + 0.0;
            case Float number -> number + 0.0;
            case Number number -> new BigDecimal(number.toString()).stripTrailingZeros();
            case ByteBuffer bytes -> HexFormat.of().formatHex(ByteBuffers.toByteArray(bytes));
            case List<?> list -> list.stream().map(SideBySide::normal).toList();
            case null, default -> value;
        };
    }

    private static int compareRows(List<Object> left, List<Object> right) {
        for (int column = 0; column < left.size(); column++) {
            Object first = left.get(column);
            Object second = right.get(column);
            int order;
            if (first == null || second == null) {
                order = Boolean.compare(first == null, second == null);
            } else if (first instanceof BigDecimal one && second instanceof BigDecimal other) {
                order = one.compareTo(other);
            } else if (first instanceof Double one && second instanceof Double other) {
                order = one.compareTo(other);
            } else {
                order = first.toString().compareTo(second.toString());
            }
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }

    /** Exact, unless one side computed in floating point. */
    private static boolean isClose(Object ours, Object theirs) {
        if (ours instanceof List<?> left && theirs instanceof List<?> right) {
            return left.size() == right.size()
                    && IntStream.range(0, left.size()).allMatch(i -> isClose(left.get(i), right.get(i)));
        }
        if (ours instanceof Number left
                && theirs instanceof Number right
                && (left instanceof Double || right instanceof Double)) {
            double difference = Math.abs(left.doubleValue() - right.doubleValue());
            return Double.compare(left.doubleValue(), right.doubleValue()) == 0
                    || (Double.isFinite(difference)
                            && difference <= TOLERANCE * Math.max(1, Math.abs(right.doubleValue())));
        }
        return Objects.equals(ours, theirs);
    }

    @Override
    public void close() throws SQLException {
        duckDb.close();
        Files.delete(folder);
    }
}
