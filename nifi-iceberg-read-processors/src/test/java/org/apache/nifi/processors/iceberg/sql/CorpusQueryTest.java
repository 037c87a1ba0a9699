package org.apache.nifi.processors.iceberg.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.Corpus;
import org.apache.nifi.processors.iceberg.testing.CorpusCase;
import org.apache.nifi.processors.iceberg.testing.CorpusValues;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class CorpusQueryTest {
    @TestFactory
    Stream<DynamicTest> everyQueryGivesItsAnswerWithAndWithoutPushdown() {
        return Corpus.cases().stream()
                .flatMap(corpusCase -> corpusCase
                        .description()
                        .path("queries")
                        .valueStream()
                        .map(query -> DynamicTest.dynamicTest(
                                corpusCase + ": " + query.get("sql").asText(), () -> check(corpusCase, query))));
    }

    private static void check(CorpusCase corpusCase, JsonNode query) {
        for (boolean pushdown : List.of(true, false)) {
            Queries.Answer answer = Queries.on(corpusCase.table())
                    .run(SqlQuery.parse(query.get("sql").asText()), pushdown);
            List<Types.NestedField> fields = answer.type().fields();
            List<List<Object>> expected = query.get("rows")
                    .valueStream()
                    .map(row -> Batches.row(IntStream.range(0, row.size())
                            .mapToObj(column ->
                                    CorpusValues.value(fields.get(column).type(), row.get(column)))
                            .toArray()))
                    .toList();
            assertThat(answer.rows()).as("pushdown %s", pushdown).containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    @TestFactory
    Stream<DynamicTest> starKeepsEveryNameAndValue() {
        return Corpus.cases().stream()
                .filter(corpusCase -> corpusCase.table().schema().columns().stream()
                        .noneMatch(column -> column.type().isVariantType()))
                .map(corpusCase -> DynamicTest.dynamicTest(corpusCase.toString(), () -> {
                    Table table = corpusCase.table();
                    assertThat(Queries.on(table).run("SELECT * FROM t")).satisfies(answer -> {
                        assertThat(answer.names())
                                .isEqualTo(table.schema().columns().stream()
                                        .map(Types.NestedField::name)
                                        .toList());
                        assertThat(answer.rows())
                                .containsExactlyInAnyOrderElementsOf(
                                        corpusCase.expected("expected.jsonl", answer.type()));
                    });
                }));
    }

    @TestFactory
    Stream<DynamicTest> metadataTablesAgreeWithTheTable() {
        // Iceberg's metadata tables cannot read the manifests of two of the public tables.
        return Corpus.cases().stream()
                .map(corpusCase -> DynamicTest.dynamicTest(corpusCase.toString(), () -> {
                    Table table = corpusCase.table();
                    Queries queries = Queries.on(table);
                    List<Object> ids = new ArrayList<>();
                    table.snapshots().forEach(snapshot -> ids.add(snapshot.snapshotId()));
                    assertThat(queries.column("SELECT snapshot_id FROM \"t$snapshots\""))
                            .containsExactlyInAnyOrderElementsOf(ids);
                    boolean listed = table.currentSnapshot() == null
                            || table.currentSnapshot().manifestListLocation() != null;
                    for (String name :
                            listed ? List.of("files", "manifests", "partitions") : List.of("files", "partitions")) {
                        assertThat(queries.run("SELECT * FROM \"t$" + name + "\"")
                                        .rows()
                                        .isEmpty())
                                .as(name)
                                .isEqualTo(table.currentSnapshot() == null);
                    }
                    assertThat(queries.column("SELECT COUNT(*) FROM \"t$files\" WHERE content = 0"))
                            .containsExactly(queries.run("SELECT 1 FROM t")
                                    .scans()
                                    .getFirst()
                                    .metrics()
                                    .resultDataFiles());
                }));
    }
}
