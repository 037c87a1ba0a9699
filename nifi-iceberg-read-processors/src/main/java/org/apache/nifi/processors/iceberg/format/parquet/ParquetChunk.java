package org.apache.nifi.processors.iceberg.format.parquet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.format.encode.OutputBuffer;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Statistics;

/** The pages of one leaf column in the row group that is being built. */
final class ParquetChunk {
    private final ColumnDescriptor column;
    private final ParquetValues values;
    private final List<ParquetPage> pages = new ArrayList<>();
    private final Set<Encoding> encodings = EnumSet.of(Encoding.RLE, Encoding.PLAIN);
    private final List<ParquetLevels> pageSlots = new ArrayList<>();
    private final List<Vector> pageValues = new ArrayList<>();
    private long nulls;
    private long pageBytes;

    ParquetChunk(ColumnDescriptor column) {
        this.column = column;
        this.values = ParquetValues.of(column.getPrimitiveType());
    }

    void add(ParquetLevels slots, Vector present) {
        pageSlots.add(slots);
        if (present.size() > 0) {
            pageValues.add(present);
        }
    }

    void endPage(PageCompressor compressor) {
        int slots = pageSlots.stream().mapToInt(ParquetLevels::count).sum();
        int present = pageValues.stream().mapToInt(Vector::size).sum();
        OutputBuffer content = compressor.newPage();
        writeLevels(column.getMaxRepetitionLevel(), false, slots, ParquetLevels::copyRepetitions, content);
        writeLevels(column.getMaxDefinitionLevel(), present == slots, slots, ParquetLevels::copyDefinitions, content);
        Encoding encoding = values.writePage(pageValues, present, content);
        ParquetPage page = ParquetPage.data(slots, encoding, content, compressor);
        pages.add(page);
        encodings.add(encoding);
        nulls += slots - present;
        pageBytes += page.compressedBytes();
        pageSlots.clear();
        pageValues.clear();
    }

    private void writeLevels(int highest, boolean allHighest, int count, Levels source, OutputBuffer out) {
        if (highest == 0) {
            return;
        }
        OutputBuffer encoded = new OutputBuffer(16);
        if (allHighest) {
            HybridEncoder.run(highest, count, HybridEncoder.widthOf(highest), encoded);
        } else {
            int[] levels = new int[count];
            int offset = 0;
            for (ParquetLevels slots : pageSlots) {
                source.copy(slots, levels, offset);
                offset += slots.count();
            }
            HybridEncoder.packed(levels, HybridEncoder.widthOf(highest), encoded);
        }
        out.putWord(encoded.size(), Integer.BYTES);
        out.put(encoded);
    }

    /** About how much heap the chunk takes. */
    long bytes() {
        return pageBytes + values.bytes() + 200L * pages.size();
    }

    void writeTo(ParquetFile file, PageCompressor compressor) throws IOException {
        Statistics statistics = new Statistics().setNull_count(nulls);
        values.setBounds(statistics);
        values.dictionaryPage(compressor).ifPresent(pages::addFirst);
        file.writeChunk(
                new ColumnMetaData()
                        .setCodec(ParquetPage.CODEC)
                        .setEncodings(List.copyOf(encodings))
                        .setStatistics(statistics),
                Source.of(pages));
    }

    private interface Levels {
        void copy(ParquetLevels slots, int[] target, int offset);
    }
}
