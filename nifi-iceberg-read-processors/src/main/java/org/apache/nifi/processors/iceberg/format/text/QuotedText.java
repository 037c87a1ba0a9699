package org.apache.nifi.processors.iceberg.format.text;

import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import org.apache.nifi.processors.iceberg.format.encode.BytesEncoder;
import org.apache.nifi.processors.iceberg.format.encode.OutputBuffer;

/** Writes UTF-8 as a JSON string or a CSV field. Bytes that are not UTF-8 become U+FFFD, as they do in Java. */
final class QuotedText {
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final String FORMULA_STARTS = "=+-@\t\r\n";

    private QuotedText() {}

    static void json(byte[] data, int start, int end, OutputBuffer out) {
        out.put('"');
        if (!copyIfPlain(data, start, end, '\\', out)) {
            repaired(data, start, end, QuotedText::escapeJson, out);
        }
        out.put('"');
    }

    /** An empty field is quoted, which tells it from NULL. */
    static void csv(byte[] data, int start, int end, OutputBuffer out) {
        if (start < end && copyIfPlain(data, start, end, ',', out)) {
            return;
        }
        out.put('"');
        if (copyIfPlain(data, start, end, '"', out)) {
            out.put('"');
        } else {
            out.setSize(out.size() - 1);
            repaired(data, start, end, QuotedText::quoteCsv, out);
        }
    }

    /** Puts an apostrophe before text that a spreadsheet would run as a formula. */
    static void csvWithoutFormula(byte[] data, int start, int end, OutputBuffer out) {
        if (start < end && FORMULA_STARTS.indexOf(data[start]) >= 0) {
            byte[] marked = new byte[end - start + 1];
            marked[0] = '\'';
            System.arraycopy(data, start, marked, 1, end - start);
            csv(marked, 0, marked.length, out);
        } else {
            csv(data, start, end, out);
        }
    }

    /** Copies ASCII that has no control character, quote or {@code special}, testing eight bytes at a time. */
    private static boolean copyIfPlain(byte[] data, int start, int end, char special, OutputBuffer out) {
        if (end > data.length - Long.BYTES) {
            return false;
        }
        out.reserve(end - start + Long.BYTES);
        byte[] target = out.array();
        int shift = out.size() - start;
        long found = 0;
        int position = start;
        long word = OutputBuffer.wordAt(data, position);
        while (end - position >= Long.BYTES) {
            found |= marks(word, special);
            OutputBuffer.setWord(target, position + shift, word);
            position += Long.BYTES;
            word = OutputBuffer.wordAt(data, position);
        }
        found |= marks(word, special) & ((1L << (end - position) * 8) - 1);
        OutputBuffer.setWord(target, position + shift, word);
        if ((found & HIGH_BITS) != 0) {
            return false;
        }
        out.setSize(end + shift);
        return true;
    }

    /** Sets the high bit of each byte that needs care. A borrow marks only bytes that follow such a byte. */
    private static long marks(long word, char special) {
        return word | (word - ONES * ' ') | ((word ^ (ONES * '"')) - ONES) | ((word ^ (ONES * special)) - ONES);
    }

    private static void repaired(byte[] data, int start, int end, BytesEncoder encoder, OutputBuffer out) {
        if (isUtf8(data, start, end)) {
            encoder.write(data, start, end, out);
        } else {
            encoder.write(new String(data, start, end - start, StandardCharsets.UTF_8), out);
        }
    }

    private static boolean isUtf8(byte[] data, int start, int end) {
        int position = start;
        while (position < end) {
            int lead = data[position++] & 0xFF;
            if (lead < 0x80) {
                continue;
            }
            int following = Integer.numberOfLeadingZeros(~lead << 24) - 1;
            if (lead < 0xC2 || lead > 0xF4 || following > end - position) {
                return false;
            }
            int codePoint = lead & (0x3F >> following);
            for (int last = position + following; position < last; position++) {
                if ((data[position] & 0xC0) != 0x80) {
                    return false;
                }
                codePoint = codePoint << 6 | (data[position] & 0x3F);
            }
            boolean overlong = following > 1 && codePoint < (following == 2 ? 0x800 : 0x10000);
            boolean surrogate = codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE;
            if (overlong || surrogate || codePoint > Character.MAX_CODE_POINT) {
                return false;
            }
        }
        return true;
    }

    private static void escapeJson(byte[] data, int start, int end, OutputBuffer out) {
        int copied = start;
        for (int position = start; position < end; position++) {
            int character = data[position] & 0xFF;
            if (character < ' ' || character == '"' || character == '\\') {
                out.put(data, copied, position - copied);
                copied = position + 1;
                out.put('\\');
                switch (character) {
                    case '"', '\\' -> out.put(character);
                    case '\n' -> out.put('n');
                    case '\r' -> out.put('r');
                    case '\t' -> out.put('t');
                    default -> out.putAscii("u" + HexFormat.of().toHexDigits((char) character));
                }
            }
        }
        out.put(data, copied, end - copied);
    }

    private static void quoteCsv(byte[] data, int start, int end, OutputBuffer out) {
        if (start < end && !hasCsvSyntax(data, start, end)) {
            out.put(data, start, end - start);
            return;
        }
        out.put('"');
        int copied = start;
        for (int position = start; position < end; position++) {
            if (data[position] == '"') {
                // The next run starts at the same quote, which doubles it.
                out.put(data, copied, position + 1 - copied);
                copied = position;
            }
        }
        out.put(data, copied, end - copied);
        out.put('"');
    }

    private static boolean hasCsvSyntax(byte[] data, int start, int end) {
        for (int position = start; position < end; position++) {
            byte character = data[position];
            if (character == ',' || character == '"' || character == '\n' || character == '\r') {
                return true;
            }
        }
        return false;
    }
}
