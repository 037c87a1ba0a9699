package org.apache.nifi.processors.iceberg.split;

import java.util.List;

/**
 * One phase of the net changes of some files. Files whose rows can cancel each other within a step are in the split of
 * each phase together.
 */
public record ChangeSplit(Phase phase, List<FileChange> files) implements Split {
    public ChangeSplit {
        files = List.copyOf(files);
    }

    @Override
    public String key() {
        return SplitKeys.of(phase.name(), slices());
    }

    @Override
    public List<FileSlice> slices() {
        return files.stream().map(FileChange::slice).toList();
    }
}
