package org.apache.nifi.processors.iceberg.read.file;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.memory.MemoryLease;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.spill.SpillFile;
import org.apache.nifi.processors.iceberg.spill.Spills;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.jspecify.annotations.Nullable;

/**
 * Reads a file whose columns are too many to be decoded side by side. It decodes some columns at a time into a spill file, and
 * then puts their rows together again.
 */
public final class StagedRows<S> implements StoredRows {
    /** The part of the budget that one file's columns may take at once. */
    private static final int SHARE_OF_BUDGET = 4;

    private static final long BYTES_PER_PASS = 8L * ReadLimits.MEGABYTE;
    private static final int COLUMNS_PER_PASS = 128;

    private final List<StoredField<S>> passes = new ArrayList<>();
    private final List<Place> places = new ArrayList<>();
    private final Iterator<Section<S>> sections;
    private final Spills spills;
    private final Cancellation cancellation;
    private final int rowsPerBlock;
    private final List<Staged> staged = new ArrayList<>();
    private @Nullable SpillFile file;
    private long position;
    private int size;

    /** Some rows, such as a row group, whichever columns are asked for. */
    @FunctionalInterface
    public interface Section<S> {
        StoredRows rows(StoredField<S> projection) throws IOException;
    }

    private record Place(int pass, int column) {}

    private record Piece(long position, SpillFile.Block block) {}

    /** @param heapOf about what the reader holds for a column */
    public StagedRows(
            StoredField<S> projection,
            ToLongFunction<StoredField<S>> heapOf,
            long bytesPerRow,
            List<Section<S>> sections,
            Resources resources) {
        Sources.forEach(
                Sources.pack(
                        Source.<StoredField<S>>of(projection.children()),
                        column -> Math.max(heapOf.applyAsLong(column), BYTES_PER_PASS / COLUMNS_PER_PASS),
                        BYTES_PER_PASS),
                columns -> {
                    IntStream.range(0, columns.size()).forEach(column -> places.add(new Place(passes.size(), column)));
                    passes.add(projection.withChildren(columns));
                });
        this.sections = sections.iterator();
        this.spills = resources.spills();
        this.cancellation = resources.cancellation();
        this.rowsPerBlock = Math.clamp(ReadLimits.BATCH_BYTES / 2 / Math.max(1, bytesPerRow), 1, Batch.PREFERRED_ROWS);
    }

    /** Whether a reader that holds so much for so many columns should leave them to this one. */
    public static boolean isNeeded(int columns, long heapBytes, MemoryLease memory) {
        return columns > 1 && heapBytes > Math.max(memory.limit() / SHARE_OF_BUDGET, 2 * BYTES_PER_PASS);
    }

    @Override
    public int next() throws IOException {
        position += size;
        while (staged.isEmpty() || !staged.getFirst().reach()) {
            close();
            if (!sections.hasNext()) {
                return 0;
            }
            stage(sections.next());
        }
        position = Math.max(position, staged.getFirst().start);
        size = Integer.MAX_VALUE;
        for (Staged pass : staged) {
            if (!pass.reach()) {
                throw IcebergReadException.data("its columns differ in their numbers of rows");
            }
            size = (int) Math.min(size, pass.end - position);
        }
        return size;
    }

    private void stage(Section<S> section) throws IOException {
        SpillFile target = spills.create("the columns of a wide file");
        file = target;
        for (StoredField<S> pass : passes) {
            Staged written = new Staged(target, pass.vectorType().asStructType());
            try (StoredRows rows = section.rows(pass)) {
                for (int count = rows.next(); count > 0; count = rows.next()) {
                    cancellation.check();
                    written.write(rows, count);
                }
            }
            staged.add(written);
        }
    }

    @Override
    public long firstPosition() {
        return position;
    }

    @Override
    public Vector column(int index, RowSelection rows) {
        Place place = places.get(index);
        return rows.of(staged.get(place.pass()).column(place.column()));
    }

    @Override
    public void close() {
        staged.clear();
        if (file != null) {
            file.close();
        }
    }

    /** The columns of one pass. */
    private final class Staged {
        private final SpillFile source;
        private final Types.StructType type;
        private final Deque<Piece> pieces = new ArrayDeque<>();
        private @Nullable Piece current;
        private @Nullable Batch loaded;
        private long start;
        private long end;

        Staged(SpillFile source, Types.StructType type) {
            this.source = source;
            this.type = type;
        }

        /** All passes cut their blocks at the same positions, apart from where their pages end. */
        void write(StoredRows rows, int count) throws IOException {
            List<Vector> columns = new ArrayList<>();
            for (int column = 0; column < type.fields().size(); column++) {
                columns.add(rows.column(column, new RowSelection(null, count)));
            }
            Batch batch = new Batch(type, columns, count);
            int[] all = IntStream.range(0, count).toArray();
            for (int from = 0; from < count; ) {
                long first = rows.firstPosition() + from;
                int to = (int) Math.min(count, from + rowsPerBlock - first % rowsPerBlock);
                pieces.add(new Piece(first, source.write(batch, all, from, to)));
                from = to;
            }
        }

        /** Moves to the block that has the position, or the next after it. False if there is none. */
        boolean reach() {
            if (end <= position) {
                current = pieces.poll();
                loaded = null;
                if (current == null) {
                    return false;
                }
                start = current.position();
                end = start + current.block().rows();
            }
            return true;
        }

        Vector column(int index) {
            if (loaded == null) {
                loaded = source.read(Objects.requireNonNull(current).block(), type);
            }
            int from = (int) (position - start);
            return size == loaded.size()
                    ? loaded.column(index)
                    : loaded.column(index)
                            .take(IntStream.range(from, from + size).toArray(), size);
        }
    }
}
