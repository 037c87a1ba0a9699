package org.apache.nifi.processors.iceberg.sql.expression;

/** Counts code points in UTF-8 without decoding it. */
public final class Utf8 {
    private Utf8() {}

    private static boolean continues(byte unit) {
        return (unit & 0xC0) == 0x80;
    }

    public static int length(byte[] data, int start, int end) {
        int length = 0;
        for (int position = start; position < end; position++) {
            length += continues(data[position]) ? 0 : 1;
        }
        return length;
    }

    /** The position so many code points after the start, or the end. */
    public static int forward(byte[] data, int start, int end, long count) {
        int position = start;
        for (long passed = 0; passed < count && position < end; passed++) {
            do {
                position++;
            } while (position < end && continues(data[position]));
        }
        return position;
    }

    /** The position so many code points before the end, or the start. */
    public static int backward(byte[] data, int start, int end, long count) {
        int position = end;
        for (long passed = 0; passed < count && position > start; passed++) {
            do {
                position--;
            } while (position > start && continues(data[position]));
        }
        return position;
    }
}
