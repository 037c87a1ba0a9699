package org.apache.nifi.processors.iceberg.sql.expression;

import java.util.List;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.Vector;

/** A test of strings or other bytes. It is made at most once for each entry of a dictionary. */
final class BytesTest implements Tested.Test {
    private static final byte UNTESTED = 0;
    private static final byte FAILED = 2;
    private static final byte PASSED = 3;

    @FunctionalInterface
    interface Matcher {
        boolean matches(byte[] data, int start, int end);
    }

    private final Matcher matcher;

    /** Threads that race on an entry write the same verdict. */
    private final DictionaryCache<byte[]> verdicts = new DictionaryCache<>();

    BytesTest(Matcher matcher) {
        this.matcher = matcher;
    }

    @Override
    public Selection select(List<Vector> operands, Selection among, boolean wanted) {
        BytesVector vector = (BytesVector) operands.getFirst();
        BytesVector dictionary = vector.dictionary();
        int[] codes = vector.codes();
        if (dictionary == null || codes == null) {
            return among.where(row -> matches(vector, row) == wanted);
        }
        byte[] known = verdicts.get(dictionary, entries -> new byte[entries.size()]);
        int[] rows = among.rows();
        int[] kept = new int[among.count()];
        int flip = wanted ? 0 : 1;
        int size = 0;
        for (int i = 0; i < kept.length; i++) {
            int row = rows[i];
            byte verdict = known[codes[row]];
            if (verdict == UNTESTED) {
                verdict = matches(vector, row) ? PASSED : FAILED;
                known[codes[row]] = verdict;
            }
            kept[size] = row;
            size += (verdict & 1) ^ flip;
        }
        return new Selection(kept, size);
    }

    private boolean matches(BytesVector vector, int row) {
        return matcher.matches(vector.data(), vector.start(row), vector.end(row));
    }
}
