package org.apache.nifi.processors.iceberg.sql.operator.key;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.WideDecimalVector;

/** One column of an ORDER BY. NULLs keep their place whatever the direction. */
public record SortKey(int column, boolean descending, boolean nullsFirst) {
    public static SortKey ascending(int column) {
        return new SortKey(column, false, false);
    }

    /** @param types those of the rows to be sorted */
    public static List<SortKey> of(RelCollation collation, List<Type> types) {
        List<SortKey> keys = new ArrayList<>();
        for (RelFieldCollation field : collation.getFieldCollations()) {
            OrderedBytes.requireComparable(types.get(field.getFieldIndex()));
            keys.add(new SortKey(
                    field.getFieldIndex(),
                    field.direction.isDescending(),
                    field.nullDirection == RelFieldCollation.NullDirection.FIRST));
        }
        return keys;
    }

    public SortKey at(int otherColumn) {
        return new SortKey(otherColumn, descending, nullsFirst);
    }

    /** Compares rows of two batches by one key after the other. */
    public static int compare(List<SortKey> keys, Batch left, int leftRow, Batch right, int rightRow) {
        int order = 0;
        for (int next = 0; order == 0 && next < keys.size(); next++) {
            SortKey key = keys.get(next);
            order = key.compare(left.column(key.column), leftRow, right.column(key.column), rightRow);
        }
        return order;
    }

    /** Compares rows of two vectors of one type, in this key's order. */
    public int compare(Vector left, int leftRow, Vector right, int rightRow) {
        boolean leftIsNull = left.isNull(leftRow);
        boolean rightIsNull = right.isNull(rightRow);
        if (leftIsNull || rightIsNull) {
            return nullsFirst ? Boolean.compare(rightIsNull, leftIsNull) : Boolean.compare(leftIsNull, rightIsNull);
        }
        return descending
                ? compareValues(right, rightRow, left, leftRow)
                : compareValues(left, leftRow, right, rightRow);
    }

    /** The batch's rows, ascending, that this key does not put after the first row of the bound. */
    public int[] notAfter(Batch batch, Batch bound) {
        Vector values = batch.column(column);
        Vector limit = bound.column(column);
        int[] rows = new int[batch.size()];
        int count = 0;
        if (values instanceof LongVector longs
                && limit instanceof LongVector last
                && longs.nulls() == null
                && !last.isNull(0)) {
            long inversion = descending ? -1 : 0;
            long greatest = last.values()[0] ^ inversion;
            for (int row = 0; row < rows.length; row++) {
                if ((longs.values()[row] ^ inversion) <= greatest) {
                    rows[count++] = row;
                }
            }
        } else {
            for (int row = 0; row < rows.length; row++) {
                if (compare(values, row, limit, 0) <= 0) {
                    rows[count++] = row;
                }
            }
        }
        return Arrays.copyOf(rows, count);
    }

    private static int compareValues(Vector left, int leftRow, Vector right, int rightRow) {
        if (left instanceof LongVector first && right instanceof LongVector second) {
            return Long.compare(first.values()[leftRow], second.values()[rightRow]);
        }
        if (left instanceof BytesVector first && right instanceof BytesVector second) {
            return Arrays.compareUnsigned(
                    first.data(),
                    first.start(leftRow),
                    first.end(leftRow),
                    second.data(),
                    second.start(rightRow),
                    second.end(rightRow));
        }
        if (left instanceof WideDecimalVector || right instanceof WideDecimalVector) {
            return unscaled(left, leftRow).compareTo(unscaled(right, rightRow));
        }
        if (left.type().isNestedType()) {
            return compareValues(bytes(left, leftRow), 0, bytes(right, rightRow), 0);
        }
        return Long.compare(OrderedLongs.of(left, leftRow), OrderedLongs.of(right, rightRow));
    }

    private static BigInteger unscaled(Vector decimals, int row) {
        return decimals instanceof WideDecimalVector wide
                ? wide.values()[row]
                : BigInteger.valueOf(((LongVector) decimals).values()[row]);
    }

    private static Vector bytes(Vector nested, int row) {
        return OrderedBytes.of(nested.take(new int[] {row}, 1));
    }
}
