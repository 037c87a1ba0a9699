package org.apache.nifi.processors.iceberg.sql.scan;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.UUID;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.apache.nifi.processors.iceberg.testing.SqlTables;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Filters that other readers have got wrong. Each runs with pushdown and without. */
class FilterTrapsTest {
    private SqlTables tables;

    @BeforeEach
    void createWarehouse(@TempDir Path folder) {
        tables = new SqlTables(folder);
    }

    private void assertIds(String condition, Object... ids) {
        assertThat(tables.queries().column("SELECT id FROM t WHERE " + condition))
                .as(condition)
                .containsExactlyInAnyOrder(ids);
    }

    @Test
    void nullMatchesNoComparison() {
        tables.spread("t", "int", spec -> spec.identity("x"), 5, null, 9);
        assertIds("x < 7", 1);
        assertIds("x <= 5", 1);
        assertIds("x <> 5", 3);
        assertIds("NOT (x > 7)", 1);
        assertIds("x NOT BETWEEN 6 AND 8", 1, 3);
        assertIds("x NOT IN (5, NULL)");
        assertIds("x IN (5, NULL)", 1);
        assertIds("(x = NULL) IS NULL", 1, 2, 3);
        assertIds("x IS DISTINCT FROM 5", 2, 3);
    }

    @Test
    void anAddedColumnIsNullInOlderFiles() {
        Table table = tables.warehouse.create("t", SqlTables.schema());
        new TableWriter(table).append(new TableWriter(table).row(1));
        table.updateSchema().addColumn("x", Types.IntegerType.get()).commit();
        SqlTables.append(table, 2, 1, 7);
        assertIds("x NOT IN (1, 2)", 3);
        assertIds("x IS NULL", 1);
    }

    @Test
    void missingMetricsRuleNothingOut() {
        Table table = tables.warehouse.create(
                "t",
                SqlTables.schema("x", "string"),
                PartitionSpec.unpartitioned(),
                Map.of(TableProperties.DEFAULT_WRITE_METRICS_MODE, "none"));
        SqlTables.append(table, 1, "a", null);
        assertIds("x IS NULL", 2);
        assertIds("x IS NOT NULL", 1);
    }

    @Test
    void anInitialDefaultFillsOlderFiles() {
        Table table = tables.warehouse.create(
                "t", SqlTables.schema(), PartitionSpec.unpartitioned(), Map.of(TableProperties.FORMAT_VERSION, "3"));
        new TableWriter(table).append(new TableWriter(table).row(1));
        table.updateSchema()
                .addColumn("x", Types.StringType.get(), Literal.of("US"))
                .commit();
        SqlTables.append(table, 2, "US");
        assertIds("x = 'US'", 1, 2);
        assertIds("x IS NULL");
        assertThat(tables.queries().column("SELECT COUNT(x) FROM t")).containsExactly(2L);
    }

    @Test
    void uuidBoundsInUnsignedOrder() {
        List<UUID> values = List.of(new UUID(0, 1), new UUID(1L << 62, 0), new UUID(-1, -1));
        tables.of("t", "uuid", values.toArray());
        for (int index = 0; index < values.size(); index++) {
            assertIds("x = '" + values.get(index) + "'", index + 1);
        }
    }

    @Test
    void decimalLiteralsOfAnotherScale() {
        tables.spread(
                "t",
                "decimal(5,4)",
                spec -> spec.identity("x"),
                new BigDecimal("1.1000"),
                new BigDecimal("2.2000"),
                new BigDecimal("3.3000"));
        assertIds("x IN (1.1, 2.2)", 1, 2);
        assertIds("x >= 1.10005", 2, 3);
        assertIds("x < 10", 1, 2, 3);
    }

    @Test
    void dayPartitionsAreInUtcWhateverTheZone() {
        tables.spread("t", "timestamptz", spec -> spec.day("x"), OffsetDateTime.parse("2025-12-31T22:00Z"));
        TimeZone before = TimeZone.getDefault();
        try {
            TimeZone.setDefault(TimeZone.getTimeZone("Europe/Moscow"));
            assertIds("x >= TIMESTAMP '2025-12-31 21:00:00'", 1);
            assertIds("x >= TIMESTAMP '2025-12-31 22:00:00.000001'");
        } finally {
            TimeZone.setDefault(before);
        }
        assertThat(tables.queries()
                        .at(ZoneId.of("Europe/Moscow"), Queries.NOW)
                        .column("SELECT id FROM t WHERE CAST(x AS DATE) = DATE '2026-01-01'"))
                .containsExactly(1);
    }

    @Test
    void bothZerosAreEqualAndNaNIsGreatest() {
        tables.spread("t", "double", spec -> spec, -0.0, 0.0, Double.NaN);
        assertIds("x = 0", 1, 2);
        assertIds("x >= 0 AND x <= 0", 1, 2);
        assertIds("x > 1", 3);
        assertIds("NOT (x < 1)", 3);
        assertIds("x < 0");
    }

    @Test
    void prefixesBeyondTheBasicPlane() {
        tables.spread("t", "string", spec -> spec.truncate("x", 2), "😀a", "😀😁b", "😀", "\uFFFD");
        assertIds("x LIKE '😀%'", 1, 2, 3);
        assertIds("x NOT LIKE '😀%'", 4);
        assertIds("x > '\uFFFD' AND x < '😁'", 1, 2, 3);
    }

    @Test
    void aFieldOfANullStructIsNullInOrc() {
        Table table = tables.warehouse.create(
                "t",
                SqlTables.schema(
                        "st", Types.StructType.of(Types.NestedField.required(9, "x", Types.IntegerType.get()))));
        TableWriter writer = new TableWriter(table, FileFormat.ORC);
        writer.append(
                writer.row(1, TableWriter.record(table.schema().findType("st").asStructType(), 4)),
                writer.row(2, null));
        assertIds("t.st.x IS NULL", 2);
        assertThat(tables.queries().column("SELECT COUNT(st.x) FROM t")).containsExactly(1L);
    }
}
