package org.apache.nifi.processors.iceberg.plan.follow;

/** What a reader does when the table's history no longer leads on from its cursor. */
public enum GapPolicy {
    FAIL,
    RELOAD,
    SKIP
}
