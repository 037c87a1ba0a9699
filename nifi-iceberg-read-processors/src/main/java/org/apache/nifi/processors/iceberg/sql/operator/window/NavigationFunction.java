package org.apache.nifi.processors.iceberg.sql.operator.window;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlKind;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.parquet.column.page.Page;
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
        Candidates candidates = new Candidates(ignoreNulls ? withValue(rows) : null);
        return (from, to) -> {
            LongVector distances = distance == null ? null : (LongVector) distance.at(rows, from, to);
            int[] sources = new int[to - from];
            for (int row = 0; row < sources.length; row++) {
                long steps = distances == null
                        ? 1
                        : Math.clamp(distances.values()[row], -Integer.MAX_VALUE, Integer.MAX_VALUE);
                if (distances != null && distances.isNull(row)) {
                    sources[row] = NULL_DISTANCE;
                } else if (kind == SqlKind.LAG || kind == SqlKind.LEAD) {
                    sources[row] = inPartition(rows, candidates, from + row, kind == SqlKind.LAG ? -steps : steps);
                } else {
                    int[] bounds =
                            Arrays.copyOfRange(frames.of(from, to), Frames.BOUNDS * row, Frames.BOUNDS * (row + 1));
                    sources[row] =
                            kind == SqlKind.LAST_VALUE ? last(candidates, bounds) : nth(candidates, bounds, steps);
                }
            }
            return new Page(valuesAt(rows, sources, fallback == null ? null : fallback.at(rows, from, to)));
        };
    }

    private PositionSet withValue(WindowRows rows) {
        PositionSet positions = new PositionSet(rows.size(), rows.memory());
        rows.forEachPage((from, to) -> {
            Vector values = value.at(rows, from, to);
            IntStream.range(from, to)
                    .filter(position -> !values.isNull(position - from))
                    .forEach(positions::add);
        });
        return positions.finish();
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

    private Vector valuesAt(WindowRows rows, int[] sources, @Nullable Vector fallbacks) {
        int[] found = Arrays.stream(sources).filter(source -> source >= 0).toArray();
        Vector values =
                found.length == 0 ? Vector.constant(value.type(), null, 1) : value.at(rows, found, found.length);
        if (found.length == sources.length) {
            return values;
        }
        VectorBuilder results = VectorBuilder.of(value.type(), sources.length);
        int next = 0;
        for (int row = 0; row < sources.length; row++) {
            if (sources[row] >= 0) {
                results.append(values, next++);
            } else if (sources[row] == NO_ROW && fallbacks != null) {
                results.append(fallbacks, row);
            } else {
                results.appendNull();
            }
        }
        return results.build();
    }

    /** The positions that count: all, or with IGNORE NULLS those that have a value. */
    private record Candidates(@Nullable PositionSet some) {
        /** How many of them come before a position. */
        int before(int position) {
            return some == null ? position : some.rank(position);
        }

        int position(int candidate) {
            return some == null ? candidate : some.select(candidate);
        }
    }
}
