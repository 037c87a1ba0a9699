package org.apache.nifi.processors.iceberg.split;

/** The two halves of a {@link Step}, in the order in which they are given. */
public enum Phase {
    DELETES,
    /** Inserts, and updates where they are asked for. */
    INSERTS
}
