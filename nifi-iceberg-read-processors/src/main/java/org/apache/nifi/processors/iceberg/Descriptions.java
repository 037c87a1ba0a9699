package org.apache.nifi.processors.iceberg;

/** Descriptions that the annotations of several processors share. */
final class Descriptions {
    static final String RECORD_COUNT = "The number of rows in the FlowFile.";
    static final String MIME_TYPE = "The type of the content.";
    static final String FILENAME = "A name that is unique to the FlowFile.";
    static final String NAMESPACE = "The table's namespace.";
    static final String TABLE = "The table's name.";
    static final String SNAPSHOT_ID = "The snapshot that was read. Empty if the table has none.";
    static final String FRAGMENT_ID =
            "The same for all the FlowFiles of one result, and for any of a table's that are repeated after a crash.";
    static final String FRAGMENT_INDEX = "The FlowFile's place in its result, from 0.";
    static final String FRAGMENT_COUNT =
            "The number of FlowFiles in the result: wherever it is known, and always on the last one.";
    static final String PUSHDOWN_FILTER = "The condition that files were skipped by. Empty if there was none.";
    static final String PUSHDOWN_COLUMNS = "The columns that the scan was asked for.";
    static final String RESULT_FILES = "The number of data files that the scan reads.";
    static final String SKIPPED_FILES =
            "The number of data files that the scan skipped within the manifests that it read.";
    static final String SKIPPED_MANIFESTS = "The number of data manifests that the scan skipped whole.";
    static final String SCHEMA_ID = "The id of the table's schema that the rows are read in.";
    static final String KEY_COLUMNS =
            "With updates: the names of the key's columns, separated by commas. It is absent if rows are paired by _row_id.";
    static final String SCHEMA_CHANGE =
            "When following, on the first FlowFile in a new schema: JSON that lists the columns added, dropped, renamed and widened.";
    static final String TABLE_DROPPED = "true on the one failure that reports a dropped table of a Table Pattern.";
    static final String SNAPSHOTS_BEHIND = "When following: how many snapshots were still to come after this one.";
    static final String HISTORY_GAP = "On the first output after a gap in the history: reload or skip.";
    static final String HISTORY_GAP_REASON = "What the gap was.";
    static final String ERROR = "On a failure: its root cause.";
    static final String ERROR_KIND = "On a failure: configuration, transient, data, unsupported or internal.";
    static final String ROWS_DELIVERED =
            "On a failure: the rows that were already delivered under its fragment.identifier.";

    static final String OVERRIDE_NAME =
            "A catalog property, such as s3.endpoint, s3.path-style-access, client.region or io-impl";
    static final String OVERRIDE_VALUE = "Its value";
    static final String OVERRIDE =
            "Overrides the property for this processor alone. It can be marked sensitive. The catalog's address and authentication cannot be overridden.";

    static final String STATE =
            "A small cursor for each table: its UUID, a fingerprint of the settings, the last snapshot that was delivered, how far that is behind, and the position within a read that is under way. It is saved with the FlowFiles, so after a crash only the last uncommitted stretch repeats. In Snapshot mode a finished read clears it. Clear it to start again.";

    private Descriptions() {}
}
