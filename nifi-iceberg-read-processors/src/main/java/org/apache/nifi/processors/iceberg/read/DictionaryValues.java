package org.apache.nifi.processors.iceberg.read;

import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.jspecify.annotations.Nullable;

/** Codes into a dictionary. Numbers are looked up; byte strings keep their codes. */
final class DictionaryValues implements PageValues {
    private final HybridDecoder decoder;
    private final Vector dictionary;
    private int[] scratch = new int[0];

    /** @param dictionary its arrays are no longer than its entries, so that a wrong code is out of bounds */
    DictionaryValues(PageBytes input, Vector dictionary) {
        this.decoder = new HybridDecoder(input, input.readByte());
        this.dictionary = dictionary;
    }

    @Override
    public Vector read(int count, Selection picks, boolean @Nullable [] nulls) {
        if (dictionary instanceof BytesVector entries) {
            int[] codes = picks.rows() == null ? new int[count] : scratch(count);
            decoder.read(codes, count);
            return new BytesVector(entries.type(), picks.size(), nulls, entries, checked(picks.of(codes)));
        }
        decoder.read(scratch(count), count);
        return switch (dictionary) {
            case LongVector longs ->
                new LongVector(longs.type(), picks.size(), nulls, lookUp(longs.values(), scratch, picks));
            case DoubleVector doubles ->
                new DoubleVector(doubles.type(), picks.size(), nulls, lookUp(doubles.values(), scratch, picks));
            default ->
                throw IcebergReadException.unsupported("it has a dictionary of " + dictionary.type() + " values");
        };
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

    private static long[] lookUp(long[] entries, int[] codes, Selection picks) {
        long[] values = new long[picks.size()];
        for (int row = 0; row < values.length; row++) {
            values[row] = entries[codes[picks.row(row)]];
        }
        return values;
    }

    private static double[] lookUp(double[] entries, int[] codes, Selection picks) {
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
