package org.apache.nifi.processors.iceberg.sql.expression.predicate;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.expression.SelectionVector;

/**
 * A test of strings or other bytes.
 *
 * @param clue some bytes that every match contains, as the characters of Latin-1, or none
 */
record BytesPredicate(Matcher matcher, String clue) implements ComparisonExpression.Test {
    /** Searching is not worth it if the rows that count are spread over more than so many times their own bytes. */
    private static final int MOST_SPREAD = 4;

    private static final int MOST_SEARCHED_BYTES = 8 << 20;

    BytesPredicate(Matcher matcher) {
        this(matcher, "");
    }

    @FunctionalInterface
    interface Matcher {
        boolean matches(byte[] data, int start, int end);
    }

    @Override
    public SelectionVector select(List<Vector> operands, SelectionVector among, boolean wanted) {
        BytesVector vector = (BytesVector) operands.getFirst();
        return !clue.isEmpty() && lieInOrder(vector, among)
                ? search(vector, among, wanted)
                : among.where(row -> matcher.matches(vector.data(), vector.start(row), vector.end(row)) == wanted);
    }

    /** Whether the values follow each other closely, as those of a page do. */
    private static boolean lieInOrder(BytesVector vector, SelectionVector among) {
        int[] rows = among.rows();
        int end = 0;
        long bytes = 0;
        for (int i = 0; i < among.count(); i++) {
            if (vector.start(rows[i]) < end) {
                return false;
            }
            end = vector.end(rows[i]);
            bytes += vector.length(rows[i]);
        }
        return bytes > 0 && end - vector.start(rows[0]) <= Math.min(MOST_SPREAD * bytes, MOST_SEARCHED_BYTES);
    }

    /** Looks for the clue in all values at once, which the JDK does with vector instructions, and tests only those that have it. */
    private SelectionVector search(BytesVector vector, SelectionVector among, boolean wanted) {
        int[] rows = among.rows();
        int first = vector.start(rows[0]);
        String all = new String(
                vector.data(), first, vector.end(rows[among.count() - 1]) - first, StandardCharsets.ISO_8859_1);
        byte[] passed = among.newMask();
        Arrays.fill(passed, 0, among.count(), (byte) (wanted ? 0 : 1));
        int i = 0;
        for (int found = all.indexOf(clue); found >= 0; found = all.indexOf(clue, vector.end(rows[i]) - first)) {
            while (vector.end(rows[i]) <= first + found) {
                i++;
            }
            passed[i] = (byte)
                    (matcher.matches(vector.data(), vector.start(rows[i]), vector.end(rows[i])) == wanted ? 1 : 0);
        }
        return among.where(passed);
    }
}
