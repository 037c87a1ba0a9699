package org.apache.nifi.processors.iceberg.sql.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.sql.SqlCondition;
import org.apache.nifi.processors.iceberg.sql.context.SqlClock;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.apache.nifi.processors.iceberg.testing.SqlTables;
import org.junit.jupiter.api.Test;

class FilterStageTest {
    private static final Schema SCHEMA = SqlTables.schema("digit", "long", "note", "string");

    /** The ids 0 to 99, their last digits, and notes of which only those of the ids under 50 are numbers. */
    private static final Batch ROWS = Batches.of(
            SCHEMA.asStruct(),
            IntStream.range(0, 100)
                    .mapToObj(id -> Batches.row(id, id % 10L, id < 50 ? "" + id : "none"))
                    .toList());

    @Test
    void eachTestDecodesItsColumnsForTheRowsThatAreLeft() {
        assertThat(reads(bind("note LIKE '%1%' AND id >= 10 AND digit < 5 AND id < 30")))
                .containsExactly("[id] 100", "[digit] 20", "[note] 10", "6 left");
    }

    @Test
    void nothingIsDecodedOnceNoRowIsLeft() {
        assertThat(reads(bind("id > 100 AND digit < 5 AND note LIKE '%1%'"))).containsExactly("[id] 100", "0 left");
    }

    @Test
    void theTestThatDropsMostMovesToTheFront() {
        RowFilter filter = bind("id < 90 AND digit = 3");

        assertThat(reads(filter)).containsExactly("[id] 100", "[digit] 90", "9 left");
        assertThat(reads(filter)).containsExactly("[digit] 100", "[id] 10", "9 left");
    }

    @Test
    void aTestThatCanFailSeesOnlyTheRowsThatAllOthersKeep() {
        for (String guard : List.of("id < 50", "note <> 'none'", "id + 1 <= 50")) {
            RowFilter filter = bind("CAST(note AS INT) > 40 AND digit > 7 AND " + guard);
            for (int batch = 0; batch < 3; batch++) {
                assertThat(filter.matches(ROWS.project(filter.input()))).containsExactly(48, 49);
            }
        }
        assertThatThrownBy(() -> reads(bind("CAST(note AS INT) > 40 AND digit > 7")))
                .hasMessageContaining("none");
    }

    private static RowFilter bind(String text) {
        return SqlCondition.parse(text).bind(SCHEMA, new SqlClock(ZoneOffset.UTC, Queries.NOW));
    }

    /** The columns that it asks for, each time with the number of rows. */
    private static List<String> reads(RowFilter filter) {
        List<String> reads = new ArrayList<>();
        RowFilter.Candidates rows = new RowFilter.Candidates() {
            private Batch left = ROWS;

            @Override
            public int size() {
                return left.size();
            }

            @Override
            public Batch read(Types.StructType columns) {
                reads.add(columns.fields().stream().map(Types.NestedField::name).toList() + " " + size());
                return left.project(columns);
            }

            @Override
            public void keep(int[] kept) {
                left = left.take(kept, kept.length);
            }
        };
        filter.narrow(rows);
        reads.add(rows.size() + " left");
        return reads;
    }
}
