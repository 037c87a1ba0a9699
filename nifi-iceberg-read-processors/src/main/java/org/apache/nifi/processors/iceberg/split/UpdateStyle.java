package org.apache.nifi.processors.iceberg.split;

/** What becomes of a delete and an insert of one key in one commit. */
public enum UpdateStyle {
    DELETE_AND_INSERT,
    /** One UPDATE row with the new values. */
    UPDATE,
    /** An UPDATE_BEFORE row, then an UPDATE_AFTER row. */
    BEFORE_AND_AFTER
}
