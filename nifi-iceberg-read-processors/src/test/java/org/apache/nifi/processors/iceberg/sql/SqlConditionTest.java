package org.apache.nifi.processors.iceberg.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.sql.context.SqlClock;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.apache.nifi.processors.iceberg.testing.SqlTables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlConditionTest {
    private static final Schema SCHEMA = SqlTables.schema(
            "day",
            "date",
            "note",
            "string",
            "t",
            Types.StructType.of(
                    Types.NestedField.optional(11, "unread", Types.IntegerType.get()),
                    Types.NestedField.optional(12, "x", Types.IntegerType.get())));

    private static RowFilter bind(String text) {
        return SqlCondition.parse(text).bind(SCHEMA, new SqlClock(ZoneOffset.UTC, Queries.NOW));
    }

    @Test
    void prunesWhatItCanAndTestsAllExactly() {
        RowFilter filter = bind("day >= CURRENT_DATE AND t.x <> 1 AND UPPER(`note`) = 'A' -- today's");
        int today = (int) LocalDate.of(2026, 3, 15).toEpochDay();
        Batch batch = Batches.of(
                filter.input(),
                List.of(
                        Batches.row(today, "a", List.of(2)),
                        Batches.row(today, "b", List.of(2)),
                        Batches.row(today, "a", null),
                        Batches.row(today - 1, "a", List.of(2))));

        assertThat(TypeUtil.indexByName(filter.input())).containsOnlyKeys("day", "note", "t", "t.x");
        assertThat(filter.matches(batch)).containsExactly(0);
        assertThat(filter.pruning())
                .hasToString(Expressions.and(
                                Expressions.greaterThanOrEqual("day", today),
                                Expressions.notNull("t.x"),
                                Expressions.notEqual("t.x", 1))
                        .toString());
    }

    @Test
    void constantConditionsReadNoColumn() {
        Batch twoRows = new Batch(Types.StructType.of(), List.of(), 2);
        assertThat(bind("TRUE").matches(twoRows)).containsExactly(0, 1);
        assertThat(bind("1 = 2").matches(twoRows)).isEmpty();
        assertThat(bind("1 = 2").pruning()).isEqualTo(Expressions.alwaysFalse());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "id = 1 ORDER BY id | line 1, column 8: unexpected 'ORDER'",
                "id = 1) OR (1 = 1 | line 1, column 7: unexpected ')'",
                "id IN (SELECT 1) | cannot have subqueries",
                "id IN (VALUES 1) | cannot have subqueries",
                "id = ? | cannot have subqueries or parameters",
                "id = 1 AND other = 2 | line 1, column 12: Column 'other' not found in any table. The columns of the table are: id, day, note, t",
                "id + 1 | must be a condition",
                "COUNT(*) > 1 | Aggregate"
            })
    void refuses(String text, String message) {
        assertThatThrownBy(() -> bind(text))
                .isInstanceOf(IcebergReadException.class)
                .hasMessageContaining(message);
    }
}
