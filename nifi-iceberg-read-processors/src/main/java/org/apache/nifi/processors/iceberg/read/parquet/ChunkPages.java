package org.apache.nifi.processors.iceberg.read.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.zip.CRC32;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.read.file.FileBytes;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/** The pages of one column chunk, which stay compressed until their contents are asked for. */
final class ChunkPages {
    /** Room after a page's contents, so that a decoder may load eight bytes at a time without looking. */
    static final int PADDING = 32;

    /** A page that takes more than this part of the budget is cut. */
    private static final int LARGE_SHARE = 16;

    private static final String INCOMPLETE = "a page header is incomplete";

    private final ColumnChunkMetaData chunk;

    private final PageDecompressor decompressor;
    private final ParquetNode column;
    private final FileBytes file;
    private final MemoryAccount memory;
    private ChunkInput input;

    /** Whether the input is one page that was sought, and not the whole chunk. */
    private boolean single;

    private @Nullable LargePages large;
    private long dictionaryBytes;
    private long valuesLeft;
    private boolean started;
    private @Nullable Page firstDataPage;

    /** @param decoded whether the stored array is the page's contents as they are */
    record Page(PageHeader header, ByteBuffer stored, boolean decoded) {
        /** Values and NULLs. */
        int entries() {
            return isVersion1() ? version1().getNum_values() : version2().getNum_values();
        }

        Encoding encoding() {
            return Objects.requireNonNull(
                    isVersion1() ? version1().getEncoding() : version2().getEncoding(), INCOMPLETE);
        }

        boolean isVersion1() {
            return header.getType() == PageType.DATA_PAGE;
        }

        DataPageHeader version1() {
            return Objects.requireNonNull(header.getData_page_header(), INCOMPLETE);
        }

        DataPageHeaderV2 version2() {
            return Objects.requireNonNull(header.getData_page_header_v2(), INCOMPLETE);
        }

        DictionaryPageHeader dictionary() {
            return Objects.requireNonNull(header.getDictionary_page_header(), INCOMPLETE);
        }

        int size() {
            return header.getUncompressed_page_size();
        }
    }

    ChunkPages(
            ColumnChunkMetaData chunk,
            ParquetNode column,
            ChunkInput input,
            PageDecompressor decompressor,
            FileBytes file) {
        this.column = column;
        this.file = file;
        this.memory = file.memory().child();
        this.chunk = chunk;
        this.input = input;
        this.decompressor = decompressor;
        this.valuesLeft = chunk.getValueCount();
    }

    long entries() {
        return chunk.getValueCount();
    }

    /** From now on there is only the page in this range. */
    void seek(FileBytes.Range page) {
        input = new ChunkInput(0, page.size());
        input.add(page, 0, (int) page.size());
        single = true;
        valuesLeft = chunk.getValueCount();
    }

    /** The dictionary page, if there is one. It is asked for once, before any data page. */
    @Nullable
    Page dictionary() throws IOException {
        if (started) {
            throw new IllegalStateException("The dictionary has been passed");
        }
        started = true;
        Page first = read();
        if (first.header().getType() == PageType.DICTIONARY_PAGE) {
            if (isLarge(first)) {
                large().keepDictionary(first, input);
                return null;
            }
            dictionaryBytes = first.size()
                    + (long) Long.BYTES * Math.clamp(first.dictionary().getNum_values(), 0, Math.max(0, first.size()));
            return first;
        }
        firstDataPage = first;
        return null;
    }

    /** The next data page that has entries, or null after the last. */
    @Nullable
    Page next() throws IOException {
        Page part = large == null ? null : large.next();
        if (part != null) {
            return part;
        }
        while (valuesLeft > 0 && !(single && input.isRead())) {
            Page page = firstDataPage == null ? read() : firstDataPage;
            firstDataPage = null;
            PageType type = page.header().getType();
            if (type == PageType.DICTIONARY_PAGE) {
                throw corrupt("it has a misplaced dictionary");
            }
            if (type != PageType.INDEX_PAGE && page.entries() != 0) {
                if (page.entries() < 0 || page.entries() > valuesLeft) {
                    throw corrupt("its pages hold more values than the footer says");
                }
                valuesLeft -= page.entries();
                if (isLarge(page)) {
                    return large().cutPlain(page, input);
                }
                return large != null && large.hasDictionary() && DataPageDecoder.usesDictionary(page)
                        ? large.cutCoded(page, contents(page, null))
                        : page;
            }
        }
        return null;
    }

    /** A large page stays in the input. */
    private Page read() throws IOException {
        Page page = new Page(ParquetThrift.pageHeader(input), ByteBuffer.allocate(0), false);
        if (isLarge(page)) {
            return page;
        }
        hold(page.header().getCompressed_page_size());
        return new Page(page.header(), input.take(page.header().getCompressed_page_size()), false);
    }

    private boolean isLarge(Page page) {
        return !single
                && page.size()
                        > Math.max(
                                ReadLimits.BATCH_BYTES,
                                file.resources().memory().limit() / LARGE_SHARE)
                && LargePages.canCut(page, column, chunk.getCodec());
    }

    private LargePages large() {
        if (large == null) {
            large = new LargePages(column, chunk.getCodec(), file.resources(), this::hold);
        }
        return large;
    }

    /** A page that is larger than a batch is also held by the batch before it, which is still on its way. */
    private void hold(long pageBytes) {
        long wanted = dictionaryBytes
                + (pageBytes > ReadLimits.BATCH_BYTES ? 2L : 1L) * ReadLimits.allocatable(pageBytes, "a page");
        if (wanted > memory.bytes()) {
            memory.resize(wanted);
        }
    }

    void close() {
        memory.close();
        if (large != null) {
            large.close();
        }
    }

    /**
     * Checks and decompresses a page: its levels, then its values, then {@link #PADDING}.
     *
     * @param reusable is filled and returned, if it is large enough
     */
    byte[] contents(Page page, byte @Nullable [] reusable) throws IOException {
        if (page.decoded()) {
            return page.stored().array();
        }
        hold(page.header().getType() == PageType.DICTIONARY_PAGE ? 0 : page.size());
        ByteBuffer stored = page.stored().duplicate();
        if (page.header().isSetCrc()) {
            CRC32 checksum = new CRC32();
            checksum.update(stored.duplicate());
            if ((int) checksum.getValue() != page.header().getCrc()) {
                throw corrupt("a page does not match its checksum");
            }
        }
        int size = ReadLimits.allocatable(page.size(), "a page");
        byte[] contents = reusable != null && reusable.length >= size + PADDING ? reusable : new byte[size + PADDING];
        CompressionCodecName codec = chunk.getCodec();
        int levels = 0;
        if (page.header().getType() == PageType.DATA_PAGE_V2) {
            DataPageHeaderV2 header = page.version2();
            levels = header.getRepetition_levels_byte_length() + header.getDefinition_levels_byte_length();
            if ((header.getRepetition_levels_byte_length() | header.getDefinition_levels_byte_length() | levels) < 0
                    || levels > Math.min(size, stored.remaining())) {
                throw corrupt("the levels of a page are larger than the page");
            }
            stored.get(contents, 0, levels);
            codec = header.isIs_compressed() ? codec : CompressionCodecName.UNCOMPRESSED;
        }
        if (size > levels && decompressor.decompress(codec, stored, contents, levels, size - levels) != size - levels) {
            throw corrupt("a page does not have the size that its header says");
        }
        return contents;
    }

    IcebergReadException corrupt(String reason) {
        return IcebergReadException.data("column " + chunk.getPath().toDotString() + " is corrupt: " + reason);
    }
}
