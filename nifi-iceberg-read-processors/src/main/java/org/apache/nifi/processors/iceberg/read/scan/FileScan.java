package org.apache.nifi.processors.iceberg.read.scan;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.read.column.FileColumns;
import org.apache.nifi.processors.iceberg.read.column.RowRun;
import org.apache.nifi.processors.iceberg.read.file.FileBytes;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.nifi.processors.iceberg.read.file.RowPositions;
import org.apache.nifi.processors.iceberg.read.file.RowScope;
import org.apache.nifi.processors.iceberg.read.file.StoredFile;
import org.apache.nifi.processors.iceberg.read.file.StoredRows;
import org.apache.nifi.processors.iceberg.work.OutOfLine;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Workers;
import org.jspecify.annotations.Nullable;

/** The batches of a range of one file. Unless it is opened early, nothing is read before the first is asked for. Every failure names the file. */
public final class FileScan implements Source<Batch> {
    private final TableAccess table;
    private final Request request;
    private final FutureTask<FileBytes> tail;
    private final Deque<Batch> ready = new ArrayDeque<>();
    private @Nullable FileBytes bytes;
    private @Nullable StoredRows rows;
    private @Nullable Steps steps;
    private RowMask mask = RowMask.ALL;
    private @Nullable RuntimeException failure;
    private boolean counted;
    private boolean closed;

    /** @param choice loads the deletes; its failures name their own files */
    public record Request(
            ContentFile<?> file,
            long start,
            long end,
            RowPositions rows,
            Types.StructType columns,
            @Nullable RowFilter filter,
            Supplier<RowMask> choice) {
        public static Request whole(ContentFile<?> file, Types.StructType columns) {
            return new Request(file, 0, Long.MAX_VALUE, RowPositions.ALL, columns, null, () -> RowMask.ALL);
        }
    }

    private record Steps(
            StoredRows rows,
            int storedColumns,
            Consumer<RowRun> deletes,
            Function<Types.StructType, Function<RowRun, Batch>> filterInput,
            Function<RowRun, Batch> output) {}

    public FileScan(TableAccess table, Request request) {
        this.table = table;
        this.request = request;
        this.tail = new FutureTask<>(
                () -> table.fetch(request.file(), request.file().fileSizeInBytes()));
    }

    @Override
    public @Nullable Batch next() {
        if (failure != null) {
            throw failure;
        }
        try {
            while (ready.isEmpty() && !closed) {
                table.options().cancellation().check();
                Steps current = steps == null ? open(request.choice().get()) : steps;
                if (current != null) {
                    if (!counted
                            && request.rows().first() == 0
                            && request.file().content() == FileContent.DATA) {
                        counted = true;
                        table.options().counters().files.increment();
                    }
                    readRun(current);
                }
            }
            return ready.poll();
        } catch (RuntimeException thrown) {
            failure = thrown;
            throw thrown;
        }
    }

    /** Makes the first request before the first batch is asked for. A failure waits until then. */
    public void fetchTail() {
        tail.run();
    }

    /**
     * Loads the deletes and finds the row groups before the first batch is asked for. A failure waits until then.
     *
     * @param footers is held while the footer is parsed, which takes many times its size
     * @return how many bytes {@link #fetchFirstRows()} would fetch
     */
    public long openEarly(Semaphore footers) throws InterruptedException {
        try {
            RowMask choice = request.choice().get();
            mask = choice;
            footers.acquire();
            try {
                Steps opened = open(choice);
                return opened == null ? 0 : namingFile(opened.rows()::planFirstRows);
            } finally {
                footers.release();
            }
        } catch (RuntimeException thrown) {
            failure = thrown;
            return 0;
        }
    }

    public void fetchFirstRows() {
        if (steps != null && failure == null) {
            steps.rows().fetchFirstRows();
        }
    }

    /** Null, and closed, if the deletes leave no row. */
    private @Nullable Steps open(RowMask choice) {
        mask = choice;
        if (choice.isEmpty()) {
            close();
            return null;
        }
        steps = namingFile(() -> {
            OpenFile file = OpenFile.of(table, request.file(), this::takeTail);
            bytes = file.bytes();
            return plan(
                    file.stored(),
                    choice,
                    file.bytes().length() == request.file().fileSizeInBytes());
        });
        return steps;
    }

    private FileBytes takeTail() {
        tail.run();
        return Workers.await(tail, table.options().cancellation());
    }

