package org.apache.nifi.processors.iceberg.plan.follow;

/** What each trigger emits. */
public enum ReadMode {
    SNAPSHOT,
    SNAPSHOT_ON_CHANGE,
    NEW_ROWS,
    CHANGES;

    public boolean readsCommits() {
        return this == NEW_ROWS || this == CHANGES;
    }
}
