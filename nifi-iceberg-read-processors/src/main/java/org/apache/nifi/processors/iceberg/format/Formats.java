package org.apache.nifi.processors.iceberg.format;

import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.format.avro.AvroWriter;
import org.apache.nifi.processors.iceberg.format.encode.RowWriter;
import org.apache.nifi.processors.iceberg.format.parquet.ParquetRowWriter;
import org.apache.nifi.processors.iceberg.format.text.CsvWriter;
import org.apache.nifi.processors.iceberg.format.text.JsonLinesWriter;
import org.apache.nifi.processors.iceberg.resource.Resources;

/** The built-in output formats. */
public final class Formats {
    private Formats() {}

    public static RowWriter jsonLines(Types.StructType type, Resources resources) {
        return new JsonLinesWriter(type, resources);
    }

    public static RowWriter csv(Types.StructType type, boolean neutraliseFormulas, Resources resources) {
        return new CsvWriter(type, neutraliseFormulas, resources);
    }

    public static RowWriter avro(Types.StructType type, Resources resources) {
        return new AvroWriter(type, resources);
    }

    public static ParquetRowWriter parquet(Types.StructType type, Resources resources) {
        return new ParquetRowWriter(type, resources);
    }
}
