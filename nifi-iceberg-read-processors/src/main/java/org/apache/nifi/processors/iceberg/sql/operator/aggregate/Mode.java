package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.key.KeyTable;
import org.apache.nifi.processors.iceberg.sql.operator.key.SortKey;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.VectorCopies;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Workspace;
import org.apache.nifi.processors.iceberg.sql.operator.sort.SortedRows;
import org.apache.nifi.processors.iceberg.work.Source;

/** MODE: counts each value in each group, and gives the most frequent, and of several the least. */
final class Mode implements Accumulator.Collecting {
    private final Type type;
    private final MemoryAccount memory;
    /** Pairs of a group and a value. */
    private final KeyTable pairs;

    private long[] counts = {};
    /** A group's pairs form a chain, in which each number stands one higher so that zero ends it. */
    private int[] latest = {};

    private int[] earlier = {};

    Mode(Type type, MemoryAccount memory) {
        this.type = type;
        this.memory = memory;
        this.pairs = new KeyTable(List.of(Types.IntegerType.get(), type), KeyTable.Keys.ANY, memory);
    }

    @Override
    public void grow(int groups) {
        latest = memory.grow(latest, groups);
    }

    @Override
    public void add(int[] groups, List<Vector> arguments, int rows) {
        Vector values = arguments.getFirst();
        int[] numbers = number(groups, values, rows);
        for (int row = 0; row < rows; row++) {
            counts[numbers[row]] += values.isNull(row) ? 0 : 1;
        }
    }

    private int[] number(int[] groups, Vector values, int rows) {
        int known = pairs.size();
        int[] numbers = pairs.add(List.of(Vectors.ofInts(groups, rows), values));
        counts = memory.grow(counts, pairs.capacity());
        earlier = memory.grow(earlier, pairs.capacity());
        for (int row = 0; known < pairs.size(); row++) {
            if (numbers[row] == known) {
                earlier[known] = latest[groups[row]];
                latest[groups[row]] = ++known;
            }
        }
        return numbers;
    }

    private IntStream pairsOf(int group) {
        return IntStream.iterate(latest[group] - 1, pair -> pair >= 0, pair -> earlier[pair] - 1);
    }

    private Vector valuesOf(int[] numbers) {
        return pairs.keys(numbers).getLast();
    }

    @Override
    public void merge(Accumulator source, int[] from, int[] into, int count) {
        Mode other = (Mode) source;
        int[] taken = new int[Batch.PREFERRED_ROWS];
        int[] groups = new int[taken.length];
        int size = 0;
        for (int i = 0; i < count; i++) {
            for (int pair = other.latest[from[i]] - 1; pair >= 0; pair = other.earlier[pair] - 1) {
                taken[size] = pair;
                groups[size++] = into[i];
                if (size == taken.length) {
                    addPairs(other, taken, groups);
                    size = 0;
                }
            }
        }
        addPairs(other, Arrays.copyOf(taken, size), groups);
    }

    private void addPairs(Mode other, int[] taken, int[] groups) {
        int[] numbers = number(groups, other.valuesOf(taken), taken.length);
        for (int i = 0; i < taken.length; i++) {
            counts[numbers[i]] += other.counts[taken[i]];
        }
    }

    @Override
    public Vector results(int from, int to) {
        VectorBuilder results = VectorBuilder.of(type, to - from);
        SortKey order = SortKey.ascending(0);
        for (int group = from; group < to; group++) {
            long most = pairsOf(group).mapToLong(pair -> counts[pair]).max().orElse(0);
            if (most == 0) {
                results.appendNull();
                continue;
            }
            Vector ties =
                    valuesOf(pairsOf(group).filter(pair -> counts[pair] == most).toArray());
            int least = 0;
            for (int row = 1; row < ties.size(); row++) {
                least = order.compare(ties, row, ties, least) < 0 ? row : least;
            }
            results.append(ties, least);
        }
        return results.build();
    }

    /** Each value with its count. */
    @Override
    public void export(BiConsumer<int[], List<Vector>> receiver) {
        for (int from = 0; from < pairs.size(); from += Batch.PREFERRED_ROWS) {
            int[] numbers = Vectors.range(from, Math.min(pairs.size(), from + Batch.PREFERRED_ROWS));
            List<Vector> keys = pairs.keys(numbers);
            int[] groups = Arrays.stream(States.longs(keys.getFirst()))
                    .mapToInt(Math::toIntExact)
                    .toArray();
            receiver.accept(groups, Vectors.join(List.of(keys.getLast()), States.columns(counts, 1, numbers)));
        }
    }

    @Override
    public void restore(int[] groups, List<Vector> columns, int rows) {
        int[] numbers = number(groups, columns.getFirst(), rows);
        long[] others = States.longs(columns.getLast());
        for (int row = 0; row < rows; row++) {
            counts[numbers[row]] += others[row];
        }
    }

    /** In the order of the values, equal ones are neighbours and the least of the most frequent comes first. */
    @Override
    public Vector resultOf(Part exported, long count, Workspace space) {
        SortKey order = SortKey.ascending(0);
        Source<Part> sorted = SortedRows.of(
                        Source.of(List.of(exported)),
                        List.of(type, Types.LongType.get()),
                        List.of(order),
                        Long.MAX_VALUE,
                        space)
                .parts(0, Long.MAX_VALUE);
        Vector best = Vector.constant(type, null, 1);
        long most = 0;
        Vector current = best;
        int currentRow = 0;
        long frequency = 0;
        try (Source<Batch> batches = space.run().inOrder(sorted)) {
            for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
                long[] others = States.longs(batch.column(1));
                for (int row = 0; row < batch.size(); row++) {
                    frequency = others[row]
                            + (order.compare(batch.column(0), row, current, currentRow) == 0 ? frequency : 0);
                    current = batch.column(0);
                    currentRow = row;
                    if (frequency > most) {
                        most = frequency;
                        best = VectorCopies.concatenate(type, List.of(current.take(new int[] {row}, 1)));
                    }
                }
            }
        }
        return best;
    }
}
