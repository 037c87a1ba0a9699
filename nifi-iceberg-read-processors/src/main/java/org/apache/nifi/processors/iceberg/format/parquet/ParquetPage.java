package org.apache.nifi.processors.iceberg.format.parquet;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Objects;
import java.util.Set;
import java.util.zip.CRC32;
import java.util.zip.GZIPInputStream;
import org.apache.nifi.processors.iceberg.format.encode.OutputBuffer;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.xerial.snappy.Snappy;

/** One page as it stands in a file: its header and its compressed body. */
final class ParquetPage {
    static final CompressionCodec CODEC = CompressionCodec.ZSTD;
    /** Every reader knows these, and {@link #verify} does too. */
    static final Set<CompressionCodec> COPYABLE_CODECS = Set.of(
            CompressionCodec.UNCOMPRESSED, CompressionCodec.SNAPPY, CompressionCodec.GZIP, CompressionCodec.ZSTD);

    private final PageHeader header;
    private final byte[] body;

    private ParquetPage(PageHeader header, byte[] body) {
        this.header = header;
        this.body = body;
    }

    static ParquetPage data(int slots, Encoding encoding, OutputBuffer content, PageCompressor compressor) {
        ParquetPage page = compress(PageType.DATA_PAGE, content, compressor);
        page.header.setData_page_header(new DataPageHeader(slots, encoding, Encoding.RLE, Encoding.RLE));
        return page;
    }

    static ParquetPage dictionary(int entries, OutputBuffer content, PageCompressor compressor) {
        ParquetPage page = compress(PageType.DICTIONARY_PAGE, content, compressor);
        page.header.setDictionary_page_header(new DictionaryPageHeader(entries, Encoding.PLAIN));
        return page;
    }

    private static ParquetPage compress(PageType type, OutputBuffer content, PageCompressor compressor) {
        byte[] body = compressor.compress(content);
        return new ParquetPage(new PageHeader(type, content.size(), body.length).setCrc(checksum(body)), body);
    }

    static ParquetPage read(InputStream in) throws IOException {
        PageHeader header = Util.readPageHeader(in);
        // This grows with what arrives, so a damaged size cannot claim the heap.
        byte[] body = in.readNBytes(header.getCompressed_page_size());
        if (body.length < header.getCompressed_page_size()) {
            throw new EOFException("A page is cut short");
        }
        return new ParquetPage(header, body);
    }

    /** Finds damage without decoding: by the checksum, or where there is none by decompressing the page. */
    void verify(CompressionCodec codec) throws IOException {
        if (header.isSetCrc() ? header.getCrc() != checksum(body) : !decompresses(codec)) {
            throw new IOException("A page is damaged");
        }
    }

    private boolean decompresses(CompressionCodec codec) throws IOException {
        DataPageHeaderV2 second = header.getData_page_header_v2();
        int levels = storedLevelBytes();
        int length = body.length - levels;
        int expected = header.getUncompressed_page_size() - levels;
        if (levels < 0 || length < 0) {
            return false;
        }
        if (length == 0 || codec == CompressionCodec.UNCOMPRESSED || (second != null && !second.isIs_compressed())) {
            return length == expected;
        }
        if (codec == CompressionCodec.SNAPPY) {
            return Snappy.isValidCompressedBuffer(body, levels, length)
                    && Snappy.uncompressedLength(body, levels, length) == expected;
        }
        InputStream compressed = new ByteArrayInputStream(body, levels, length);
        try (InputStream content = codec == CompressionCodec.GZIP
                ? new GZIPInputStream(compressed)
                : new ZstdInputStreamNoFinalizer(compressed, RecyclingBufferPool.INSTANCE)) {
            return content.transferTo(OutputStream.nullOutputStream()) == expected;
        }
    }

    /**
     * Gives a page of a required column the levels of an optional one. A page of the second version holds them
     * uncompressed, ahead of the values, so those stay as they are.
     */
    ParquetPage withDefinition(int level) {
        int count = slots();
        if (level == 0 || count == 0) {
            return this;
        }
        OutputBuffer content = new OutputBuffer(body.length + 32);
        HybridEncoder.run(level, count, HybridEncoder.widthOf(level), content);
        int levels = content.size();
        // A second-version page may hold levels that mean nothing, such as a run of no bits.
        DataPageHeaderV2 second = header.getData_page_header_v2();
        int dropped = storedLevelBytes();
        content.put(body, dropped, body.length - dropped);
        Encoding encoding = second == null
                ? Objects.requireNonNull(header.getData_page_header()).getEncoding()
                : second.getEncoding();
        byte[] bytes = content.toArray();
        return new ParquetPage(
                new PageHeader(
                                PageType.DATA_PAGE_V2,
                                header.getUncompressed_page_size() - dropped + levels,
                                bytes.length)
                        .setCrc(checksum(bytes))
                        .setData_page_header_v2(new DataPageHeaderV2(count, 0, count, encoding, levels, 0)
                                .setIs_compressed(second == null || second.isIs_compressed())),
                bytes);
    }

    private int storedLevelBytes() {
        DataPageHeaderV2 second = header.getData_page_header_v2();
        return second == null
                ? 0
                : second.getRepetition_levels_byte_length() + second.getDefinition_levels_byte_length();
    }

    private static int checksum(byte[] bytes) {
        CRC32 checksum = new CRC32();
        checksum.update(bytes);
        return (int) checksum.getValue();
    }

    boolean isDictionary() {
        return header.getType() == PageType.DICTIONARY_PAGE;
    }

    /** The values and NULLs that the page holds. */
    int slots() {
        DataPageHeader first = header.getData_page_header();
        DataPageHeaderV2 second = header.getData_page_header_v2();
        return (first == null ? 0 : first.getNum_values()) + (second == null ? 0 : second.getNum_values());
    }

    int compressedBytes() {
        return body.length;
    }

    int savedBytes() {
        return header.getUncompressed_page_size() - body.length;
    }

    void writeTo(OutputStream out) throws IOException {
        Util.writePageHeader(header, out);
        out.write(body);
    }
}
