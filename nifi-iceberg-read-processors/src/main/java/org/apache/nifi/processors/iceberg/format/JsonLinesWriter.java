package org.apache.nifi.processors.iceberg.format;

import java.io.OutputStream;
import java.util.Arrays;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Workers;

/** One JSON object on each line. */
final class JsonLinesWriter extends BlockWriter {
    private final byte[][] keys;

    JsonLinesWriter(Types.StructType type, Workers workers, Cancellation cancellation) {
        super("application/x-ndjson", workers, cancellation);
        this.keys = JsonValues.keys(type);
    }

    @Override
    public String fileExtension() {
        return ".jsonl";
    }

    @Override
    void writeHeader(OutputStream out) {}

    @Override
    int rowOverhead() {
        return Arrays.stream(keys).mapToInt(key -> key.length).sum();
    }

    @Override
    ValueEncoder rowEncoder(Batch batch) {
        ValueEncoder object = JsonValues.object(keys, batch.columns());
        return (row, out) -> {
            object.write(row, out);
            out.put('\n');
        };
    }
}
