package org.apache.nifi.processors.iceberg.flow.output;

import org.apache.nifi.processors.iceberg.record.TemporalValues;
import org.apache.nifi.serialization.RecordSetWriterFactory;

/** The encoding of a FlowFile's rows. */
public sealed interface OutputFormat {
    record JsonLines() implements OutputFormat {}

    record Csv(boolean neutraliseFormulas) implements OutputFormat {}

    record Avro() implements OutputFormat {}

    record Parquet() implements OutputFormat {}

    record Records(RecordSetWriterFactory writer, TemporalValues temporalValues) implements OutputFormat {}
}
