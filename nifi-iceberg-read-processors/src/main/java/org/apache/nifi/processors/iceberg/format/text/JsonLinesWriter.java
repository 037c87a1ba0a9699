package org.apache.nifi.processors.iceberg.format.text;

import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.format.encode.BlockWriter;
import org.apache.nifi.processors.iceberg.format.encode.ColumnEncoding;
import org.apache.nifi.processors.iceberg.resource.Resources;

/** One JSON object on each line. */
public final class JsonLinesWriter extends BlockWriter {
    public JsonLinesWriter(Types.StructType type, Resources resources) {
        super("application/x-ndjson", columns(type), type.fields().isEmpty() ? "{}\n" : "}\n", resources);
    }

    private static List<ColumnEncoding> columns(Types.StructType type) {
        return Arrays.stream(JsonValues.keys(type))
                .map(key -> new ColumnEncoding(
                        key, JsonValues::encoder, type.fields().size()))
                .toList();
    }

    @Override
    public String fileExtension() {
        return ".jsonl";
    }

    @Override
    public void writeHeader(OutputStream out) {}
}
