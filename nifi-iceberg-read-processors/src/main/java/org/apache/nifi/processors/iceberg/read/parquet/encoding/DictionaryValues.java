package org.apache.nifi.processors.iceberg.read.parquet.encoding;

import org.apache.nifi.processors.iceberg.batch.BooleanVector;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.read.file.RowSelection;
import org.jspecify.annotations.Nullable;

/** Codes into a dictionary, which the vectors keep. */
public final class DictionaryValues implements PageValues {
    /** Work on the entries of a larger dictionary of numbers seldom repays keeping the codes. */
    private static final int MOST_CODED_NUMBERS = 1 << 14;

    /** When fewer than one value in so many is wanted, the others' codes are not unpacked. */
    private static final int SPARSE = 3;

    private final HybridDecoder decoder;
    private final Vector dictionary;
    private final boolean keepsCodes;
    private int[] scratch = new int[0];

    /** @param dictionary its arrays are no longer than its entries, so that a wrong code is out of bounds */
    public DictionaryValues(PageBytes input, Vector dictionary) {
        if (dictionary instanceof BooleanVector) {
            throw IcebergReadException.unsupported("it has a dictionary of " + dictionary.type() + " values");
        }
        this.decoder = new HybridDecoder(input, input.readByte());
        this.dictionary = dictionary;
        this.keepsCodes = dictionary instanceof BytesVector || dictionary.size() <= MOST_CODED_NUMBERS;
    }

    @Override
    public Vector read(int count, RowSelection picks, boolean @Nullable [] nulls) {
        int[] rows = picks.rows();
        if (rows != null && picks.size() < count / SPARSE) {
            return vectorOf(decoder.readPicked(count, rows, picks.size()), new RowSelection(null, picks.size()), nulls);
        }
        int[] codes = keepsCodes && rows == null ? new int[count] : scratch(count);
        decoder.read(codes, count);
        return vectorOf(codes, picks, nulls);
    }

    private Vector vectorOf(int[] codes, RowSelection picks, boolean @Nullable [] nulls) {
        if (keepsCodes) {
            return Vector.coded(dictionary.type(), picks.size(), nulls, dictionary, checked(picks.of(codes)));
        }
        return dictionary instanceof LongVector longs
                ? new LongVector(longs.type(), picks.size(), nulls, lookUp(longs.values(), codes, picks))
                : new DoubleVector(
                        dictionary.type(),
                        picks.size(),
                        nulls,
                        lookUp(((DoubleVector) dictionary).values(), codes, picks));
    }

    private int[] scratch(int count) {
        if (scratch.length < count) {
            scratch = new int[count];
        }
        return scratch;
    }

    private int[] checked(int[] codes) {
        int last = dictionary.size() - 1;
        int signs = 0;
        for (int code : codes) {
            signs |= code | (last - code);
        }
        if (signs < 0) {
            throw new IndexOutOfBoundsException("a code is not in the dictionary");
        }
        return codes;
    }

    private static long[] lookUp(long[] entries, int[] codes, RowSelection picks) {
        long[] values = new long[picks.size()];
        for (int row = 0; row < values.length; row++) {
            values[row] = entries[codes[picks.row(row)]];
        }
        return values;
    }

    private static double[] lookUp(double[] entries, int[] codes, RowSelection picks) {
        double[] values = new double[picks.size()];
        for (int row = 0; row < values.length; row++) {
            values[row] = entries[codes[picks.row(row)]];
        }
        return values;
    }

    @Override
    public void skip(int count) {
        decoder.skip(count);
    }
}
