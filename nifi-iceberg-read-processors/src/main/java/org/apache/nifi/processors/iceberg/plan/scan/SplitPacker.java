package org.apache.nifi.processors.iceberg.plan.scan;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.nifi.processors.iceberg.split.ChangeSplit;
import org.apache.nifi.processors.iceberg.split.FileChange;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.split.Phase;
import org.apache.nifi.processors.iceberg.split.RowSplit;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;

/** Cuts large files and packs small ones. Files keep their order. */
final class SplitPacker {
    /** Opening a file has its own cost, and a stored split must stay small. */
    private static final int MOST_FILES = 256;
    /** Without recorded offsets a cut may hit no block at all, so small pieces are wasted work. */
    private static final long SMALLEST_BLIND_CUT = 1 << 20;

    private final long splitBytes;

    SplitPacker(long splitBytes) {
        this.splitBytes = Math.max(1, splitBytes);
    }

    /** For files whose rows cannot cancel any others. */
    Source<Split> cutAndPack(Source<FileChange> files, Phase phase) {
        return Sources.pack(files.flatMap(file -> Source.<FileChange>of(cut(file))), this::weight, splitBytes)
                .map(pack -> split(pack, phase));
    }

    /** For groups of files that must stay together. */
    Source<Split> pack(Collection<List<FileChange>> groups, Phase phase) {
        return Sources.pack(
                        Source.<List<FileChange>>of(groups),
                        group -> group.stream().mapToLong(this::weight).sum(),
                        splitBytes)
                .map(pack -> split(pack.stream().flatMap(List::stream).toList(), phase));
    }

    private static Split split(List<FileChange> files, Phase phase) {
        return files.stream().allMatch(file -> file.before() == null)
                ? new RowSplit(files.stream().map(FileChange::slice).toList())
                : new ChangeSplit(phase, files);
    }

    private long weight(FileChange file) {
        return Math.max(file.slice().bytes(), Math.max(1, splitBytes / MOST_FILES));
    }

    /** The ranges cover every byte that the file might have, so wrong offsets or a wrong size lose no row. */
    private List<FileChange> cut(FileChange change) {
        DataFile file = change.slice().file();
        if (file.fileSizeInBytes() <= splitBytes || !file.format().isSplittable()) {
            return List.of(change);
        }
        List<FileChange> ranges = new ArrayList<>();
        long start = 0;
        for (long cut : cuts(file)) {
            ranges.add(change.range(start, cut - start));
            start = cut;
        }
        ranges.add(start == 0 ? change : change.range(start, FileSlice.OPEN_END - start));
        return ranges;
    }

    private List<Long> cuts(DataFile file) {
        long size = file.fileSizeInBytes();
        List<Long> cuts = new ArrayList<>();
        List<Long> recorded = file.splitOffsets();
        if (recorded == null || recorded.isEmpty()) {
            long step = Math.max(splitBytes, SMALLEST_BLIND_CUT);
            for (long cut = step; cut < size - step / 2; cut += step) {
                cuts.add(cut);
            }
            return cuts;
        }
        long[] offsets = recorded.stream()
                .mapToLong(offset -> offset)
                .filter(offset -> offset >= 0 && offset < size)
                .sorted()
                .distinct()
                .toArray();
        long start = 0;
        for (int block = 1; block < offsets.length; block++) {
            long end = block + 1 < offsets.length ? offsets[block + 1] : size;
            if (end - start > splitBytes) {
                start = offsets[block];
                cuts.add(start);
            }
        }
        return cuts;
    }
}
