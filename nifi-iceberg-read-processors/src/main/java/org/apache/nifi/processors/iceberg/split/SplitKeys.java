package org.apache.nifi.processors.iceberg.split;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.iceberg.DataFile;

/** Digests what a split reads. Cursors and stored splits hold the result, so it must never change. */
final class SplitKeys {
    private static final int KEY_BYTES = 12;

    private SplitKeys() {}

    static String of(String kind, List<FileSlice> slices) {
        MessageDigest digest = DigestUtils.getSha256Digest();
        digest.update(kind.getBytes(StandardCharsets.UTF_8));
        for (FileSlice slice : slices) {
            DataFile file = slice.file();
            // A table may list one file twice, and then holds its rows twice.
            String text = "\n" + file.manifestLocation() + "\n" + file.pos() + "\n" + file.location() + "\n"
                    + slice.start() + "\n" + slice.length();
            digest.update(text.getBytes(StandardCharsets.UTF_8));
        }
        return HexFormat.of().formatHex(digest.digest(), 0, KEY_BYTES);
    }
}
