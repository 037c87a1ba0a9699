package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.util.List;
import org.apache.nifi.processors.iceberg.batch.StructVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;

/** Splits a function that keeps a state in two: one gives each group's state as a struct, and the other adds such states up. */
final class PartialAggregates {
    private PartialAggregates() {}

    static boolean canSplit(AggregateFunction function) {
        return function.keeps() == AggregateFunction.Keeps.STATE && !function.distinct();
    }

    static AggregateFunction givingStates(AggregateFunction function) {
        return wrapped(function, function.columns(), function.filter(), false);
    }

    static AggregateFunction takingStates(AggregateFunction function, int column) {
        return wrapped(function, List.of(column), -1, true);
    }

    private static AggregateFunction wrapped(
            AggregateFunction function, List<Integer> columns, int filter, boolean takesStates) {
        return new AggregateFunction(
                columns,
                filter,
                false,
                function.keeps(),
                function.type(),
                memory -> new Half((Accumulator.Folding) function.accumulators().apply(memory), takesStates));
    }

    private record Half(Accumulator.Folding whole, boolean takesStates) implements Accumulator.Folding {
        @Override
        public void grow(int groups) {
            whole.grow(groups);
        }

        @Override
        public void add(int[] groups, List<Vector> arguments, int rows) {
            if (takesStates) {
                whole.restore(groups, ((StructVector) arguments.getFirst()).fields(), rows);
            } else {
                whole.add(groups, arguments, rows);
            }
        }

        @Override
        public void merge(Accumulator source, int[] from, int[] into, int count) {
            whole.merge(((Half) source).whole, from, into, count);
        }

        @Override
        public Vector results(int from, int to) {
            if (takesStates) {
                return whole.results(from, to);
            }
            List<Vector> states = whole.states(Vectors.range(from, to));
            return new StructVector(
                    Vectors.struct(states.stream().map(Vector::type).toList()), to - from, null, states);
        }

        @Override
        public void restore(int[] groups, List<Vector> columns, int rows) {
            whole.restore(groups, columns, rows);
        }

        @Override
        public List<Vector> states(int[] groups) {
            return whole.states(groups);
        }
    }
}
