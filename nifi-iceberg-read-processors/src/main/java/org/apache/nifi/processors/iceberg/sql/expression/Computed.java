package org.apache.nifi.processors.iceberg.sql.expression;

import java.time.DateTimeException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.jspecify.annotations.Nullable;

/** A kernel on its operands. Where all that varies is a string with a dictionary, it runs once for each entry. */
final class Computed extends Node {
    /** A dictionary serves many batches, but one that is far larger than a batch may not repay the work. */
    private static final int ENTRIES_PER_ROW = 4;

    private final String name;
    private final List<Node> operands;
    private final Kernel kernel;
    private final Cancellation cancellation;
    private final int onlyVariable;
    private final DictionaryCache<Optional<Entries>> cache = new DictionaryCache<>();

    private Computed(Call call, Kernel kernel) {
        super(call.sqlType());
        this.name = call.name();
        this.operands = call.operands();
        this.cancellation = call.environment().cancellation();
        this.kernel = kernel;
        int[] variables = IntStream.range(0, operands.size())
                .filter(i -> !(operands.get(i) instanceof Constant))
                .toArray();
        onlyVariable = variables.length == 1 ? variables[0] : -1;
    }

    static Node of(Call call, Kernel kernel) {
        return Constant.folded(new Computed(call, kernel), call.operands());
    }

    /** For a kernel that gives another value each time. */
    static Node unfolded(Call call, Kernel kernel) {
        return new Computed(call, kernel);
    }

    @Override
    Vector compute(Frame frame) {
        List<Vector> vectors = frame.get(operands);
        cancellation.check();
        if (onlyVariable >= 0 && vectors.get(onlyVariable) instanceof BytesVector bytes) {
            BytesVector dictionary = bytes.dictionary();
            if (dictionary != null && dictionary.size() <= ENTRIES_PER_ROW * frame.size()) {
                Entries entries = cache.get(dictionary, this::onEntries).orElse(null);
                if (entries != null) {
                    return entries.lookUp(bytes);
                }
            }
        }
        return run(vectors, frame.size());
    }

    private Vector run(List<Vector> vectors, int size) {
        try {
            return kernel.apply(vectors, size);
        } catch (ArithmeticException failure) {
            throw new IcebergReadException(
                    ErrorKind.DATA, "Overflow in " + name + ": the result does not fit " + sqlType, failure);
        } catch (DateTimeException failure) {
            throw new IcebergReadException(ErrorKind.DATA, name + " failed: " + failure.getMessage(), failure);
        }
    }

    /** Nothing if an entry fails, since it may be one that no row uses. */
    private Optional<Entries> onEntries(BytesVector dictionary) {
        int size = dictionary.size() + 1;
        boolean[] nulls = new boolean[size];
        nulls[size - 1] = true;
        int[] starts = new int[size];
        int[] ends = new int[size];
        for (int code = 0; code < size - 1; code++) {
            starts[code] = dictionary.start(code);
            ends[code] = dictionary.end(code);
        }
        Vector input = new BytesVector(dictionary.type(), size, nulls, dictionary.data(), starts, ends);
        try {
            List<Vector> vectors = operands.stream()
                    .map(operand -> operand instanceof Constant constant ? constant.times(size) : input)
                    .toList();
            return Optional.of(Entries.of(run(vectors, size)));
        } catch (IcebergReadException failure) {
            ValueErrors.rethrowOthers(failure);
            return Optional.empty();
        }
    }

    /** The result for each entry, and last for NULL. Strings are a dictionary in their turn. */
    private record Entries(Vector results, @Nullable BytesVector dictionary) {
        static Entries of(Vector results) {
            if (!(results instanceof BytesVector bytes)) {
                return new Entries(results, null);
            }
            int[] starts = new int[bytes.size()];
            int[] ends = new int[bytes.size()];
            Arrays.setAll(starts, bytes::start);
            Arrays.setAll(ends, bytes::end);
            return new Entries(results, new BytesVector(bytes.type(), bytes.size(), null, bytes.data(), starts, ends));
        }

        Vector lookUp(BytesVector input) {
            int size = input.size();
            int[] codes = Objects.requireNonNull(input.codes());
            if (input.nulls() != null) {
                codes = Arrays.copyOf(codes, size);
                for (int row = 0; row < size; row++) {
                    codes[row] = input.isNull(row) ? results.size() - 1 : codes[row];
                }
            }
            if (dictionary == null) {
                return results.take(codes, size);
            }
            boolean[] nulls = new boolean[size];
            boolean any = false;
            for (int row = 0; row < size; row++) {
                nulls[row] = results.isNull(codes[row]);
                any |= nulls[row];
            }
            return new BytesVector(results.type(), size, any ? nulls : null, dictionary, codes);
        }
    }
}
