package org.apache.nifi.processors.iceberg.read.parquet;

import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.airlift.compress.Decompressor;
import io.airlift.compress.MalformedInputException;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.lzo.LzoDecompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.compressors.lz4.BlockLZ4CompressorInputStream;
import org.apache.commons.compress.compressors.snappy.SnappyCompressorInputStream;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.brotli.dec.BrotliInputStream;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/** Calls each codec's library from array to array, without Hadoop's streams and configuration. For one thread. */
final class PageDecompressor implements AutoCloseable {
    private static final int WRONG_SIZE = -1;
    private static final int GZIP_BUFFER = 32 << 10;

    /** Far more than the 64 KB that Snappy's encoders look back. */
    private static final int SNAPPY_WINDOW = 1 << 20;

    private @Nullable ZstdDecompressCtx zstd;

    /** Writes no more than {@code size} bytes, and returns {@code size} only if the input held exactly that many. */
    int decompress(CompressionCodecName codec, ByteBuffer input, byte[] output, int offset, int size)
            throws IOException {
        byte[] data = input.array();
        int start = input.position();
        int length = input.remaining();
        return switch (codec) {
            case UNCOMPRESSED -> {
                input.get(output, offset, Math.min(size, length));
                yield length;
            }
            case ZSTD -> {
                if (zstd == null) {
                    zstd = new ZstdDecompressCtx();
                }
                yield zstd.decompressByteArray(output, offset, size, data, start, length);
            }
            // The native library writes as much as the input says, whatever room there is.
            case SNAPPY ->
                Snappy.uncompressedLength(data, start, length) == size
                        ? Snappy.uncompress(data, start, length, output, offset)
                        : WRONG_SIZE;
            case GZIP ->
                drain(
                        new GZIPInputStream(new ByteArrayInputStream(data, start, length), GZIP_BUFFER),
                        output,
                        offset,
                        size);
            case BROTLI ->
                drain(new BrotliInputStream(new ByteArrayInputStream(data, start, length)), output, offset, size);
            case LZ4_RAW -> new Lz4Decompressor().decompress(data, start, length, output, offset, size);
            // Hadoop frames its LZ4 blocks. Older versions of Arrow wrote bare ones under the same name.
            case LZ4 ->
                unframe(new Lz4Decompressor(), input, output, offset, size) == size
                        ? size
                        : new Lz4Decompressor().decompress(data, start, length, output, offset, size);
            case LZO -> unframe(new LzoDecompressor(), input, output, offset, size);
        };
    }

    static boolean canStream(CompressionCodecName codec) {
        return codec != CompressionCodecName.LZ4 && codec != CompressionCodecName.LZO;
    }

    static InputStream stream(CompressionCodecName codec, InputStream input) throws IOException {
        return switch (codec) {
            case UNCOMPRESSED -> input;
            case ZSTD -> new ZstdInputStreamNoFinalizer(input);
            case SNAPPY -> new SnappyCompressorInputStream(input, SNAPPY_WINDOW);
            case GZIP -> new GZIPInputStream(input, GZIP_BUFFER);
            case BROTLI -> new BrotliInputStream(input);
            case LZ4_RAW -> new BlockLZ4CompressorInputStream(input);
            case LZ4, LZO -> throw new IllegalArgumentException(codec + " has no stream");
        };
    }

    private static int drain(InputStream stream, byte[] output, int offset, int size) throws IOException {
        try (stream) {
            int count = stream.readNBytes(output, offset, size);
            return stream.read() < 0 ? count : WRONG_SIZE;
        }
    }

    /** Each frame is its original length, then blocks that each begin with their compressed length. */
    private static int unframe(Decompressor codec, ByteBuffer input, byte[] output, int offset, int size) {
        int done = 0;
        try {
            while (done < size) {
                int frameEnd = done + input.getInt();
                if (frameEnd <= done || frameEnd > size) {
                    return WRONG_SIZE;
                }
                while (done < frameEnd) {
                    int length = input.getInt();
                    if (length <= 0 || length > input.remaining()) {
                        return WRONG_SIZE;
                    }
                    done += codec.decompress(
                            input.array(), input.position(), length, output, offset + done, frameEnd - done);
                    input.position(input.position() + length);
                }
            }
            return done;
        } catch (BufferUnderflowException | MalformedInputException notFramed) {
            return WRONG_SIZE;
        }
    }

    @Override
    public void close() {
        if (zstd != null) {
            zstd.close();
        }
    }
}
