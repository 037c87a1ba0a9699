package org.apache.nifi.processors.iceberg.change;

/** The values of {@code _change_type}. */
enum ChangeType {
    DELETE,
    INSERT,
    UPDATE,
    UPDATE_BEFORE,
    UPDATE_AFTER
}
