package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.ListVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.sql.operator.key.SortKey;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.VectorCopies;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Workspace;
import org.apache.nifi.processors.iceberg.sql.operator.sort.SortedRows;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;

/** What an aggregate makes of each group's rows once they are in order. A group without rows gives NULL. */
sealed interface OrderedAggregate {
    /** Whether the row counts. The columns are the call's arguments, and then those that it is ordered by. */
    boolean takes(List<Vector> columns, int row);

    /** @param offsets group {@code g} has the rows from {@code offsets[g]} up to {@code offsets[g + 1]} */
    Vector of(List<Vector> columns, int[] offsets);

    private static boolean[] emptyGroups(int[] offsets) {
        boolean[] empty = new boolean[offsets.length - 1];
        for (int group = 0; group < empty.length; group++) {
            empty[group] = offsets[group] == offsets[group + 1];
        }
        return empty;
    }

    /** ARRAY_AGG. */
    record Elements(Types.ListType type, boolean skipNulls) implements OrderedAggregate {
        @Override
        public boolean takes(List<Vector> columns, int row) {
            return !skipNulls || !columns.getFirst().isNull(row);
        }

        @Override
        public Vector of(List<Vector> columns, int[] offsets) {
            return new ListVector(type, offsets.length - 1, emptyGroups(offsets), offsets, columns.getFirst());
        }
    }

    /** FIRST and LAST. */
    record Edge(boolean last, boolean skipNulls) implements OrderedAggregate {
        @Override
        public boolean takes(List<Vector> columns, int row) {
            return !skipNulls || !columns.getFirst().isNull(row);
        }

        @Override
        public Vector of(List<Vector> columns, int[] offsets) {
            VectorBuilder results = VectorBuilder.of(columns.getFirst().type(), offsets.length - 1);
            for (int group = 0; group + 1 < offsets.length; group++) {
                if (offsets[group] == offsets[group + 1]) {
                    results.appendNull();
                } else {
                    results.append(columns.getFirst(), last ? offsets[group + 1] - 1 : offsets[group]);
                }
            }
            return results.build();
        }
    }

    /** LISTAGG and STRING_AGG, of text. The separator is a comma unless the second column gives one. */
    record Joined(Type type, boolean hasSeparator) implements OrderedAggregate {
        @Override
        public boolean takes(List<Vector> columns, int row) {
            return !columns.getFirst().isNull(row);
        }

        @Override
        public Vector of(List<Vector> columns, int[] offsets) {
            BytesVector values = (BytesVector) columns.getFirst();
            BytesVector separators = (BytesVector)
                    (hasSeparator ? columns.get(1) : Vector.constant(Types.StringType.get(), ",", values.size()));
            int[] ends = new int[offsets.length - 1];
            int[] starts = new int[ends.length];
            ByteBuffer text = ByteBuffer.allocate(Math.toIntExact(length(values) + length(separators)));
            for (int group = 0; group < ends.length; group++) {
                starts[group] = text.position();
                for (int row = offsets[group]; row < offsets[group + 1]; row++) {
                    if (row > offsets[group] && !separators.isNull(row)) {
                        text.put(separators.data(), separators.start(row), separators.length(row));
                    }
                    text.put(values.data(), values.start(row), values.length(row));
                }
                ends[group] = text.position();
            }
            return new BytesVector(type, ends.length, emptyGroups(offsets), text.array(), starts, ends);
        }

        private static long length(BytesVector text) {
            return IntStream.range(0, text.size()).mapToLong(text::length).sum();
        }
    }

    /** PERCENTILE_CONT and PERCENTILE_DISC. The columns are the fraction and the value. */
    record Percentile(Type type, boolean continuous) implements OrderedAggregate {
        @Override
        public boolean takes(List<Vector> columns, int row) {
            return !columns.getFirst().isNull(row) && !columns.getLast().isNull(row);
        }

        @Override
        public Vector of(List<Vector> columns, int[] offsets) {
            VectorBuilder results = VectorBuilder.of(type, offsets.length - 1);
            for (int group = 0; group + 1 < offsets.length; group++) {
                int first = offsets[group];
                int count = offsets[group + 1] - first;
                if (count == 0) {
                    results.appendNull();
                } else {
                    BigDecimal position = position(exact(columns.getFirst(), first), count);
                    append(columns.getLast(), first + position.intValue(), position, results);
                }
            }
            return results.build();
        }

        /** Where the percentile lies among so many values, from zero. */
        BigDecimal position(BigDecimal fraction, long count) {
            return continuous
                    ? fraction.multiply(BigDecimal.valueOf(count - 1L))
                    : fraction.multiply(BigDecimal.valueOf(count))
                            .setScale(0, RoundingMode.CEILING)
                            .subtract(BigDecimal.ONE)
                            .max(BigDecimal.ZERO);
        }

        /** The row at or before a position and the one after it, of rows that need not fit the memory. */
        static Batch neighbours(
                Part rows, List<Type> types, List<SortKey> order, BigDecimal position, Workspace space) {
            List<Batch> found = new ArrayList<>();
            Source<Part> parts = SortedRows.of(Source.of(List.of(rows)), types, order, Long.MAX_VALUE, space)
                    .parts(position.longValue(), position.longValue() + 2);
            Sources.forEach(parts.flatMap(Part::open), found::add);
            return VectorCopies.concatenate(found);
        }

        /** @param row holds the value at or before the position, and is followed by the one after it */
        void append(Vector values, int row, BigDecimal position, VectorBuilder results) {
            if (continuous) {
                results.append(between(values, row, position.remainder(BigDecimal.ONE)));
            } else {
                results.append(values, row);
            }
        }

        private Object between(Vector values, int row, BigDecimal share) {
            int next = share.signum() == 0 ? row : row + 1;
            if (values instanceof DoubleVector doubles) {
                double low = doubles.values()[row];
                double high = doubles.values()[next];
                return low == high ? low : low * (1 - share.doubleValue()) + high * share.doubleValue();
            }
            BigDecimal low = exact(values, row);
            return NumericArguments.quotient(
                    low.add(exact(values, next).subtract(low).multiply(share)), 1, type, "PERCENTILE_CONT");
        }

        static BigDecimal exact(Vector numbers, int row) {
            return new BigDecimal(String.valueOf(numbers.get(row)));
        }
    }
}
