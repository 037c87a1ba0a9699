package org.apache.nifi.processors.iceberg.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.read.file.FileBytes;
import org.apache.nifi.processors.iceberg.read.file.ReadCounters;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.ForeignFiles;
import org.apache.nifi.processors.iceberg.testing.Reads;
import org.apache.nifi.processors.iceberg.testing.RemoteFiles;
import org.apache.nifi.processors.iceberg.testing.TestResources;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StorageAccessTest {
    private static final int VALUE_BYTES = 500;

    private ForeignFiles files;
    private Table table;
    private RemoteFiles io;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        files = new ForeignFiles(folder);
        table = files.table(Types.IntegerType.get(), Types.BinaryType.get(), Types.BinaryType.get());
        io = new RemoteFiles(table.io());
    }

    private static byte[] value(int row) {
        byte[] bytes = new byte[VALUE_BYTES];
        new SplittableRandom(row).nextBytes(bytes);
        return bytes;
    }

    private FileSlice file(int rows, long rowGroupBytes) throws IOException {
        return ForeignFiles.slices(
                        files.parquet(
                                "required int32 c1; required binary c2; required binary c3;",
                                rows,
                                writer -> writer.withRowGroupSize(rowGroupBytes)
                                        .withDictionaryEncoding(false)
                                        .withPageSize(100_000),
                                (group, row) -> group.append("c1", row)
                                        .append("c2", Binary.fromConstantByteArray(value(row)))
                                        .append("c3", Binary.fromConstantByteArray(value(-row)))),
                        rows)
                .getFirst();
    }

    private void assertReads(Source<Batch> source, int rows) {
        int expected = 0;
        for (Batch batch : Batches.drain(source)) {
            for (int row = 0; row < batch.size(); row++, expected++) {
                assertThat(batch.column(0).get(row)).isEqualTo(expected);
                assertThat(batch.column(2).get(row)).isEqualTo(ByteBuffer.wrap(value(-expected)));
            }
        }
        assertThat(expected).isEqualTo(rows);
    }

    @Test
    void aLargeRowGroupIsStreamed() throws IOException {
        FileSlice slice = file(40_000, 1L << 30);
        for (boolean vectorised : new boolean[] {false, true}) {
            try (Reads reads = new Reads(table, io, vectorised)) {
                try (Source<Batch> source =
                        reads.reader.open(slice, table.schema().asStruct(), null)) {
                    assertThat(source.next()).isNotNull();
                    assertThat(reads.counters.bytes.sum()).isLessThan(slice.length() / 4);
                }
                assertThat(io.openStreams).hasValue(0);
                assertReads(
                        reads.reader.open(
                                RemoteFiles.remote(slice), table.schema().asStruct(), null),
                        40_000);
            }
        }
    }

    @Test
    void smallRowGroupsShareRequests() throws IOException {
        FileSlice slice = RemoteFiles.remote(file(6000, 100_000));
        try (Reads reads = new Reads(table, io, true)) {
            assertReads(reads.reader.open(slice, table.schema().asStruct(), null), 6000);
        }
        assertThat(io.opened).as("the footer, and 6 MB in two parts").hasSize(3);
        assertThat(io.sizeRequests).hasValue(0);
        assertThat(io.openStreams).hasValue(0);
    }

    @Test
    void aSmallFileIsOneRequestWhichCanComeBeforeItsTurn() throws IOException {
        List<FileSlice> slices = List.of(
                RemoteFiles.remote(file(10, 1 << 20)),
                RemoteFiles.remote(file(20, 1 << 20)),
                RemoteFiles.remote(file(30, 1 << 20)));
        try (Reads reads = new Reads(table, io, true);
                Source<FileSlice> ahead = reads.reader.prefetching(
                        Source.<FileSlice>of(slices), List::of, table.schema().asStruct(), null)) {
            assertThat(ahead.next()).isSameAs(slices.getFirst());
            await(() -> io.opened.size() >= slices.size());
            slices.forEach(
                    slice -> assertReads(reads.reader.open(slice, table.schema().asStruct(), null), (int)
                            slice.file().recordCount()));
        }
        assertThat(io.opened).hasSize(3);
    }

    private static void await(BooleanSupplier condition) {
        Assertions.assertTimeoutPreemptively(Duration.ofMinutes(1), () -> {
            while (!condition.getAsBoolean()) {
                Thread.sleep(1);
            }
        });
    }

    @Test
    void rowGroupsComeBeforeTheirTurnAsFarAsTheLimitAllows() throws Exception {
        int fitting = 12;
        int rows = (int) (TestResources.AMPLE / 8 / fitting / (2 * VALUE_BYTES + 50));
        FileSlice local = file(rows, 1 << 30);
        List<FileSlice> slices = Stream.generate(() -> RemoteFiles.remote(local))
                .limit(fitting + 8)
                .toList();
        Types.StructType columns = table.schema().asStruct();
        try (Reads reads = new Reads(table, io, true);
                Source<List<FileSlice>> ahead =
                        reads.reader.prefetching(Source.of(List.of(slices)), all -> all, columns, null)) {
            assertThat(ahead.next()).isSameAs(slices);
            await(() -> reads.counters.bytes.sum() > fitting * local.length() * 9 / 10);
            Thread.sleep(500);
            long footers = (long) slices.size() * FileBytes.tailSize(local.length(), true);
            assertThat(reads.counters.bytes.sum()).isLessThan(footers + TestResources.AMPLE / 8);
            assertThat(reads.counters.files.sum()).isZero();
            slices.forEach(slice -> assertReads(reads.reader.open(slice, columns, null), rows));
        }
        assertThat(io.opened)
                .as("each part, once")
                .hasSize(slices.size() * (1 + (int) Math.ceilDiv(local.length(), 4 << 20)));
    }

    @Test
    void aFailureBeforeItsTurnIsReportedInItsTurn() throws IOException {
        FileSlice lost = file(10, 1 << 20);
        table.io().deleteFile(lost.file().location());
        List<FileSlice> slices = List.of(RemoteFiles.remote(file(20, 1 << 20)), RemoteFiles.remote(lost));
        Types.StructType columns = table.schema().asStruct();
        try (Reads reads = new Reads(table, io, true);
                Source<FileSlice> ahead =
                        reads.reader.prefetching(Source.<FileSlice>of(slices), List::of, columns, null)) {
            assertReads(reads.reader.open(ahead.next(), columns, null), 20);
            assertThatThrownBy(reads.reader.open(ahead.next(), columns, null)::next)
                    .hasMessageContaining(
                            "Cannot read data file " + slices.getLast().file().location());
        }
    }

    @Test
    void aBrokenResponseIsAskedForAgainAndThenCalledTransient() throws IOException {
        FileSlice slice = RemoteFiles.remote(file(10, 1 << 20));
        try (Reads reads = new Reads(table, io, true)) {
            io.failures.set(2);
            assertReads(reads.reader.open(slice, table.schema().asStruct(), null), 10);
            io.failures.set(3);
            try (Source<Batch> source = reads.reader.open(slice, table.schema().asStruct(), null)) {
                assertThatThrownBy(source::next)
                        .hasMessageContainingAll(slice.file().location(), "Premature end")
                        .isInstanceOfSatisfying(
                                IcebergReadException.class,
                                failure -> assertThat(failure.kind()).isEqualTo(ErrorKind.TRANSIENT));
                assertThatThrownBy(source::next)
                        .as("a failed stream never seems to end well")
                        .isInstanceOf(IcebergReadException.class);
            }
        }
    }

    @Test
    void aCancelledReadStopsAtTheNextBatch() throws IOException {
        FileSlice slice = file(1000, 100_000);
        AtomicBoolean stopped = new AtomicBoolean();
        Cancellation cancellation = () -> {
            if (stopped.get()) {
                throw new CancellationException();
            }
        };
        try (Resources resources = TestResources.of(1, cancellation);
                SliceReader reader = new SliceReader(
                        PinnedTable.current(table), io, new ReadOptions(true, resources, new ReadCounters()));
                Source<Batch> source = reader.open(slice, table.schema().asStruct(), null)) {
            assertThat(source.next()).isNotNull();
            stopped.set(true);
            assertThatThrownBy(source::next).isInstanceOf(CancellationException.class);
        }
    }
}
