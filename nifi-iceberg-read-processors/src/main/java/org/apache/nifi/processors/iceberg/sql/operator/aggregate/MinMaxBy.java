package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.RowSizes;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.key.OrderedBytes;
import org.jspecify.annotations.Nullable;

/**
 * Keeps, for each group, the first argument of one row, whatever its type: that of the first row, of the only row, or of
 * the row whose last argument is least or greatest.
 */
final class MinMaxBy implements Accumulator.Folding {
    private static final byte[] NO_RANK = {};
    private static final long CHOICE_BYTES = 72;

    /** How much more a nested value takes as objects than in a vector. */
    private static final long BOXING_FACTOR = 8;

    enum Rule {
        LEAST,
        GREATEST,
        FIRST,
        /** As for a scalar subquery: NULL is a value too, and a second row is an error. */
        ONLY
    }

    private final Rule rule;
    private final Type type;
    private final MemoryAccount memory;
    private @Nullable Choice[] choices = {};

    MinMaxBy(Rule rule, Type type, MemoryAccount memory) {
        this.rule = rule;
        this.type = type;
        this.memory = memory;
    }

    @Override
    public void grow(int groups) {
        choices = memory.grow(choices, groups);
    }

    @Override
    public void add(int[] groups, List<Vector> arguments, int rows) {
        boolean[] skipped = rule == Rule.ONLY ? null : NumericArguments.anyNull(arguments, rows);
        Vector values = arguments.getFirst();
        BytesVector ranks = rule == Rule.LEAST || rule == Rule.GREATEST ? OrderedBytes.of(arguments.getLast()) : null;
        long growth = 0;
        for (int row = 0; row < rows; row++) {
            if (skipped != null && skipped[row]) {
                continue;
            }
            boolean wins = ranks == null
                    ? wins(groups[row], NO_RANK, 0, 0)
                    : wins(groups[row], ranks.data(), ranks.start(row), ranks.end(row));
            if (wins) {
                growth += choose(groups[row], Choice.of(values, ranks, row));
            }
        }
        memory.reserve(growth);
    }

    private boolean wins(int group, byte[] rank, int start, int end) {
        Choice chosen = choices[group];
        if (chosen == null) {
            return true;
        }
        return switch (rule) {
            case LEAST -> Arrays.compareUnsigned(rank, start, end, chosen.rank, 0, chosen.rank.length) < 0;
            case GREATEST -> Arrays.compareUnsigned(rank, start, end, chosen.rank, 0, chosen.rank.length) > 0;
            case FIRST -> false;
            case ONLY ->
                throw IcebergReadException.data("A subquery that is used as a value returned more than one row");
        };
    }

    private long choose(int group, Choice choice) {
        Choice before = choices[group];
        choices[group] = choice;
        return choice.bytes - (before == null ? 0 : before.bytes);
    }

    @Override
    public void merge(Accumulator source, int[] from, int[] into, int count) {
        long growth = 0;
        for (int i = 0; i < count; i++) {
            Choice choice = ((MinMaxBy) source).choices[from[i]];
            if (choice != null && wins(into[i], choice.rank, 0, choice.rank.length)) {
                growth += choose(into[i], choice);
            }
        }
        memory.reserve(growth);
    }

    @Override
    public Vector results(int from, int to) {
        VectorBuilder results = VectorBuilder.of(type, to - from);
        for (int group = from; group < to; group++) {
            Choice choice = choices[group];
            results.append(choice == null ? null : choice.value);
        }
        return results.build();
    }

    @Override
    public List<Vector> states(int[] groups) {
        VectorBuilder ranks = VectorBuilder.of(Types.BinaryType.get(), groups.length);
        VectorBuilder values = VectorBuilder.of(type, groups.length);
        for (int group : groups) {
            Choice choice = choices[group];
            ranks.append(choice == null ? null : choice.rank);
            values.append(choice == null ? null : choice.value);
        }
        return List.of(ranks.build(), values.build());
    }

    @Override
    public void restore(int[] groups, List<Vector> columns, int rows) {
        BytesVector ranks = (BytesVector) columns.getFirst();
        long growth = 0;
        for (int row = 0; row < rows; row++) {
            if (!ranks.isNull(row) && wins(groups[row], ranks.data(), ranks.start(row), ranks.end(row))) {
                growth += choose(groups[row], Choice.of(columns.getLast(), ranks, row));
            }
        }
        memory.reserve(growth);
    }

    private static final class Choice {
        private final byte[] rank;
        private final @Nullable Object value;
        private final long bytes;

        private Choice(byte[] rank, @Nullable Object value, long valueBytes) {
            this.rank = rank;
            this.value = value;
            this.bytes = CHOICE_BYTES + rank.length + valueBytes;
        }

        static Choice of(Vector values, @Nullable BytesVector ranks, int row) {
            byte[] rank = ranks == null ? NO_RANK : ranks.copy(row);
            if (values == ranks) {
                return new Choice(rank, rank, 0);
            }
            return values instanceof BytesVector text && !text.isNull(row)
                    ? new Choice(rank, text.copy(row), text.length(row))
                    : new Choice(rank, values.get(row), BOXING_FACTOR * RowSizes.of(values, row));
        }
    }
}
