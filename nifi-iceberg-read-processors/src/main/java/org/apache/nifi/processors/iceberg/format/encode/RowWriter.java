package org.apache.nifi.processors.iceberg.format.encode;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.work.Source;

/** Writes rows of one type as whole files. Several threads may each write a file at once. */
public interface RowWriter {
    String MIME_TYPE = "mime.type";

    /** With its dot, or empty if it is not known. */
    String fileExtension();

    /**
     * Writes every row of the stream, which may have none. Closes neither argument.
     *
     * @return the file's attributes, {@code mime.type} among them
     */
    Map<String, String> write(Source<Batch> rows, OutputStream out) throws IOException;
}
