package org.apache.nifi.processors.iceberg.sql.function.nested;

import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.ListVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.MapVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.jspecify.annotations.Nullable;

/**
 * The elements of a vector's lists, or the entries of its maps, end to end.
 *
 * @param offsets start at zero
 * @param places of the elements in the vector's own child
 * @param rows the row of each element
 */
record Elements(Vector owner, int[] offsets, int[] places, int[] rows) {
    static Elements of(Vector owner) {
        int[] own = offsetsOf(owner);
        int[] rows = new int[own[owner.size()] - own[0]];
        int[] offsets = new int[owner.size() + 1];
        for (int row = 0; row < owner.size(); row++) {
            offsets[row + 1] = own[row + 1] - own[0];
            Arrays.fill(rows, offsets[row], offsets[row + 1], row);
        }
        return new Elements(
                owner, offsets, IntStream.range(own[0], own[owner.size()]).toArray(), rows);
    }

    static int[] offsetsOf(Vector owner) {
        return owner instanceof MapVector map ? map.offsets() : ((ListVector) owner).offsets();
    }

    /** Lists of the elements that a function picks for each row, by their places in the child. */
    static ListVector picking(
            Type type, Vector child, int size, boolean @Nullable [] nulls, IntFunction<IntStream> picks) {
        int[] offsets = new int[size + 1];
        IntStream.Builder all = IntStream.builder();
        for (int row = 0; row < size; row++) {
            int[] picked =
                    nulls != null && nulls[row] ? new int[0] : picks.apply(row).toArray();
            offsets[row + 1] = offsets[row] + picked.length;
            Arrays.stream(picked).forEach(all);
        }
        return new ListVector(
                type.asListType(), size, nulls, offsets, child.take(all.build().toArray(), offsets[size]));
    }

    /** A list's elements, or a map's values. */
    Vector values() {
        return from(owner instanceof MapVector map ? map.values() : ((ListVector) owner).elements());
    }

    Vector keys() {
        return from(((MapVector) owner).keys());
    }

    private Vector from(Vector child) {
        return child.size() == places.length ? child : child.take(places, places.length);
    }

    Vector positions(int first) {
        long[] positions = new long[rows.length];
        Arrays.setAll(positions, element -> (long) first + element - offsets[rows[element]]);
        return new LongVector(Types.IntegerType.get(), rows.length, null, positions);
    }

    IntStream of(int row) {
        return IntStream.range(offsets[row], offsets[row + 1]);
    }

    ListVector asList(Type type, Vector elements) {
        return new ListVector(type.asListType(), owner.size(), owner.nulls(), offsets, elements);
    }
}
