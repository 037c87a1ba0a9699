package org.apache.nifi.processors.iceberg.read.column;

import static org.apache.nifi.processors.iceberg.testing.Batches.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.testing.ForeignFiles;
import org.apache.nifi.processors.iceberg.testing.Reads;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class AbsentColumnsTest {
    private static final Types.NestedField ID = Types.NestedField.required(1, "id", Types.IntegerType.get());

    @TempDir
    Path folder;

    private Table table(Schema schema) {
        return new Warehouse(folder)
                .create("t", schema, PartitionSpec.unpartitioned(), Map.of(TableProperties.FORMAT_VERSION, "3"));
    }

    static Stream<Arguments> values() {
        return Stream.of(
                Arguments.of(Types.BooleanType.get(), true),
                Arguments.of(Types.IntegerType.get(), -1),
                Arguments.of(Types.LongType.get(), Long.MIN_VALUE),
                Arguments.of(Types.FloatType.get(), 0.1f),
                Arguments.of(Types.DoubleType.get(), -0.0),
                Arguments.of(Types.DecimalType.of(38, 2), new BigDecimal("123456789012345678901234567890.10")),
                Arguments.of(Types.DateType.get(), -3),
                Arguments.of(Types.TimeType.get(), 7L),
                Arguments.of(Types.TimestampType.withZone(), -1L),
                Arguments.of(Types.TimestampNanoType.withoutZone(), 1_700_000_000_123_456_789L),
                Arguments.of(Types.StringType.get(), "a/b é"),
                Arguments.of(Types.UUIDType.get(), new UUID(-1, 2)),
                Arguments.of(Types.FixedType.ofLength(2), ByteBuffer.wrap(new byte[] {1, -1})),
                Arguments.of(Types.BinaryType.get(), ByteBuffer.wrap(new byte[] {0})));
    }

    @ParameterizedTest
    @MethodSource("values")
    void identityPartitionsFillColumnsThatAFileLacks(Type type, Object value) throws IOException {
        ForeignFiles files = new ForeignFiles(folder);
        Schema schema = new Schema(ID, Types.NestedField.optional(2, "p", type));
        Table table = files.table(
                schema, PartitionSpec.builderFor(schema).identity("p").build());
        for (Object partitionValue : row(value, null)) {
            Path path =
                    files.parquet("required int32 id;", 1, UnaryOperator.identity(), (group, row) -> group.add(0, 1));
            PartitionData partition = new PartitionData(table.spec().partitionType());
            partition.set(0, partitionValue);
            table.newAppend()
                    .appendFile(ForeignFiles.describe(table.spec(), path, 1)
                            .withPartition(partition)
                            .build())
                    .commit();
        }
        assertThat(Reads.rows(table)).containsExactly(row(1, value), row(1, null));
    }

    @ParameterizedTest
    @MethodSource("values")
    void initialDefaultsFillColumnsThatAFileLacks(Type type, Object value) {
        Table table = table(new Schema(ID));
        TableWriter writer = new TableWriter(table);
        writer.append(writer.row(1));
        Literal<?> literal =
                type.typeId() == Type.TypeID.TIMESTAMP_NANO ? Expressions.nanos((Long) value) : Expressions.lit(value);
        table.updateSchema().addRequiredColumn("d", type, null, literal).commit();
        assertThat(Reads.rows(new Warehouse(folder).catalog().loadTable(TableIdentifier.of(Warehouse.NAMESPACE, "t"))))
                .containsExactly(row(1, value));
    }

    @ParameterizedTest
    @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
    void aStructStaysNullOrPresentWhenAllItsFieldsAreNew(FileFormat format) {
        Table table = table(new Schema(
                ID,
                Types.NestedField.optional(
                        2,
                        "s",
                        Types.StructType.of(Types.NestedField.optional(
                                3,
                                "old",
                                Types.MapType.ofOptional(4, 5, Types.StringType.get(), Types.IntegerType.get()))))));
        TableWriter writer = new TableWriter(table, format);
        Types.StructType struct = table.schema().findType("s").asStructType();
        writer.append(
                writer.row(1, null),
                writer.row(2, TableWriter.record(struct, Map.of("a", 1, "b", 2))),
                writer.row(3, TableWriter.record(struct)));
        table.updateSchema()
                .addColumn("s", "plain", Types.IntegerType.get())
                .addColumn("s", "country", Types.StringType.get(), null, Literal.of("US"))
                .addColumn("s", "count", Types.LongType.get(), null, Literal.of(4L))
                .commit();
        assertThat(Reads.rows(
                        table,
                        table.schema().select("s.plain", "s.country", "s.count").asStruct()))
                .containsExactly(row((Object) null), row(row(null, "US", 4L)), row(row(null, "US", 4L)));
    }

    @ParameterizedTest
    @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
    void metadataColumnsCountFromTheStartOfTheFileInEverySlice(FileFormat format) {
        Table table = table(new Schema(ID, Types.NestedField.required(2, "filler", Types.StringType.get())));
        table.updateProperties()
                .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "20000")
                .set(TableProperties.ORC_STRIPE_SIZE_BYTES, "20000")
                .commit();
        TableWriter writer = new TableWriter(table, format);
        writer.append(writer.row(0, ""));
        Random random = new Random(1);
        DataFile written = writer.append(IntStream.range(0, 12_000)
                        .mapToObj(id -> writer.row(id, Long.toHexString(random.nextLong())))
                        .toList())
                .getFirst();
        table.newRowDelta()
                .addDeletes(writer.positionDeletes(written, 0, 11_000))
                .commit();
        FileSlice whole = Reads.slices(table.newScan()).getLast();
        long cut = whole.length() / 3;
        List<FileSlice> parts = List.of(
                new FileSlice(whole.file(), 0, cut, whole.deletes()),
                new FileSlice(whole.file(), cut, FileSlice.OPEN_END, whole.deletes()));
        Types.StructType columns = Types.StructType.of(
                MetadataColumns.ROW_POSITION,
                ID,
                MetadataColumns.FILE_PATH,
                MetadataColumns.SPEC_ID,
                MetadataColumns.ROW_ID,
                MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER);

        assertThat(Reads.rows(table, parts, columns, null))
                .isEqualTo(IntStream.range(1, 12_000)
                        .filter(id -> id != 11_000)
                        .mapToObj(id -> row((long) id, id, written.location(), 0, id + 1L, 2L))
                        .toList());
        assertThat(Reads.rows(table, parts.subList(1, 2), Types.StructType.of(), null)
                        .size())
                .isBetween(1, 11_000);
        assertThat(Reads.rows(table, parts, Types.StructType.of(), null).size()).isEqualTo(11_998);
    }

    @Test
    void anInheritedSequenceNumberThatIsUnknownIsRefused() {
        Table table = table(new Schema(ID));
        TableWriter writer = new TableWriter(table);
        DataFile file = DataFiles.builder(table.spec())
                .copy(writer.write(List.of(writer.row(1))).getFirst())
                .withFirstRowId(5L)
                .build();
        List<FileSlice> slices = List.of(FileSlice.whole(file, List.of()));
        assertThat(Reads.rows(table, slices, Types.StructType.of(MetadataColumns.ROW_ID), null))
                .containsExactly(row(5L));
        assertThatThrownBy(() -> Reads.rows(
                        table, slices, Types.StructType.of(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER), null))
                .hasMessageContaining("scan plan does not give");
    }

    @Test
    void lineageIsNullBeforeVersion3() {
        Table table = new Warehouse(folder).create("t", new Schema(ID));
        TableWriter writer = new TableWriter(table);
        writer.append(writer.row(1));
        assertThat(Reads.rows(
                        table,
                        Types.StructType.of(MetadataColumns.ROW_ID, MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER)))
                .containsExactly(row(null, null));
        assertThatThrownBy(() -> Reads.rows(table, Types.StructType.of(MetadataColumns.IS_DELETED)))
                .hasMessageContaining("_deleted is not supported");
    }
}
