package org.apache.nifi.processors.iceberg.read.parquet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.apache.nifi.processors.iceberg.read.parquet.encoding.AlpValues;
import org.apache.nifi.processors.iceberg.read.parquet.encoding.PageBytes;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Gives parquet-java's decoders one page at a time, where its own file reader would load a whole row group. */
record PlainPageReader(ChunkPages pages, ColumnDescriptor column) implements PageReader {
    @Override
    public long getTotalValueCount() {
        return pages.entries();
    }

    @Override
    public @Nullable DictionaryPage readDictionaryPage() {
        try {
            ChunkPages.Page page = pages.dictionary();
            if (page == null) {
                return null;
            }
            DictionaryPageHeader header = page.dictionary();
            return new DictionaryPage(
                    BytesInput.from(pages.contents(page, null), 0, page.size()),
                    header.getNum_values(),
                    encoding(header.getEncoding()));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public @Nullable DataPage readPage() {
        try {
            ChunkPages.Page page = pages.next();
            return page == null ? null : dataPage(page, pages.contents(page, null));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private DataPage dataPage(ChunkPages.Page page, byte[] contents) {
        PageBytes input = new PageBytes(contents, 0, page.size());
        boolean alp = page.encoding() == ParquetThrift.ALP;
        Encoding encoding = alp ? Encoding.PLAIN : encoding(page.encoding());
        if (page.isVersion1()) {
            DataPageHeader header = page.version1();
            BytesInput bytes = BytesInput.from(contents, 0, page.size());
            if (alp) {
                new PageLevels(page, input, column.getMaxRepetitionLevel(), column.getMaxDefinitionLevel());
                bytes = BytesInput.concat(
                        BytesInput.from(contents, 0, page.size() - input.remaining()), plain(input, page));
            }
            return new DataPageV1(
                    bytes,
                    page.entries(),
                    (int) bytes.size(),
                    null,
                    encoding(header.getRepetition_level_encoding()),
                    encoding(header.getDefinition_level_encoding()),
                    encoding);
        }
        DataPageHeaderV2 header = page.version2();
        int definitions = header.getRepetition_levels_byte_length();
        int values = definitions + header.getDefinition_levels_byte_length();
        input.claim(values);
        return DataPageV2.uncompressed(
                header.getNum_rows(),
                header.getNum_nulls(),
                page.entries(),
                BytesInput.from(contents, 0, definitions),
                BytesInput.from(contents, definitions, values - definitions),
                encoding,
                alp ? plain(input, page) : BytesInput.from(contents, values, page.size() - values),
                null);
    }

    /** parquet-java has no decoder for ALP. */
    private BytesInput plain(PageBytes alp, ChunkPages.Page page) {
        boolean single = column.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.FLOAT;
        return alp.remaining() == 0
                ? BytesInput.empty()
                : BytesInput.from(AlpValues.toPlain(alp, page.entries(), single ? Float.BYTES : Double.BYTES));
    }

    private static Encoding encoding(org.apache.parquet.format.@Nullable Encoding stored) {
        return Encoding.valueOf(Objects.requireNonNull(stored).name());
    }
}