    private <S> Steps plan(StoredFile<S> file, RowMask choice, boolean recordedLength) throws IOException {
        RowFilter filter = request.filter();
        Types.StructType filterInput = filter == null ? Types.StructType.of() : filter.input();
        List<Types.NestedField> wanted = Stream.of(
                        request.columns().fields(), filterInput.fields(), choice.keyColumns())
                .flatMap(List::stream)
                .toList();
        FileColumns<S> columns = new FileColumns<>(table.fields(), request.file(), file.schema(), wanted);
        Consumer<RowRun> deletes = choice.bind(columns);
        Map<Types.StructType, Function<RowRun, Batch>> filterBatches = new IdentityHashMap<>();
        filterBatches.put(filterInput, columns.batches(filterInput));
        Function<RowRun, Batch> output = columns.batches(request.columns());
        rows = file.rows(
                columns.projection(),
                new RowScope(
                        request.start(),
                        request.end(),
                        request.file().recordCount(),
                        recordedLength,
                        request.rows(),
                        choice::mayKeepAny,
                        filter));
        return new Steps(
                rows,
                columns.projection().children().size(),
                deletes,
                part -> filterBatches.computeIfAbsent(part, columns::batches),
                output);
    }

    private void readRun(Steps current) {
        int size = namingFile(current.rows()::next);
        long first = size == 0 ? 0 : current.rows().firstPosition();
        if (size == 0 || first >= request.rows().end()) {
            close();
            return;
        }
        if (!request.rows().overlaps(first, size)) {
            return;
        }
        RowRun run = namingFile(() -> {
            RowRun live = new RowRun(current.rows(), current.storedColumns(), size);
            current.deletes().accept(live);
            if (first < request.rows().first() || first + size > request.rows().end()) {
                int[] own = IntStream.range(0, live.size())
                        .filter(row -> request.rows().overlaps(live.position(row), 1))
                        .toArray();
                live.keep(own, own.length);
            }
            return live;
        });
        // The filter sees live rows only: it may fail on a value that was deleted for that very reason.
        RowFilter filter = request.filter();
        if (filter != null && run.size() > 0) {
            filter.narrow(candidates(current, run));
        }
        if (run.size() > 0) {
            offer(namingFile(() -> current.output().apply(run)));
        }
    }

    private RowFilter.Candidates candidates(Steps current, RowRun run) {
        return new RowFilter.Candidates() {
            @Override
            public int size() {
                return run.size();
            }

            @Override
            public Batch read(Types.StructType columns) {
                return namingFile(() -> current.filterInput().apply(columns).apply(run));
            }

            @Override
            public void keep(int[] kept) {
                run.keep(kept, kept.length);
            }
        };
    }

    /** A dictionary can make a run far larger, once its rows are copied, than the pages that it came from. */
    private void offer(Batch batch) {
        if (batch.size() > 1
                && sizeAtMost(batch) > 2L * ReadLimits.BATCH_BYTES
                && batch.bytes() > 2L * ReadLimits.BATCH_BYTES) {
            offer(batch.slice(0, batch.size() / 2));
            offer(batch.slice(batch.size() / 2, batch.size()));
        } else {
            ready.add(batch);
        }
    }

    /** A bound that needs no pass over the rows. */
    private static long sizeAtMost(Batch batch) {
        long bytes = 0;
        for (Vector column : batch.columns()) {
            bytes += column instanceof BytesVector values
                    ? (long) values.data().length * (values.dictionary() == null ? 1 : values.size())
                    : column.bytes();
        }
        return bytes;
    }

    private <T> T namingFile(OutOfLine.Step<T, IOException> work) {
        try {
            return OutOfLine.call(work);
        } catch (Exception | LinkageError thrown) {
            throw cannotRead(request.file(), thrown);
        }
    }

    public static RuntimeException cannotRead(ContentFile<?> file, Throwable cause) {
        return Failures.withContext(
                "Cannot read " + (file.content() == FileContent.DATA ? "data" : "delete") + " file " + file.location(),
                cause);
    }

    @Override
    public void close() {
        closed = true;
        steps = null;
        ready.clear();
        mask.release();
        mask = RowMask.ALL;
        FileBytes openBytes = bytes;
        StoredRows openRows = rows;
        bytes = null;
        rows = null;
        try (openBytes) {
            if (openRows != null) {
                openRows.close();
            }
        } catch (IOException thrown) {
            throw cannotRead(request.file(), thrown);
        }
    }
}
