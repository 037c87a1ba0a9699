package org.apache.nifi.processors.iceberg.plan.scan;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.io.FileIO;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestScanner;
import org.apache.nifi.processors.iceberg.split.FileChange;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.split.Phase;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.jspecify.annotations.Nullable;

/** The files of a plan, and their totals. A few are kept; many are read from the manifests again for each pass. */
final class ChangedFiles {
    private static final int KEPT_FILES = 20_000;

    /** So many are within the run's floor. */
    private static final int FEW_FILES = 100;

    private static final int REFERENCES_PER_FILE = 100;

    private final Function<FilePruner, Source<FileChange>> source;
    private final FilePruner pruning;
    private final BooleanSupplier countsAgree;
    private final MemoryAccount memory;
    private final MemoryAccount keeping;
    private @Nullable List<FileChange> kept = new ArrayList<>();
    private boolean counted;
    private long weight;
    private long files;
    private long rows;
    private boolean rowsExact = true;

    /** @param countsAgree whether, after a pass, the files' row counts are borne out by the totals above them */
    ChangedFiles(
            Function<FilePruner, Source<FileChange>> source,
            FilePruner pruning,
            BooleanSupplier countsAgree,
            MemoryAccount memory) {
        this.memory = memory;
        this.keeping = memory.child();
        this.countsAgree = countsAgree;
        this.source = source;
        this.pruning = pruning;
    }

    /** About how many plain files take as much heap. */
    static long weight(FileChange change) {
        FileSlice slice = change.slice();
        int deletes = slice.deletes().size();
        List<Long> offsets = slice.file().splitOffsets();
        return 1L
                + Math.min(deletes, 1)
                + (deletes + (offsets == null ? 0 : 2L * offsets.size())) / REFERENCES_PER_FILE;
    }

    /** For more that the plan holds. It is closed with the plan. */
    MemoryAccount memory() {
        return memory;
    }

    /** The first pass must go to the end, since it counts. */
    Source<FileChange> open() {
        if (!counted) {
            counted = true;
            return source.apply(pruning).map(this::count);
        }
        return kept != null ? Source.of(kept) : source.apply(pruning.withOwnCounts());
    }

    private FileChange count(FileChange change) {
        files++;
        OptionalLong exact = change.before() == null ? change.slice().exactRows() : OptionalLong.empty();
        rowsExact &= exact.isPresent();
        rows += exact.orElse(0);
        weight += weight(change);
        if (kept != null
                && weight <= KEPT_FILES
                && (weight <= FEW_FILES || keeping.tryReserve(weight(change) * ManifestScanner.FILE_BYTES))) {
            kept.add(change);
        } else if (kept != null) {
            kept = null;
            keeping.close();
        }
        return change;
    }

    /** Makes a pass over the splits, which are made from these files, to count them. */
    ScanPlan plan(Supplier<Source<Split>> splits, FileIO io, Runnable release) {
        LongAdder count = new LongAdder();
        Sources.forEach(splits.get(), split -> count.increment());
        ScanMetrics metrics = new ScanMetrics(
                files,
                pruning.skippedFiles(),
                pruning.skippedManifests(),
                count.sum(),
                rowsExact && countsAgree.getAsBoolean() ? OptionalLong.of(rows) : OptionalLong.empty());
        return new ListedPlan(metrics, io, splits, () -> {
            memory.close();
            release.run();
        });
    }

    /** The plan for files that are all added. */
    ScanPlan planRows(long splitBytes, FileIO io, Runnable release) {
        return plan(() -> new SplitPacker(splitBytes).cutAndPack(open(), Phase.INSERTS), io, release);
    }
}
