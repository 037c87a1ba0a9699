package org.apache.nifi.processors.iceberg.record;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import org.apache.iceberg.types.Types;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.format.RowWriter;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.serialization.RecordSetWriterFactory;

/** Writes rows through the user's Record Writer, and crosses its service proxy once for each file. */
public final class RecordRowWriter implements RowWriter {
    /** @param variables the attributes that the writer's Expression Language may use */
    public RecordRowWriter(
            Types.StructType type,
            RecordSetWriterFactory factory,
            TemporalValues temporalValues,
            Map<String, String> variables,
            ComponentLog logger) {}

    @Override
    public String fileExtension() {
        return "";
    }

    @Override
    public Map<String, String> write(Source<Batch> rows, OutputStream out) throws IOException {
        throw new UnsupportedOperationException();
    }
}
