package org.apache.nifi.processors.iceberg.format;

import java.nio.charset.StandardCharsets;
import java.util.stream.IntStream;
import org.apache.nifi.processors.iceberg.batch.BytesVector;

/** Encodes one range of bytes. */
@FunctionalInterface
interface BytesEncoder {
    void write(byte[] data, int start, int end, OutputBuffer out);

    default void write(String text, OutputBuffer out) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        write(bytes, 0, bytes.length, out);
    }

    /** Where the vector has a dictionary that is much smaller than itself, each entry is encoded only once. */
    default ValueEncoder over(BytesVector vector) {
        byte[] data = vector.data();
        BytesVector dictionary = vector.dictionary();
        int[] codes = vector.codes();
        if (dictionary == null || codes == null || dictionary.size() > vector.size() / 4) {
            return (row, out) -> write(data, vector.start(row), vector.end(row), out);
        }
        OutputBuffer entries = new OutputBuffer(256);
        int[] offsets = new int[dictionary.size() + 1];
        for (int code = 0; code < dictionary.size(); code++) {
            write(data, dictionary.start(code), dictionary.end(code), entries);
            offsets[code + 1] = entries.size();
        }
        // Leaves a word to spare, so that short entries can be copied as one.
        entries.putWord(0, 0);
        byte[] encoded = entries.array();
        if (IntStream.range(0, dictionary.size()).allMatch(code -> offsets[code + 1] - offsets[code] <= Long.BYTES)) {
            return (row, out) -> {
                int code = codes[row];
                out.putWord(OutputBuffer.wordAt(encoded, offsets[code]), offsets[code + 1] - offsets[code]);
            };
        }
        return (row, out) -> {
            int code = codes[row];
            out.put(encoded, offsets[code], offsets[code + 1] - offsets[code]);
        };
    }
}
