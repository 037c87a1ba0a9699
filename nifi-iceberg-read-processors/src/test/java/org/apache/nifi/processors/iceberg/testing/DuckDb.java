package org.apache.nifi.processors.iceberg.testing;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.Blob;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** DuckDB as an oracle, set to this project's semantics, and a form in which its rows and ours can be compared. */
public final class DuckDb implements AutoCloseable {
    /** Averages and quotients differ in their last digits, since DuckDB computes them as doubles. */
    private static final double TOLERANCE = 1e-9;

    private final Connection connection;

    public DuckDb() {
        try {
            connection = DriverManager.getConnection("jdbc:duckdb:");
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        }
        execute(
                "SET autoinstall_known_extensions = false; SET threads = 1; SET integer_division = true;"
                        + " SET error_on_division_by_zero = false; SET default_null_order = 'nulls_last'; SET TimeZone = 'UTC'");
    }

    public void execute(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(translate(sql));
        } catch (SQLException failure) {
            throw new IllegalStateException(sql, failure);
        }
    }

    /** In the form that {@code Vector#get} gives, but for the classes of numbers. */
    public List<List<Object>> rows(String sql) {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(translate(sql))) {
            List<List<Object>> rows = new ArrayList<>();
            int width = result.getMetaData().getColumnCount();
            while (result.next()) {
                Object[] row = new Object[width];
                for (int column = 0; column < width; column++) {
                    row[column] = value(result, column + 1);
                }
                rows.add(Arrays.asList(row));
            }
            return rows;
        } catch (SQLException failure) {
            throw new IllegalStateException(sql, failure);
        }
    }

    private static String translate(String sql) {
        return sql.replaceAll("X'(\\p{XDigit}*)'", "from_hex('$1')");
    }

    private static Object value(ResultSet result, int column) throws SQLException {
        return switch (result.getObject(column)) {
            case null -> null;
            case LocalDate date -> date.toEpochDay();
            case LocalTime time -> time.toNanoOfDay() / 1000;
            case Timestamp ignored ->
                micros(result.getObject(column, LocalDateTime.class).toInstant(ZoneOffset.UTC));
            case OffsetDateTime time -> micros(time.toInstant());
            case Blob blob -> ByteBuffer.wrap(result.getBytes(column));
            case Object other -> other;
        };
    }

    private static long micros(Instant time) {
        return ChronoUnit.MICROS.between(Instant.EPOCH, time);
    }

    /** Whether two results hold the same rows, in any order unless {@code ordered}. */
    public static boolean same(List<List<Object>> ours, List<List<Object>> theirs, boolean ordered) {
        List<List<Object>> unmatched = new LinkedList<>(theirs);
        for (List<Object> row : ours) {
            int position = -1;
            Iterator<List<Object>> candidates = unmatched.iterator();
            for (int index = 0; position < 0 && candidates.hasNext() && (index == 0 || !ordered); index++) {
                List<Object> other = candidates.next();
                if (row.size() == other.size()
                        && IntStream.range(0, row.size())
                                .allMatch(column -> same(row.get(column), other.get(column)))) {
                    position = index;
                }
            }
            if (position < 0) {
                return false;
            }
            unmatched.remove(position);
        }
        return unmatched.isEmpty();
    }

    private static boolean same(Object ours, Object theirs) {
        if (!(ours instanceof Number left && theirs instanceof Number right)) {
            return Objects.equals(ours, theirs);
        }
        if (right instanceof Double || right instanceof Float) {
            double expected = right.doubleValue();
            return Double.compare(left.doubleValue() + 0.0, expected + 0.0) == 0
                    || (Double.isFinite(expected)
                            && Math.abs(left.doubleValue() - expected) <= TOLERANCE * Math.max(1, Math.abs(expected)));
        }
        return new BigDecimal(left.toString()).compareTo(new BigDecimal(right.toString())) == 0;
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
