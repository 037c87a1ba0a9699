package org.apache.nifi.processors.iceberg.split;

/** Which rows of a {@link Step} are wanted. */
public enum RowKind {
    /** The rows that it inserted, with the table's columns. */
    INSERTED,
    /** Its net deletes and inserts, with the change columns. */
    CHANGES
}
