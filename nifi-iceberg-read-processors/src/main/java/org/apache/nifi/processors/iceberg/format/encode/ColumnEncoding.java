package org.apache.nifi.processors.iceberg.format.encode;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.nifi.processors.iceberg.batch.DictionaryEvaluator;
import org.apache.nifi.processors.iceberg.batch.Vector;

/** How one column stands in a row: what comes before each value, and the value. Safe for several threads. */
public final class ColumnEncoding {
    /** What a thread may keep of encoded dictionary entries, for all columns together. */
    private static final int ENTRY_BYTES = 4 << 20;

    private static final int USUAL_VALUE_BYTES = 16;

    private final byte[] before;
    private final ByteRuns beforeAlone;
    private final Function<Vector, ValueEncoder> values;
    private final int mostEntryBytes;

    public ColumnEncoding(byte[] before, Function<Vector, ValueEncoder> values, int columnCount) {
        this.before = before;
        this.beforeAlone = ByteRuns.of(before);
        this.values = values;
        this.mostEntryBytes = ENTRY_BYTES / columnCount;
    }

    int bytesBefore() {
        return before.length;
    }

    private Optional<ByteRuns> encodeEntries(List<Vector> only) {
        Vector all = only.getFirst();
        if (all.bytes() > mostEntryBytes) {
            return Optional.empty();
        }
        ValueEncoder encoder = values.apply(all);
        OutputBuffer out = new OutputBuffer(1 << 10);
        int[] offsets = new int[all.size() + 1];
        for (int entry = 0; entry < all.size(); entry++) {
            out.put(before);
            encoder.write(entry, out);
            offsets[entry + 1] = out.size();
        }
        return Optional.of(new ByteRuns(out.array(), offsets));
    }

    /** For one thread. Where its vectors have a dictionary, each entry is encoded only once. */
    Function<Vector, ColumnarRowEncoder.Column> newEncoder() {
        DictionaryEvaluator<ByteRuns> entries =
                new DictionaryEvaluator<>(mostEntryBytes / (before.length + USUAL_VALUE_BYTES), this::encodeEntries);
        return vector -> over(vector, entries);
    }

    private ColumnarRowEncoder.Column over(Vector vector, DictionaryEvaluator<ByteRuns> entries) {
        DictionaryEvaluator.Done<ByteRuns> done = entries.on(List.of(vector), vector.size());
        if (done != null) {
            return slots -> slots.append(done.result(), done.combinations());
        }
        ValueEncoder encoder = values.apply(vector);
        return slots -> {
            if (before.length > 0) {
                slots.append(beforeAlone);
            }
            slots.append(encoder);
        };
    }
}
