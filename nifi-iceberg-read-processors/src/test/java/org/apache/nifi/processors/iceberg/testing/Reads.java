package org.apache.nifi.processors.iceberg.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.ListVector;
import org.apache.nifi.processors.iceberg.batch.MapVector;
import org.apache.nifi.processors.iceberg.batch.StructVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.read.SliceReader;
import org.apache.nifi.processors.iceberg.read.file.ReadCounters;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.work.Source;

/** Reads tables with Iceberg's own planning, so that only the reader is under test. */
public final class Reads implements AutoCloseable {
    public final ReadCounters counters = new ReadCounters();
    public final SliceReader reader;
    private final Resources resources;

    public Reads(Table table, FileIO io, boolean vectorised) {
        this(table, io, vectorised, TestResources.of(2));
    }

    public Reads(Table table, FileIO io, boolean vectorised, Resources resources) {
        this.resources = resources;
        reader = new SliceReader(PinnedTable.current(table), io, new ReadOptions(vectorised, resources, counters));
    }

    public Reads(Table table, boolean vectorised) {
        this(table, table.io(), vectorised);
    }

    public static List<FileSlice> slices(TableScan scan) {
        try (CloseableIterable<FileScanTask> tasks = scan.planFiles()) {
            List<FileSlice> slices = new ArrayList<>();
            tasks.forEach(task -> slices.add(FileSlice.whole(task.file(), task.deletes())));
            slices.sort(Comparator.comparing(slice -> slice.file().dataSequenceNumber()));
            return slices;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** The current rows, which both readers must agree on, oldest file first. */
    public static List<List<Object>> rows(Table table, Types.StructType columns) {
        return rows(table, slices(table.newScan()), columns, null);
    }

    public static List<List<Object>> rows(Table table) {
        return rows(table, table.schema().asStruct());
    }

    public static List<List<Object>> rows(
            Table table, List<FileSlice> slices, Types.StructType columns, RowFilter filter) {
        try (Reads plain = new Reads(table, false);
                Reads vectorised = new Reads(table, true)) {
            List<List<Object>> rows = plain.rows(slices, columns, filter);
            assertThat(vectorised.rows(slices, columns, filter))
                    .as("the vectorised reader's rows")
                    .isEqualTo(rows);
            return rows;
        }
    }

    public List<List<Object>> rows(List<FileSlice> slices, Types.StructType columns, RowFilter filter) {
        return Batches.rows(Source.<FileSlice>of(slices)
                .flatMap(slice -> reader.open(slice, columns, filter))
                .map(batch -> {
                    assertThat(batch.size()).isPositive();
                    assertThat(batch.type()).isEqualTo(columns);
                    checkFields(columns, batch.columns(), batch.size());
                    return batch;
                }));
    }

    private static void checkFields(Type.NestedType type, List<Vector> vectors, int size) {
        for (int index = 0; index < vectors.size(); index++) {
            Vector vector = vectors.get(index);
            assertThat(vector.type()).isEqualTo(type.fields().get(index).type());
            assertThat(vector.size()).isEqualTo(size);
            switch (vector) {
                case StructVector struct -> {
                    checkFields(struct.type().asNestedType(), struct.fields(), size);
                    assertThat(IntStream.range(0, size)
                                    .filter(struct::isNull)
                                    .allMatch(row -> struct.fields().stream().allMatch(field -> field.isNull(row))))
                            .isTrue();
                }
                case ListVector list ->
                    checkFields(list.type().asNestedType(), List.of(list.elements()), list.offsets()[size]);
                case MapVector map ->
                    checkFields(map.type().asNestedType(), List.of(map.keys(), map.values()), map.offsets()[size]);
                default -> {}
            }
        }
    }

    /** Both readers must fail in this way. */
    public static void assertRefused(Table table, List<FileSlice> slices, ErrorKind kind, String... words) {
        for (boolean vectorised : new boolean[] {false, true}) {
            try (Reads reads = new Reads(table, vectorised)) {
                assertThatThrownBy(() -> reads.rows(slices, table.schema().asStruct(), null))
                        .hasMessageContainingAll(words)
                        .isInstanceOfSatisfying(
                                IcebergReadException.class,
                                failure -> assertThat(failure.kind()).isEqualTo(kind));
            }
        }
    }

    @Override
    public void close() {
        reader.close();
        resources.close();
    }
}
