package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.RowSizes;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.key.KeyTable;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.jspecify.annotations.Nullable;

/** Some groups: their keys, and an accumulator for each function. Without keys it has one group from the start. */
final class GroupTable implements AutoCloseable {
    /** Results of unknown size are made this few at a time at first. */
    private static final int FIRST_RESULT_ROWS = 64;

    /** What a column takes before it has any value. CUBE can make thousands of tables. */
    private static final long BYTES_PER_COLUMN = 512;

    private final MemoryAccount memory;
    private final @Nullable KeyTable keys;
    private final List<Accumulator> accumulators;
    private final int keyCount;

    /** The results of its only group, for the functions whose values did not fit. */
    private final Map<Integer, Vector> known = new HashMap<>();

    private long rowsTaken;

    GroupTable(List<Type> keyTypes, List<AggregateFunction> functions, KeyTable.Keys expected, MemoryAccount memory) {
        memory.reserve(BYTES_PER_COLUMN * (keyTypes.size() + functions.size()));
        this.memory = memory;
        this.keyCount = keyTypes.size();
        this.keys = keyTypes.isEmpty() ? null : new KeyTable(keyTypes, expected, memory);
        this.accumulators = functions.stream()
                .map(function -> function.accumulators().apply(memory))
                .toList();
        accumulators.forEach(accumulator -> accumulator.grow(1));
    }

    /** Each row's group, which is added if it is new. */
    int[] groups(List<Vector> keyColumns, int rows) {
        rowsTaken += rows;
        if (keys == null) {
            return new int[rows];
        }
        int[] groups = keys.add(keyColumns);
        for (Accumulator accumulator : accumulators) {
            accumulator.grow(keys.capacity());
        }
        return groups;
    }

    Accumulator accumulator(int function) {
        return accumulators.get(function);
    }

    void merge(GroupTable source, int[] from) {
        int[] into = groups(source.keys(from), from.length);
        for (int function = 0; function < accumulators.size(); function++) {
            accumulator(function).merge(source.accumulator(function), from, into, from.length);
        }
    }

    /** The keys of some groups, and then the states of all functions that keep one. */
    Batch states(int[] groups, List<Integer> widths) {
        List<Vector> columns = new ArrayList<>(keys(groups));
        widths.clear();
        for (Accumulator accumulator : accumulators) {
            List<Vector> states =
                    accumulator instanceof Accumulator.Folding folding ? folding.states(groups) : List.of();
            columns.addAll(states);
            widths.add(states.size());
        }
        return Vectors.batch(columns, groups.length);
    }

    /** @param widths how many of the batch's columns each function has */
    void restore(Batch rows, List<Integer> widths) {
        int[] groups = groups(rows.columns().subList(0, keyCount), rows.size());
        int column = keyCount;
        for (int function = 0; function < widths.size(); function++) {
            if (widths.get(function) > 0) {
                accumulator(function)
                        .restore(groups, rows.columns().subList(column, column + widths.get(function)), rows.size());
            }
            column += widths.get(function);
        }
    }

    void setResult(int function, Vector result) {
        known.put(function, result);
    }

    List<Vector> keys(int[] groups) {
        return keys == null ? List.of() : keys.keys(groups);
    }

    int[] partitionColumns() {
        return keys == null ? new int[0] : keys.partitionColumns();
    }

    int[] partitions(int[] groups, int[] by, int bits) {
        return keys == null || bits == 0 ? new int[groups.length] : keys.partitions(groups, by, bits);
    }

    int size() {
        return keys == null ? 1 : keys.size();
    }

    long rowsTaken() {
        return rowsTaken;
    }

    long bytes() {
        return memory.bytes();
    }

    /** The keys and then the results. Closing the stream closes the table. */
    Source<Batch> results(Cancellation cancellation) {
        Source<Batch> batches = Sources.generate(new Supplier<@Nullable Batch>() {
            private int from;
            private int step = FIRST_RESULT_ROWS;

            @Override
            public @Nullable Batch get() {
                if (from == size()) {
                    return null;
                }
                cancellation.check();
                Batch batch = results(from, Math.min(size(), from + step));
                from += batch.size();
                step = Math.clamp(
                        RowSizes.BATCH_BYTES * batch.size() / (2 * batch.bytes() + 1), 1, Batch.PREFERRED_ROWS);
                return batch;
            }
        });
        return Sources.whenClosed(batches.flatMap(batch -> RowSizes.split(batch, cancellation)), this::close);
    }

    private Batch results(int from, int to) {
        List<Vector> columns = new ArrayList<>(keys(Vectors.range(from, to)));
        for (int function = 0; function < accumulators.size(); function++) {
            Vector result = known.get(function);
            columns.add(result == null ? accumulator(function).results(from, to) : result);
        }
        return Vectors.batch(columns, to - from);
    }

    @Override
    public void close() {
        memory.close();
    }
}
