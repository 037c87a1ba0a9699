package org.apache.nifi.processors.iceberg.read.delete;

import static org.apache.nifi.processors.iceberg.testing.Batches.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.Reads;
import org.apache.nifi.processors.iceberg.testing.RemoteFiles;
import org.apache.nifi.processors.iceberg.testing.TestFilter;
import org.apache.nifi.processors.iceberg.testing.TestResources;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeletesTest {
    private static final Schema SCHEMA = new Schema(
            Types.NestedField.required(1, "id", Types.IntegerType.get()),
            Types.NestedField.optional(2, "k", Types.FloatType.get()),
            Types.NestedField.optional(3, "ts", Types.TimestampType.withZone()),
            Types.NestedField.optional(
                    4,
                    "s",
                    Types.StructType.of(
                            Types.NestedField.optional(5, "x", Types.StringType.get()),
                            Types.NestedField.optional(6, "y", Types.IntegerType.get()))));
    private static final OffsetDateTime TIME = OffsetDateTime.parse("2024-03-10T07:00:00.000001Z");

    private Table table;
    private TableWriter writer;
    private DataFile file;
    private Types.StructType ids;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        table = new Warehouse(folder).create("t", SCHEMA);
        writer = new TableWriter(table);
        ids = table.schema().select("id").asStruct();
        Types.StructType struct = table.schema().findType("s").asStructType();
        file = writer.append(
                        writer.row(1, 0.1f, TIME, TableWriter.record(struct, "a", 1)),
                        writer.row(2, Float.NaN, TIME, TableWriter.record(struct, null, 2)),
                        writer.row(3, null, null, null),
                        writer.row(4, 0.1f, null, TableWriter.record(struct, "b", 4)))
                .getFirst();
    }

    private DeleteFile deleteWhere(List<String> names, Object... values) {
        Schema keys = table.schema().select(names);
        DeleteFile deletes = writer.equalityDeletes(keys, null, List.of(TableWriter.record(keys.asStruct(), values)));
        table.newRowDelta().addDeletes(deletes).commit();
        return deletes;
    }

    private List<Object> liveIds() {
        return Reads.rows(table, ids).stream().map(List::getFirst).toList();
    }

    @Test
    void aDeleteAppliesUnderEveryProjectionOfOneReader() {
        deleteWhere(List.of("k", "ts"), 0.1f, TIME);
        List<FileSlice> slices = Reads.slices(table.newScan());
        Schema schema = table.schema();
        try (Reads reads = new Reads(table, true)) {
            assertThat(reads.rows(slices, schema.select("ts").asStruct(), null)).hasSize(3);
            assertThat(reads.rows(slices, Types.StructType.of(), null)).hasSize(3);
            assertThat(reads.rows(
                            slices,
                            Types.StructType.of(schema.findField("id"), schema.findField("ts"), schema.findField("k")),
                            null))
                    .containsExactly(
                            row(2, DateTimeUtil.microsFromTimestamptz(TIME), Float.NaN),
                            row(3, null, null),
                            row(4, null, 0.1f));
        }
    }

    @Test
    void nullAndNanKeysMatchThemselves() {
        deleteWhere(List.of("k"), Float.NaN);
        assertThat(liveIds()).containsExactly(1, 3, 4);
        deleteWhere(List.of("k", "ts"), 0.1f, null);
        assertThat(liveIds()).containsExactly(1, 3);
    }

    @Test
    void keysStillMatchAfterPromotionAndAfterTheirColumnIsDropped() {
        deleteWhere(List.of("k"), 0.1f);
        table.updateSchema().updateColumn("k", Types.DoubleType.get()).commit();
        deleteWhere(List.of("k"), Double.NaN);
        assertThat(liveIds()).containsExactly(3);
        table.updateSchema().deleteColumn("k").commit();
        table.updateSchema().addColumn("k", Types.StringType.get()).commit();
        assertThat(Reads.rows(table)).containsExactly(row(3, null, null, null));
    }

    @Test
    void aNestedKeyIsNullWhereItsStructIs() {
        Types.StructType struct = table.schema().select("s.x").findType("s").asStructType();
        deleteWhere(List.of("s.x"), TableWriter.record(struct, "a"));
        assertThat(liveIds()).containsExactly(2, 3, 4);
        deleteWhere(List.of("s.x"), TableWriter.record(struct));
        assertThat(Reads.rows(table, table.schema().select("s.y").asStruct())).containsExactly(row(row(4)));
    }

    @Test
    void manyFilesWithOneKeyAllApply() {
        IntStream.of(1, 9, 4, 8).forEach(id -> deleteWhere(List.of("id"), id));
        assertThat(liveIds()).containsExactly(2, 3);
    }

    @Test
    void aDeleteFileIsLoadedOnceForAllSlices() {
        writer.append(writer.row(1), writer.row(5));
        Schema keys = table.schema().select("id");
        List<Record> deleted = IntStream.range(0, 2000)
                .mapToObj(id -> TableWriter.record(keys.asStruct(), 2 * id + 1))
                .toList();
        DeleteFile deletes = writer.equalityDeletes(keys, null, deleted);
        table.newRowDelta().addDeletes(deletes).commit();
        RemoteFiles remote = new RemoteFiles(table.io());
        try (Reads reads = new Reads(table, remote, true)) {
            assertThat(reads.rows(Reads.slices(table.newScan()), ids, null)).containsExactly(row(2), row(4));
        }
        assertThat(remote.opened).containsOnlyOnce(deletes.location());
    }

    @Test
    void theCacheKeepsWhatIsRecentOrInUseAndNoFailure() {
        Resources resources = TestResources.within(100_000);
        DeleteCache cache = new DeleteCache(resources);
        try (DeleteCache.Pins pins = cache.new Pins()) {
            assertThatThrownBy(() -> pins.get(0, Object.class, memory -> {
                        throw IcebergReadException.data("broken");
                    }))
                    .hasMessage("broken");
        }
        List<Integer> loads = new ArrayList<>();
        IntFunction<DeleteCache.Pins> get = key -> {
            DeleteCache.Pins pins = cache.new Pins();
            pins.get(key, Boolean.class, memory -> {
                memory.reserve(8_000);
                return loads.add(key);
            });
            return pins;
        };
        get.apply(0);
        IntStream.of(1, 2, 3, 3, 0, 1).forEach(key -> get.apply(key).close());
        assertThat(loads).containsExactly(0, 1, 2, 3, 1);

        assertThat(resources.memory().elastic("a neighbour").hasRoom(65_000)).isTrue();
        IntStream.of(0, 1).forEach(key -> get.apply(key).close());
        assertThat(loads)
                .as("only what is in use stays when a neighbour needs the room")
                .containsExactly(0, 1, 2, 3, 1, 1);
    }

    @Test
    void theFilterNeverSeesADeletedRow() {
        table.newRowDelta().addDeletes(writer.positionDeletes(file, 1)).commit();
        TestFilter filter =
                new TestFilter(ids, Expressions.alwaysTrue(), row -> 10 / ((Integer) row.getFirst() - 2) > 0);
        assertThat(Reads.rows(table, Reads.slices(table.newScan()), ids, filter))
                .containsExactly(row(3), row(4));
    }

    @Test
    void givesTheRowsThatOnlyLaterDeletesRemove() {
        DeleteFile first = writer.positionDeletes(file, 0);
        FileSlice before = FileSlice.whole(file, List.of(first));
        DeleteFile byKey = deleteWhere(List.of("k"), 0.1f);
        try (Reads reads = new Reads(table, true)) {
            assertThat(Batches.rows(reads.reader.openDeletedBetween(before, List.of(first), ids, null)))
                    .isEmpty();
            assertThat(Batches.rows(reads.reader.openDeletedBetween(
                            before, List.of(writer.positionDeletes(file, 0)), ids, null)))
                    .isEmpty();
            assertThat(reads.counters.files.sum()).isZero();
            assertThat(Batches.rows(reads.reader.openDeletedBetween(
                            before, List.of(writer.positionDeletes(file, 0, 2)), ids, null)))
                    .containsExactly(row(3));
            assertThat(Batches.rows(reads.reader.openDeletedBetween(
                            before, List.of(byKey, writer.positionDeletes(file, 1)), ids, null)))
                    .containsExactly(row(2), row(4));
        }
    }

    @Test
    void refusesKeysThatTheFileOrTheTableLacks() {
        DeleteFile deletes = deleteWhere(List.of("id"), 1);
        IntFunction<List<FileSlice>> withKey = id -> List.of(FileSlice.whole(
                file,
                List.of(FileMetadata.deleteFileBuilder(table.spec())
                        .copy(deletes)
                        .ofEqualityDeletes(id)
                        .build())));
        Reads.assertRefused(table, withKey.apply(2), ErrorKind.DATA, deletes.location(), "lacks its key column k");
        Reads.assertRefused(table, withKey.apply(99), ErrorKind.UNSUPPORTED, deletes.location(), "field id 99");
    }
}
