package org.apache.nifi.processors.iceberg.format.parquet;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.nifi.processors.iceberg.batch.BooleanVector;
import org.apache.nifi.processors.iceberg.batch.EntryNumbers;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.format.encode.OutputBuffer;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** Encodes the values of one column chunk: by a dictionary for as long as that stays small, and plainly from then on. */
abstract sealed class ParquetValues permits ParquetValues.Booleans, ParquetNumbers, ParquetByteArrays {
    private static final int MOST_ENTRIES = 1 << 14;
    private static final int MOST_DICTIONARY_BYTES = 1 << 19;

    /** The entries in plain encoding. Only the first {@link #usedEntries} are in a page. */
    final OutputBuffer dictionary = new OutputBuffer(64);

    int entries;
    private int usedEntries;
    private int usedBytes;
    private int entryLimit;
    private boolean plain;
    private @Nullable Vector sourceDictionary;
    /** The codes that the entries of the source's dictionary have here, as {@link EntryNumbers} keeps them. */
    private int[] translation = {};

    static ParquetValues of(PrimitiveType type) {
        return switch (type.getPrimitiveTypeName()) {
            case BOOLEAN -> new Booleans();
            case BINARY, FIXED_LEN_BYTE_ARRAY -> new ParquetByteArrays(type);
            default -> new ParquetNumbers(type);
        };
    }

    /** @param vectors hold {@code count} values in all, and no NULL */
    final Encoding writePage(List<Vector> vectors, int count, OutputBuffer out) {
        if (!plain && count > 0) {
            entryLimit = usedEntries == 0 ? Math.min(MOST_ENTRIES, count / 2) : MOST_ENTRIES;
            int[] codes = new int[count];
            if (findAllCodes(vectors, codes)) {
                usedEntries = entries;
                usedBytes = dictionary.size();
                int width = HybridEncoder.widthOf(entries - 1);
                out.put(width);
                HybridEncoder.packed(codes, width, out);
                return Encoding.RLE_DICTIONARY;
            }
            plain = true;
            sourceDictionary = null;
            translation = new int[0];
            dictionary.setSize(usedBytes);
        }
        writePlain(vectors, out);
        return Encoding.PLAIN;
    }

    private boolean findAllCodes(List<Vector> vectors, int[] codes) {
        int next = 0;
        for (Vector vector : vectors) {
            Vector source = vector.dictionary();
            if (!(source == null ? findCodes(vector, codes, next) : translateCodes(vector, source, codes, next))) {
                return false;
            }
            next += vector.size();
        }
        return true;
    }

    private boolean translateCodes(Vector vector, Vector source, int[] codes, int offset) {
        if (source != sourceDictionary) {
            sourceDictionary = source;
            translation = new int[source.size()];
        }
        int[] translated =
                EntryNumbers.of(Objects.requireNonNull(vector.codes()), null, vector.size(), translation, some -> {
                    int[] found = new int[some.length];
                    plain = !findCodes(source.take(some, some.length), found, 0);
                    return found;
                });
        System.arraycopy(translated, 0, codes, offset, translated.length);
        return !plain;
    }

    final Optional<ParquetPage> dictionaryPage(PageCompressor compressor) {
        return usedEntries == 0
                ? Optional.empty()
                : Optional.of(ParquetPage.dictionary(usedEntries, dictionary, compressor));
    }

    /** About how much heap the dictionary and its hash table take. */
    final long bytes() {
        return dictionary.array().length + 32L * entries;
    }

    final boolean hasRoomFor(int bytes) {
        return entries < entryLimit && bytes <= MOST_DICTIONARY_BYTES - dictionary.size();
    }

    /** Adds new values to the dictionary, and gives up when it has no room. */
    abstract boolean findCodes(Vector vector, int[] codes, int offset);

    abstract void writePlain(List<Vector> vectors, OutputBuffer out);

    /** Sets the smallest and the largest value, if they are known. */
    abstract void setBounds(Statistics statistics);

    static final class Booleans extends ParquetValues {
        @Override
        boolean findCodes(Vector vector, int[] codes, int offset) {
            return false;
        }

        @Override
        void writePlain(List<Vector> vectors, OutputBuffer out) {
            int[] bits = new int[vectors.stream().mapToInt(Vector::size).sum()];
            int next = 0;
            for (Vector vector : vectors) {
                boolean[] values = ((BooleanVector) vector).values();
                for (int row = 0; row < vector.size(); row++) {
                    bits[next++] = values[row] ? 1 : 0;
                }
            }
            HybridEncoder.bits(bits, 1, out);
        }

        @Override
        void setBounds(Statistics statistics) {}
    }
}
