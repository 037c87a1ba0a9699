package org.apache.nifi.processors.iceberg.sql.operator.window;

import java.util.Arrays;
import org.apache.calcite.sql.SqlKind;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** The functions that depend only on a row's place in its partition. */
final class Ranking {
    private Ranking() {}

    static WindowFunction of(SqlKind kind, Type type) {
        return (rows, frames) -> (from, to) -> {
            if (kind == SqlKind.PERCENT_RANK || kind == SqlKind.CUME_DIST) {
                double[] shares = new double[to - from];
                Arrays.setAll(shares, row -> share(kind, rows, from + row));
                return new WindowFunction.Page(new DoubleVector(type, shares.length, null, shares));
            }
            long[] ranks = new long[to - from];
            Arrays.setAll(ranks, row -> rank(kind, rows, from + row));
            return new WindowFunction.Page(new LongVector(type, ranks.length, null, ranks));
        };
    }

    private static long rank(SqlKind kind, WindowRows rows, int position) {
        int first = rows.partitions().start(position);
        return 1L
                + switch (kind) {
                    case RANK -> rows.peers().start(position) - first;
                    case DENSE_RANK ->
                        rows.peers().rank(position + 1) - rows.peers().rank(first + 1);
                    default -> position - first;
                };
    }

    private static double share(SqlKind kind, WindowRows rows, int position) {
        int first = rows.partitions().start(position);
        int size = rows.partitions().end(position) - first;
        return kind == SqlKind.CUME_DIST
                ? (double) (rows.peers().end(position) - first) / size
                : (double) (rows.peers().start(position) - first) / Math.max(1, size - 1);
    }

    /** NTILE: the tiles differ by one row at most, and the larger come first. */
    static WindowFunction tiles(WindowArgument count, Type type) {
        return (rows, frames) -> (from, to) -> {
            LongVector counts = (LongVector) count.at(rows, from, to);
            long[] tiles = new long[to - from];
            Arrays.setAll(tiles, row -> counts.isNull(row) ? 0 : tile(rows, from + row, counts.values()[row]));
            return new WindowFunction.Page(new LongVector(type, tiles.length, counts.nulls(), tiles));
        };
    }

    private static long tile(WindowRows rows, int position, long count) {
        if (count < 1) {
            throw IcebergReadException.data("NTILE needs at least one tile, not " + count);
        }
        long index = position - rows.partitions().start(position);
        long size = rows.partitions().end(position) - rows.partitions().start(position);
        long smaller = size / count;
        long inLargerTiles = (size % count) * (smaller + 1);
        return 1 + (index < inLargerTiles ? index / (smaller + 1) : size % count + (index - inLargerTiles) / smaller);
    }
}
