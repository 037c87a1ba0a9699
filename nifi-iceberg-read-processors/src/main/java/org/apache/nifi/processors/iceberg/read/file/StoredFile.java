package org.apache.nifi.processors.iceberg.read.file;

import java.io.IOException;

/** A data or delete file whose schema has been read. */
public interface StoredFile<S> {
    /** A struct of the file's columns. */
    StoredField<S> schema();

    /** @param projection the schema, with ids from the name mapping, less what is not needed */
    StoredRows rows(StoredField<S> projection, RowScope scope) throws IOException;
}
