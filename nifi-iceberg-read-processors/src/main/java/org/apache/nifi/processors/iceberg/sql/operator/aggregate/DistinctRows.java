package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.operator.key.KeyTable;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Workspace;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.jspecify.annotations.Nullable;

/**
 * The distinct rows of some columns. If the last holds integers that lie close together, as ids mostly do, 64 neighbouring values
 * share one group, which has a bit for each.
 */
final class DistinctRows {
    private static final int BITMAP_SHIFT = 6;
    private static final int MOST_BITMAPS = 1 << 21;
    private static final Type WORD = Types.LongType.get();
    private static final AggregateFunction UNION = new AggregateFunction(
            List.of(0),
            -1,
            false,
            AggregateFunction.Keeps.STATE,
            WORD,
            memory -> new LongReducer(LongReducer.Operation.OR, WORD, memory));

    private final List<Type> types;
    private final long tableCount;
    private final boolean inOrder;
    private final Workspace space;
    /** Chosen by the first rows. */
    private @Nullable Layout layout;

    private record Layout(boolean inBitmaps, PartitionedGroups groups) {}

    /** The last three arguments are those of {@link PartitionedGroups}. */
    DistinctRows(List<Type> types, long tableCount, boolean inOrder, Workspace space) {
        this.types = types;
        this.tableCount = tableCount;
        this.inOrder = inOrder;
        this.space = space;
    }

    /** Takes one thread's rows. */
    final class Sink {
        private PartitionedGroups.@Nullable Local local;

        void add(List<Vector> columns) {
            int size = columns.getFirst().size();
            if (size == 0) {
                return;
            }
            Layout chosen = layout(columns);
            if (local == null) {
                local = chosen.groups().newLocal();
            }
            if (chosen.inBitmaps()) {
                addBits(local.table(), columns);
            } else {
                local.table().groups(columns, size);
            }
        }
    }

    private synchronized Layout layout(List<Vector> first) {
        if (layout == null) {
            Type.TypeID last = types.getLast().typeId();
            boolean inBitmaps =
                    !inOrder && (last == Type.TypeID.INTEGER || last == Type.TypeID.LONG) && areDense(first);
            layout = new Layout(
                    inBitmaps,
                    new PartitionedGroups(types, inBitmaps ? List.of(UNION) : List.of(), tableCount, inOrder, space));
        }
        return layout;
    }

    /** A bitmap with a single value takes more room than that value alone, so there should be few even if each key has the whole range. */
    private boolean areDense(List<Vector> columns) {
        LongVector last = (LongVector) columns.getLast();
        LongSummaryStatistics values = IntStream.range(0, last.size())
                .filter(row -> !last.isNull(row))
                .mapToLong(row -> last.values()[row] >> BITMAP_SHIFT)
                .summaryStatistics();
        int keyCount = types.size() - 1;
        try (GroupTable keys = new GroupTable(
                types.subList(0, keyCount),
                List.of(),
                KeyTable.Keys.ANY,
                space.memory().child())) {
            keys.groups(columns.subList(0, keyCount), last.size());
            return values.getCount() > 0 && values.getMax() - values.getMin() < MOST_BITMAPS / keys.size();
        }
    }

    private static void addBits(GroupTable table, List<Vector> columns) {
        LongVector last = (LongVector) columns.getLast();
        int size = last.size();
        long[] values = last.values();
        long[] bitmapOfRow = new long[size];
        long[] bits = new long[size];
        for (int row = 0; row < size; row++) {
            bitmapOfRow[row] = values[row] >> BITMAP_SHIFT;
            bits[row] = last.isNull(row) ? 1 : 1L << values[row];
        }
        List<Vector> keys = new ArrayList<>(columns);
        keys.set(keys.size() - 1, new LongVector(last.type(), size, last.nulls(), bitmapOfRow));
        int[] numbers = table.groups(keys, size);
        table.accumulator(0).add(numbers, List.of(new LongVector(WORD, size, null, bits)), size);
    }

    /** Once no thread adds rows any more. */
    synchronized List<Part> finish() {
        if (layout == null) {
            return List.of();
        }
        List<Part> parts = layout.groups().finish();
        return layout.inBitmaps()
                ? parts.stream()
                        .<Part>map(part -> () -> part.open().flatMap(DistinctRows::unpacked))
                        .toList()
                : parts;
    }

    private static Source<Batch> unpacked(Batch bitmaps) {
        long[] bits = ((LongVector) bitmaps.columns().getLast()).values();
        int step = Batch.PREFERRED_ROWS / Long.SIZE;
        IntUnaryOperator endOf = from -> Math.min(bitmaps.size(), from + step);
        return Sources.pack(
                        Sources.steps(bitmaps.size(), step),
                        from -> count(bits, from, endOf.applyAsInt(from)),
                        Batch.PREFERRED_ROWS)
                .map(starts -> unpack(bitmaps.columns(), starts.getFirst(), endOf.applyAsInt(starts.getLast())));
    }

    private static int count(long[] bits, int from, int to) {
        int count = 0;
        for (int row = from; row < to; row++) {
            count += Long.bitCount(bits[row]);
        }
        return count;
    }

    /** @param bitmaps the columns before the last, the number of each bitmap, and its bits */
    private static Batch unpack(List<Vector> bitmaps, int from, int to) {
        int last = bitmaps.size() - 2;
        LongVector numbers = (LongVector) bitmaps.get(last);
        long[] bits = ((LongVector) bitmaps.getLast()).values();
        int[] rows = new int[count(bits, from, to)];
        long[] values = new long[rows.length];
        int count = 0;
        for (int row = from; row < to; row++) {
            long first = numbers.values()[row] << BITMAP_SHIFT;
            for (long left = bits[row]; left != 0; left &= left - 1) {
                rows[count] = row;
                values[count++] = first | Long.numberOfTrailingZeros(left);
            }
        }
        Vector unpacked = new LongVector(numbers.type(), count, numbers.takeNulls(rows, count), values);
        return Vectors.batch(
                Vectors.join(Vectors.take(bitmaps.subList(0, last), rows, count), List.of(unpacked)), count);
    }
}
