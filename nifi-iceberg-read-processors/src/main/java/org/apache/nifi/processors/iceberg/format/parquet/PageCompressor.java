package org.apache.nifi.processors.iceberg.format.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import java.util.Arrays;
import org.apache.nifi.processors.iceberg.format.encode.OutputBuffer;

/** One thread's room for building and compressing pages. Large arrays are costly to collect, so they are kept. */
final class PageCompressor implements AutoCloseable {
    private static final int FASTEST_LEVEL = 1;

    private final ZstdCompressCtx zstd = new ZstdCompressCtx().setLevel(FASTEST_LEVEL);
    private final OutputBuffer content = new OutputBuffer(1 << 10);
    private byte[] room = {};

    /** Holds its bytes until the next call. */
    OutputBuffer newPage() {
        content.setSize(0);
        return content;
    }

    byte[] compress(OutputBuffer page) {
        int bound = Math.toIntExact(Zstd.compressBound(page.size()));
        if (room.length < bound) {
            room = new byte[Math.max(bound, bound + bound / 8)];
        }
        return Arrays.copyOf(room, zstd.compressByteArray(room, 0, room.length, page.array(), 0, page.size()));
    }

    @Override
    public void close() {
        zstd.close();
    }
}
