package org.apache.nifi.processors.iceberg.memory;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** Numbers of bytes, as people write them. */
public final class Sizes {
    private static final Pattern SHARE = Pattern.compile("(\\d{1,3})\\s*%");
    private static final Pattern SIZE = Pattern.compile("(?i)(\\d+(?:\\.\\d+)?)\\s*([KMGT]?)B");
    private static final long MEGABYTE = 1 << 20;

    private Sizes() {}

    /** A size such as 200 MB, or a share of the whole such as 30%. */
    public static long parse(String subject, String text, long whole) {
        Matcher share = SHARE.matcher(text.strip());
        if (share.matches()) {
            return whole / 100 * Integer.parseInt(share.group(1));
        }
        Matcher size = SIZE.matcher(text.strip());
        if (!size.matches()) {
            throw IcebergReadException.configuration(
                    "%s is '%s', which is neither a size such as 200 MB nor a share such as 30%%"
                            .formatted(subject, text));
        }
        int power =
                size.group(2).isEmpty() ? 0 : 1 + "KMGT".indexOf(size.group(2).toUpperCase(Locale.ROOT));
        return (long) (Double.parseDouble(size.group(1)) * (1L << (10 * power)));
    }

    public static String inWords(long bytes) {
        return bytes < MEGABYTE ? bytes + " bytes" : bytes / MEGABYTE + " MB";
    }
}
