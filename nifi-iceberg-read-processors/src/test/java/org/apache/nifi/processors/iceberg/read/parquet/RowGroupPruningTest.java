package org.apache.nifi.processors.iceberg.read.parquet;

import static org.apache.nifi.processors.iceberg.testing.Batches.row;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.testing.ForeignFiles;
import org.apache.nifi.processors.iceberg.testing.Reads;
import org.apache.nifi.processors.iceberg.testing.TestFilter;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The filter here keeps every row, so the rows that come back are those of the row groups that were not ruled out. */
class RowGroupPruningTest {
    private ForeignFiles files;

    @BeforeEach
    void createFolder(@TempDir Path folder) {
        files = new ForeignFiles(folder);
    }

    private static int rowsRead(Table table, List<FileSlice> slices, Expression pruning) {
        return Reads.rows(
                        table,
                        slices,
                        Types.StructType.of(),
                        new TestFilter(table.schema().asStruct(), pruning, row -> true))
                .size();
    }

    private static List<FileSlice> written(Table table, Object... values) {
        TableWriter writer = new TableWriter(table);
        return List.of(FileSlice.whole(
                writer.write(Arrays.stream(values)
                                .map(value -> writer.row(value))
                                .toList())
                        .getFirst(),
                List.of()));
    }

    @Test
    void boundsAreComparedInTheTablesTypes() throws IOException {
        Table table = files.table(
                Types.TimestampType.withZone(),
                Types.LongType.get(),
                Types.DecimalType.of(20, 2),
                Types.StringType.get());
        List<FileSlice> slices = ForeignFiles.slices(
                files.parquet(
                        "optional binary c4 (STRING); required int64 c1 (TIMESTAMP(MILLIS,true)); required int32 c2 (INTEGER(32,false)); required binary c3 (DECIMAL(9,2));",
                        300,
                        writer -> writer.withRowGroupRowCountLimit(100),
                        (group, row) -> {
                            group.append("c1", (long) row)
                                    .append("c2", Integer.MAX_VALUE - 150 + row)
                                    .append(
                                            "c3",
                                            Binary.fromConstantByteArray(BigInteger.valueOf(row - 150)
                                                    .toByteArray()));
                            if (row >= 100) {
                                group.append("c4", row < 200 ? "\uFFFD" : "😀");
                            }
                        }),
                300);
        assertThat(rowsRead(table, slices, Expressions.greaterThanOrEqual("c1", 199_000L)))
                .isEqualTo(200);
        assertThat(rowsRead(table, slices, Expressions.greaterThan("c2", (long) Integer.MAX_VALUE)))
                .isEqualTo(200);
        assertThat(rowsRead(table, slices, Expressions.lessThan("c3", new BigDecimal("-0.50"))))
                .isEqualTo(100);
        assertThat(rowsRead(table, slices, Expressions.greaterThan("c4", "\uFFFD")))
                .isEqualTo(100);
        assertThat(rowsRead(table, slices, Expressions.isNull("c4"))).isEqualTo(100);
        assertThat(rowsRead(table, slices, Expressions.alwaysFalse())).isZero();
    }

    @Test
    void aColumnThatTheFileLacksRulesNothingOut() {
        Table table = files.table(Types.IntegerType.get());
        List<FileSlice> slices = written(table, 1);
        table.updateSchema()
                .addColumn("c", Types.StringType.get(), null, Literal.of("US"))
                .commit();
        assertThat(rowsRead(table, slices, Expressions.equal("c", "US"))).isOne();
        assertThat(rowsRead(table, slices, Expressions.notNull("c"))).isOne();
    }

    @Test
    void boundsOfUuidsAndFloatsRuleNothingOut() {
        Table uuids = files.table(Types.UUIDType.get());
        Object[] values = {new UUID(0, 1), new UUID(1L << 62, 0), new UUID(-1, -1)};
        List<FileSlice> slices = written(uuids, values);
        Arrays.stream(values)
                .forEach(value -> assertThat(rowsRead(uuids, slices, Expressions.equal("c1", value)))
                        .isEqualTo(3));

        Table doubles = files.table(Types.DoubleType.get());
        assertThat(rowsRead(doubles, written(doubles, 0.5, Double.NaN), Expressions.greaterThan("c1", 1.0)))
                .isEqualTo(2);
        assertThat(rowsRead(doubles, written(doubles, -0.0), Expressions.equal("c1", 0.0)))
                .isOne();
    }

    @ParameterizedTest
    @EnumSource(names = {"PARQUET", "ORC"})
    void aFieldOfANullStructIsNull(FileFormat format) {
        Table table = files.table(Types.StructType.of(Types.NestedField.required(1, "x", Types.IntegerType.get())));
        TableWriter writer = new TableWriter(table, format);
        writer.append(
                writer.row(TableWriter.record(table.schema().findType("c1").asStructType(), 1)),
                writer.row((Object) null));
        TestFilter isNull =
                new TestFilter(table.schema().asStruct(), Expressions.isNull("c1.x"), row -> row.getFirst() == null);
        assertThat(Reads.rows(
                        table, Reads.slices(table.newScan()), table.schema().asStruct(), isNull))
                .containsExactly(row((Object) null));
    }
}
