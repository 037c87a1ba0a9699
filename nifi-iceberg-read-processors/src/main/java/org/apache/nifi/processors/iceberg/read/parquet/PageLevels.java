package org.apache.nifi.processors.iceberg.read.parquet;

import java.util.Arrays;
import java.util.Objects;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.nifi.processors.iceberg.read.parquet.encoding.HybridDecoder;
import org.apache.nifi.processors.iceberg.read.parquet.encoding.PageBytes;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/** The repetition and definition levels of a page, one of each for every entry. */
final class PageLevels {
    private static final int STEP = 1024;

    /** Null if the column is in no list. */
    final byte @Nullable [] repetitions;

    /** Null if every entry has a value. */
    final byte @Nullable [] definitions;

    /** Leaves the input at the page's values. */
    PageLevels(ChunkPages.Page page, PageBytes input, int highestRepetition, int highestDefinition) {
        int entries = page.entries();
        byte[] repeats;
        if (page.isVersion1()) {
            DataPageHeader header = page.version1();
            repeats = version1(input, header.getRepetition_level_encoding(), highestRepetition, entries);
            definitions = version1(input, header.getDefinition_level_encoding(), highestDefinition, entries);
        } else {
            DataPageHeaderV2 header = page.version2();
            repeats = runs(input.slice(header.getRepetition_levels_byte_length()), highestRepetition, entries);
            definitions = runs(input.slice(header.getDefinition_levels_byte_length()), highestDefinition, entries);
        }
        repetitions = repeats == null && highestRepetition > 0 ? filled(highestRepetition, entries) : repeats;
    }

    /** The levels of a column that is optional and in no struct or list. It leaves the input at the page's values. */
    static HybridDecoder ofFlatColumn(ChunkPages.Page page, PageBytes input) {
        ReadLimits.allocatable(page.entries(), "a decoded page");
        if (page.isVersion1()) {
            return new HybridDecoder(input.sized(), 1);
        }
        input.claim(page.version2().getRepetition_levels_byte_length());
        return new HybridDecoder(input.slice(page.version2().getDefinition_levels_byte_length()), 1);
    }

    static byte[] filled(int level, int entries) {
        byte[] levels = new byte[ReadLimits.allocatable(entries, "a decoded page")];
        Arrays.fill(levels, (byte) level);
        return levels;
    }

    private static byte @Nullable [] version1(PageBytes input, @Nullable Encoding encoding, int highest, int entries) {
        if (highest == 0) {
            return null;
        }
        return encoding == Encoding.BIT_PACKED
                ? bitPacked(input, highest, entries)
                : runs(input.sized(), highest, entries);
    }

    /** Null if all levels are the highest. */
    private static byte @Nullable [] runs(PageBytes input, int highest, int entries) {
        HybridDecoder decoder = new HybridDecoder(input, widthOf(highest));
        if (highest == 0 || decoder.repeats(highest, entries)) {
            return null;
        }
        byte[] levels = new byte[ReadLimits.allocatable(entries, "a decoded page")];
        int[] step = new int[Math.min(STEP, entries)];
        int signs = 0;
        int differences = 0;
        for (int done = 0; done < entries; done += STEP) {
            int count = Math.min(STEP, entries - done);
            decoder.read(step, count);
            for (int index = 0; index < count; index++) {
                levels[done + index] = (byte) step[index];
                signs |= highest - step[index];
                differences |= highest ^ step[index];
            }
        }
        if (signs < 0) {
            throw new IndexOutOfBoundsException("a level is higher than the schema allows");
        }
        return differences == 0 ? null : levels;
    }

    /** The encoding of the earliest writers, with the highest bit first. */
    private static byte[] bitPacked(PageBytes input, int highest, int entries) {
        int width = widthOf(highest);
        int start = input.claim(Math.ceilDiv((long) entries * width, Byte.SIZE));
        byte[] levels = new byte[entries];
        for (int entry = 0; entry < entries; entry++) {
            long bit = (long) entry * width;
            long bits = Long.reverseBytes(PageBytes.longAt(input.data, start + (int) (bit >>> 3)));
            levels[entry] = (byte) Objects.checkIndex((bits << (bit & 7)) >>> (Long.SIZE - width), highest + 1L);
        }
        return levels;
    }

    private static int widthOf(int highest) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(highest);
    }
}
