package org.apache.nifi.processors.iceberg.sql.operator.window;

import org.apache.calcite.sql.SqlKind;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RowSizes;
import org.jspecify.annotations.Nullable;

/**
 * LAG, LEAD, FIRST_VALUE, LAST_VALUE and NTH_VALUE.
 *
 * @param distance the offset of LAG and LEAD, or the n of NTH_VALUE; null for one
 * @param fallback what LAG and LEAD give beyond the partition; null for NULL
 */
record NavigationFunction(
        SqlKind kind,
        WindowArgument value,
        @Nullable WindowArgument distance,
        @Nullable WindowArgument fallback,
        boolean ignoreNulls)
        implements WindowFunction {
    private static final int NO_ROW = -1;
    private static final int NULL_DISTANCE = -2;

    @Override
    public Column over(WindowRows rows, Frames frames) {
        Vector values = value.all(rows);
        Candidates candidates = new Candidates(ignoreNulls && values.nulls() != null ? values : null, rows.memory());
        int[] sources = rows.memory().ints(rows.size());
        int[] bounds = Frames.newBounds();
        for (int from = 0; from < rows.size(); from += Batch.PREFERRED_ROWS) {
            rows.checkAt(from);
            int to = Math.min(rows.size(), from + Batch.PREFERRED_ROWS);
            LongVector distances = distance == null ? null : (LongVector) distance.at(rows, from, to);
            for (int position = from; position < to; position++) {
                long steps = distances == null
                        ? 1
                        : Math.clamp(distances.values()[position - from], -Integer.MAX_VALUE, Integer.MAX_VALUE);
                if (distances != null && distances.isNull(position - from)) {
                    sources[position] = NULL_DISTANCE;
                } else if (kind == SqlKind.LAG || kind == SqlKind.LEAD) {
                    sources[position] = inPartition(rows, candidates, position, kind == SqlKind.LAG ? -steps : steps);
                } else {
                    frames.ranges(position, bounds);
                    sources[position] =
                            kind == SqlKind.LAST_VALUE ? last(candidates, bounds) : nth(candidates, bounds, steps);
                }
            }
        }
        return column(rows, values, sources);
    }

    private static int inPartition(WindowRows rows, Candidates candidates, int position, long steps) {
        if (steps == 0) {
            return position;
        }
        long wanted = steps < 0 ? candidates.before(position) + steps : candidates.before(position + 1) + steps - 1;
        boolean inside = wanted >= candidates.before(rows.partitions().start(position))
                && wanted < candidates.before(rows.partitions().end(position));
        return inside ? candidates.position((int) wanted) : NO_ROW;
    }

    private static int nth(Candidates candidates, int[] bounds, long nth) {
        if (nth < 1) {
            throw IcebergReadException.data("NTH_VALUE counts from 1, not from " + nth);
        }
        long toSkip = nth - 1;
        for (int range = 0; range < bounds.length; range += 2) {
            int first = candidates.before(bounds[range]);
            int count = candidates.before(bounds[range + 1]) - first;
            if (toSkip < count) {
                return candidates.position(first + (int) toSkip);
            }
            toSkip -= count;
        }
        return NO_ROW;
    }

    private static int last(Candidates candidates, int[] bounds) {
        for (int range = bounds.length - 2; range >= 0; range -= 2) {
            if (candidates.before(bounds[range + 1]) > candidates.before(bounds[range])) {
                return candidates.position(candidates.before(bounds[range + 1]) - 1);
            }
        }
        return NO_ROW;
    }

    private Column column(WindowRows rows, Vector values, int[] sources) {
        return new Column() {
            @Override
            public Vector values(int from, int to) {
                Vector fallbacks = fallback == null ? null : fallback.at(rows, from, to);
                VectorBuilder results = VectorBuilder.of(value.type(), to - from);
                for (int position = from; position < to; position++) {
                    if (sources[position] >= 0) {
                        results.append(values, sources[position]);
                    } else if (sources[position] == NO_ROW && fallbacks != null) {
                        results.append(fallbacks, position - from);
                    } else {
                        results.appendNull();
                    }
                }
                return results.build();
            }

            @Override
            public long bytesAt(int position) {
                return sources[position] < 0 ? 0 : RowSizes.of(values, sources[position]);
            }
        };
    }

    /** The positions that count: all, or with IGNORE NULLS those that have a value. */
    private static final class Candidates {
        private final int @Nullable [] before;
        private final int @Nullable [] positions;

        Candidates(@Nullable Vector withNulls, MemoryAccount memory) {
            if (withNulls == null) {
                before = null;
                positions = null;
                return;
            }
            before = memory.ints(withNulls.size() + 1L);
            positions = memory.ints(withNulls.size());
            for (int position = 0; position < withNulls.size(); position++) {
                positions[before[position]] = position;
                before[position + 1] = before[position] + (withNulls.isNull(position) ? 0 : 1);
            }
        }

        /** How many of them come before a position. */
        int before(int position) {
            return before == null ? position : before[position];
        }

        int position(int candidate) {
            return positions == null ? candidate : positions[candidate];
        }
    }
}
