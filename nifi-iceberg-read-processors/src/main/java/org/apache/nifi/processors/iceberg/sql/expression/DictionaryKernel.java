package org.apache.nifi.processors.iceberg.sql.expression;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.nifi.processors.iceberg.batch.BooleanVector;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.DictionaryEvaluator;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.jspecify.annotations.Nullable;

/** A kernel's results for the entries of dictionaries, so that it runs once for each combination and not for each row. */
public final class DictionaryKernel {
    /** No limit on a query counts the results that are kept. */
    private static final int MOST_BYTES = 1 << 20;

    private final List<Expression> operands;
    private final DictionaryEvaluator<Results> work;

    /**
     * @param dictionary the same results as entries, if their kind of vector can be one
     * @param isTrue of a condition, 1 where it is TRUE and else 0
     * @param isFalse the same for FALSE
     */
    private record Results(
            Vector all, boolean hasNull, @Nullable Vector dictionary, byte[] isTrue, byte[] isFalse) {}

    public DictionaryKernel(List<Expression> operands, int mostCombinations, Kernel kernel) {
        this.operands = operands;
        this.work = new DictionaryEvaluator<>(mostCombinations, variables -> {
            int size = variables.getFirst().size();
            Iterator<Vector> next = variables.iterator();
            List<Vector> all = operands.stream()
                    .map(operand -> operand instanceof Constant constant ? constant.times(size) : next.next())
                    .toList();
            Vector results = kernel.apply(all, size);
            if (results.bytes() > MOST_BYTES) {
                return Optional.empty();
            }
            return Optional.of(new Results(
                    results,
                    IntStream.range(0, size).anyMatch(results::isNull),
                    asDictionary(results),
                    verdicts(results, true),
                    verdicts(results, false)));
        });
    }

    private static byte[] verdicts(Vector results, boolean wanted) {
        if (!(results instanceof BooleanVector condition)) {
            return new byte[0];
        }
        byte[] verdicts = new byte[results.size()];
        for (int entry = 0; entry < verdicts.length; entry++) {
            verdicts[entry] = (byte) (!condition.isNull(entry) && condition.values()[entry] == wanted ? 1 : 0);
        }
        return verdicts;
    }

    /** The values without their NULLs and codes, or null if they are no numbers or bytes. */
    private static @Nullable Vector asDictionary(Vector values) {
        return switch (values) {
            case LongVector longs -> new LongVector(values.type(), values.size(), null, longs.values());
            case DoubleVector doubles -> new DoubleVector(values.type(), values.size(), null, doubles.values());
            case BytesVector bytes -> bytes.asDictionary();
            default -> null;
        };
    }

    private DictionaryEvaluator.@Nullable Done<Results> find(List<Vector> vectors, int rows) {
        List<Vector> variables = new ArrayList<>(vectors.size());
        for (int index = 0; index < vectors.size(); index++) {
            if (!(operands.get(index) instanceof Constant)) {
                variables.add(vectors.get(index));
            }
        }
        return variables.isEmpty() ? null : work.on(variables, rows);
    }

    /** What the kernel would give for these values of the operands, or null if it has to run on them. */
    public @Nullable Vector apply(List<Vector> vectors, int size) {
        DictionaryEvaluator.Done<Results> done = find(vectors, size);
        if (done == null) {
            return null;
        }
        Results results = done.result();
        int[] codes = done.combinations();
        if (results.dictionary() == null) {
            return results.all().take(codes, size);
        }
        boolean[] nulls = results.hasNull() ? results.all().takeNulls(codes, size) : null;
        return Vector.coded(results.all().type(), size, nulls, results.dictionary(), codes);
    }

    /** Of a condition: those of the given rows where it has the wanted value. Or null, as above. */
    public @Nullable SelectionVector select(List<Vector> vectors, SelectionVector among, boolean wanted) {
        DictionaryEvaluator.Done<Results> done = find(vectors, among.count());
        return done == null
                ? null
                : among.whereEntry(
                        wanted ? done.result().isTrue() : done.result().isFalse(), done.combinations());
    }
}
