package org.apache.nifi.processors.iceberg.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.apache.nifi.processors.iceberg.testing.SqlTables;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NestedColumnsTest {
    @TempDir
    static Path folder;

    private static Queries queries;

    @BeforeAll
    static void createTables() {
        SqlTables tables = new SqlTables(folder);
        Types.StructType place = Types.StructType.of(
                Types.NestedField.optional(11, "city", Types.StringType.get()),
                Types.NestedField.required(12, "x", Types.IntegerType.get()),
                Types.NestedField.optional(13, "tags", Types.ListType.ofOptional(14, Types.StringType.get())));
        Types.StructType item = Types.StructType.of(
                Types.NestedField.optional(21, "sku", Types.StringType.get()),
                Types.NestedField.optional(22, "n", Types.IntegerType.get()));
        Table table = tables.warehouse.create(
                "t",
                SqlTables.schema(
                        "home", place,
                        "items", Types.ListType.ofOptional(20, item),
                        "scores", Types.MapType.ofOptional(30, 31, Types.StringType.get(), Types.IntegerType.get())));
        TableWriter writer = new TableWriter(table);
        writer.append(writer.row(
                1,
                TableWriter.record(place, "Oslo", 7, List.of("a", "b")),
                List.of(TableWriter.record(item, "p", 2), TableWriter.record(item, "q", 3)),
                Map.of("k", 5)));
        writer.append(writer.row(2, null, List.of(), null));
        tables.of("plain", "int", 7, 8);
        queries = tables.queries();
    }

    @Test
    void fieldsNeedNoTableAlias() {
        assertThat(queries.rows("SELECT home.city, t.HOME.x FROM t WHERE Home.City = 'Oslo' ORDER BY home.x"))
                .containsExactly(List.of("Oslo", 7));
        assertThat(queries.rows("SELECT t.home.city, COUNT(*) FROM t GROUP BY home.city HAVING home.city IS NULL"))
                .containsExactly(Batches.row(null, 1L));
        assertThat(queries.column("SELECT plain.id FROM t JOIN plain ON home.x = x"))
                .containsExactly(1);
        assertThat(queries.run("SELECT home.city FROM t").names()).containsExactly("city");
        assertThat(queries.rows("SELECT home.* FROM t WHERE id = 1"))
                .containsExactly(List.of("Oslo", 7, List.of("a", "b")));
    }

    @Test
    void aBareNameNeverMeansAField() {
        assertThatThrownBy(() -> queries.run("SELECT city FROM t")).hasMessageContaining("Column 'city' not found");
        assertThat(queries.column("SELECT id FROM plain WHERE EXISTS (SELECT 1 FROM t WHERE x = 8)"))
                .containsExactly(2);
        assertThat(queries.column("SELECT id FROM t WHERE EXISTS (SELECT 1 FROM plain WHERE x = home.x)"))
                .containsExactly(1);
    }

    @Test
    void subscriptsCountFromOne() {
        assertThat(queries.rows("SELECT items[2].sku, home.tags[1], scores['k'], items[9] FROM t ORDER BY id"))
                .containsExactly(Batches.row("q", "a", 5, null), Batches.row(null, null, null, null));
    }

    @Test
    void unnestGivesARowForEachElement() {
        assertThat(queries.rows("SELECT id, tag, n FROM t, UNNEST(home.tags) WITH ORDINALITY AS u (tag, n)"))
                .containsExactly(List.of(1, "a", 1), List.of(1, "b", 2));
        assertThat(queries.rows("SELECT id, i.sku FROM t CROSS JOIN UNNEST(items) AS i WHERE i.n > 2"))
                .containsExactly(List.of(1, "q"));
        assertThat(queries.rows("SELECT id, k, v FROM t LEFT JOIN UNNEST(scores) AS m (k, v) ON TRUE"))
                .containsExactlyInAnyOrder(List.of(1, "k", 5), Batches.row(2, null, null));
        assertThat(queries.column(
                        "SELECT id FROM t WHERE EXISTS (SELECT 1 FROM UNNEST(t.items) AS i WHERE i.sku = 'q')"))
                .containsExactly(1);
        assertThat(queries.column("SELECT COUNT(*) FROM t, UNNEST(items), UNNEST(home.tags)"))
                .containsExactly(4L);
    }

    @Test
    void onlyTheNamedFieldsAreRead() {
        Queries.Answer answer = queries.run(
                "SELECT h.city FROM (SELECT id, home AS h FROM t) v JOIN plain ON v.id = plain.id WHERE h.x = 7");
        assertThat(answer.rows()).containsExactly(List.of("Oslo"));
        assertThat(answer.scans())
                .filteredOn(scan -> scan.columns().field("home") != null)
                .singleElement()
                .satisfies(scan -> {
                    assertThat(TypeUtil.indexByName(scan.columns()))
                            .containsOnlyKeys("id", "home", "home.city", "home.x");
                    assertThat(scan.metrics().skippedDataFiles()).isEqualTo(1);
                });
        assertThat(queries.run("SELECT home FROM t")
                        .scans()
                        .getFirst()
                        .columns()
                        .fieldType("home")
                        .asStructType()
                        .fields())
                .hasSize(3);
    }

    @Test
    void nestedValuesComeOutNested() {
        assertThat(queries.rows("SELECT home, home.x, scores FROM t WHERE home IS NOT NULL"))
                .containsExactly(List.of(List.of("Oslo", 7, List.of("a", "b")), 7, Map.of("k", 5)));
        assertThat(queries.rows("SELECT home, items FROM plain LEFT JOIN t ON x = 0"))
                .containsOnly(Batches.row(null, null));
    }
}
