package org.apache.nifi.processors.iceberg.split;

import java.io.InputStream;

/** The stored form of a {@link SplitDocument}. */
public final class SplitJson {
    private SplitJson() {}

    public static byte[] write(SplitDocument document) {
        throw new UnsupportedOperationException();
    }

    /** Refuses text that is damaged, oversized, foreign or of a later version, with the reason. */
    public static SplitDocument read(InputStream text) {
        throw new UnsupportedOperationException();
    }
}
