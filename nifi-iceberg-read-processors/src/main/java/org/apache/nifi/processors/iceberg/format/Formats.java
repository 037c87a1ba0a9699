package org.apache.nifi.processors.iceberg.format;

import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.format.avro.AvroWriter;
import org.apache.nifi.processors.iceberg.format.encode.RowWriter;
import org.apache.nifi.processors.iceberg.format.parquet.ParquetRowWriter;
import org.apache.nifi.processors.iceberg.format.text.CsvWriter;
import org.apache.nifi.processors.iceberg.format.text.JsonLinesWriter;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Workers;

/** The built-in output formats. */
public final class Formats {
    private Formats() {}

    public static RowWriter jsonLines(Types.StructType type, Workers workers, Cancellation cancellation) {
        return new JsonLinesWriter(type, workers, cancellation);
    }

    public static RowWriter csv(
            Types.StructType type, boolean neutraliseFormulas, Workers workers, Cancellation cancellation) {
        return new CsvWriter(type, neutraliseFormulas, workers, cancellation);
    }

    public static RowWriter avro(Types.StructType type, Workers workers, Cancellation cancellation) {
        return new AvroWriter(type, workers, cancellation);
    }

    public static ParquetRowWriter parquet(Types.StructType type, Workers workers, Cancellation cancellation) {
        return new ParquetRowWriter(type, workers, cancellation);
    }
}
