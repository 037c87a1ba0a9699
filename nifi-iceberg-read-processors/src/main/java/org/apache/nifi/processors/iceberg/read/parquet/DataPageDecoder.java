package org.apache.nifi.processors.iceberg.read.parquet;

import java.util.Arrays;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.read.file.RowSelection;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.apache.nifi.processors.iceberg.read.parquet.encoding.DictionaryValues;
import org.apache.nifi.processors.iceberg.read.parquet.encoding.HybridDecoder;
import org.apache.nifi.processors.iceberg.read.parquet.encoding.PageBytes;
import org.apache.nifi.processors.iceberg.read.parquet.encoding.PageValues;
import org.apache.nifi.processors.iceberg.read.parquet.encoding.Presence;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/** Reads ranges of the entries of one decompressed page, in ascending order. */
final class DataPageDecoder {
    private final ParquetNode column;
    private final Type type;
    private final byte @Nullable [] borrowed;
    private final byte @Nullable [] repetitions;
    private final byte @Nullable [] definitions;

    /** In the place of the levels, where a bit says all. */
    private final @Nullable Presence presence;

    private final Supplier<PageValues> openValues;

    /** Opened late, because a page of NULLs need not have even the header of its encoding. */
    private @Nullable PageValues values;

    private int passed;

    /** @param reused whether the contents will be written over, so that no vector may lie on them */
    DataPageDecoder(
            ChunkPages.Page page,
            byte[] contents,
            boolean reused,
            StoredField<ParquetNode> field,
            Supplier<Vector> dictionary) {
        PageBytes input = new PageBytes(contents, 0, page.size());
        borrowed = reused ? contents : null;
        column = field.source();
        type = field.vectorType();
        boolean flat = column.path().size() == 1
                && column.repetition() == 0
                && column.definition() == 1
                && !(page.isVersion1() && page.version1().getDefinition_level_encoding() == Encoding.BIT_PACKED);
        PageLevels levels = flat ? null : new PageLevels(page, input, column.repetition(), column.definition());
        HybridDecoder bits = flat ? PageLevels.ofFlatColumn(page, input) : null;
        presence = bits == null || bits.repeats(1, page.entries()) ? null : new Presence(bits, page.entries());
        repetitions = levels == null ? null : levels.repetitions;
        definitions = levels == null ? null : levels.definitions;
        openValues = () -> usesDictionary(page)
                ? new DictionaryValues(input, dictionary.get())
                : PageValues.of(
                        page.encoding(), input, page.entries(), column.type().asPrimitiveType(), type);
    }

    static boolean usesDictionary(ChunkPages.Page page) {
        return page.encoding() == Encoding.RLE_DICTIONARY || page.encoding() == Encoding.PLAIN_DICTIONARY;
    }

    private PageValues values() {
        if (values == null) {
            values = openValues.get();
        }
        return values;
    }

    int mostValues(int entries) {
        return values == null && valuesBetween(0, entries) == 0 ? Integer.MAX_VALUE : values().mostValues();
    }

    byte[] repetitions() {
        return Objects.requireNonNull(repetitions);
    }

    /** Some of the slots that a range of entries has. In a column outside any list, each entry is a slot. */
    Vector read(int from, int to, @Nullable RowSelection wanted) {
        Vector vector = decode(from, to, wanted);
        return vector instanceof BytesVector bytes && bytes.data() == borrowed ? offPage(bytes) : vector;
    }

    private static Vector offPage(BytesVector values) {
        int size = values.size();
        int[] starts = new int[size];
        int[] ends = new int[size];
        int first = size == 0 ? 0 : Integer.MAX_VALUE;
        int last = 0;
        for (int row = 0; row < size; row++) {
            first = Math.min(first, values.start(row));
            last = Math.max(last, values.end(row));
        }
        for (int row = 0; row < size; row++) {
            starts[row] = values.start(row) - first;
            ends[row] = values.end(row) - first;
        }
        // With a word to spare, as on the page, so that the last value can be read eight bytes at a time.
        byte[] data = Arrays.copyOfRange(values.data(), first, last + Long.BYTES);
        return new BytesVector(values.type(), size, values.nulls(), data, starts, ends);
    }

    private Vector decode(int from, int to, @Nullable RowSelection wanted) {
        int skipped = valuesBetween(passed, from);
        if (skipped > 0) {
            values().skip(skipped);
        }
        passed = to;
        int count = valuesBetween(from, to);
        if (count == to - from) {
            return values().read(count, wanted == null ? new RowSelection(null, count) : wanted, null);
        }
        if (presence != null) {
            RowSelection rows = wanted == null ? new RowSelection(null, to - from) : wanted;
            int[] picks = new int[rows.size()];
            boolean[] nulls = new boolean[rows.size()];
            presence.spread(from, rows, picks, nulls);
            return count == 0
                    ? Vector.constant(type, null, rows.size())
                    : values().read(count, new RowSelection(picks, picks.length), nulls);
        }
        int[] picks = new int[to - from];
        boolean[] nulls = new boolean[to - from];
        int slots = spread(Objects.requireNonNull(definitions), from, picks, nulls);
        RowSelection chosen = wanted == null ? new RowSelection(null, slots) : wanted;
        if (count == 0) {
            return Vector.constant(type, null, chosen.size());
        }
        return values().read(count, new RowSelection(chosen.of(picks), chosen.size()), chosen.of(nulls));
    }

    /** Gives each slot its value's index, which is 0 for a NULL, and returns the number of slots. No branch is random. */
    private int spread(byte[] definitions, int from, int[] picks, boolean[] nulls) {
        int highest = column.definition();
        int lowest = column.slotDefinition();
        int slot = 0;
        int value = 0;
        for (int entry = from; entry < from + picks.length; entry++) {
            int absent = (definitions[entry] - highest) >> 31;
            picks[slot] = value & ~absent;
            nulls[slot] = absent != 0;
            value += 1 + absent;
            slot += 1 + ((definitions[entry] - lowest) >> 31);
        }
        return slot;
    }

    LeafRun readWithLevels(int from, int to) {
        return new LeafRun(to - from, copy(repetitions, from, to), copy(definitions, from, to), read(from, to, null));
    }

    private static byte @Nullable [] copy(byte @Nullable [] all, int from, int to) {
        return all == null ? null : Arrays.copyOfRange(all, from, to);
    }

    private int valuesBetween(int from, int to) {
        if (presence != null) {
            return presence.valuesBefore(to) - presence.valuesBefore(from);
        }
        int count = to - from;
        int highest = column.definition();
        for (int entry = from; definitions != null && entry < to; entry++) {
            count += (definitions[entry] - highest) >> 31;
        }
        return count;
    }
}
