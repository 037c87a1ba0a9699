package org.apache.nifi.processors.iceberg.flow.output;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Rows;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.format.Formats;
import org.apache.nifi.processors.iceberg.format.encode.RowWriter;
import org.apache.nifi.processors.iceberg.format.parquet.ParquetRowWriter;
import org.apache.nifi.processors.iceberg.record.RecordRowWriter;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.work.Source;

/** Writes rows of one type in the user's format. */
public final class FlowFileEncoder {
    /** Writers, and the programs that read their files, call themselves for each level. */
    private static final int MOST_LEVELS = 150;

    private final RowWriter writer;

    /** @param variables the attributes that a Record Writer's Expression Language may use */
    FlowFileEncoder(Run run, OutputFormat format, Types.StructType type, Map<String, String> variables) {
        type.fields().forEach(FlowFileEncoder::checkDepth);
        writer = switch (format) {
            case OutputFormat.JsonLines json -> Formats.jsonLines(type, run.resources());
            case OutputFormat.Csv csv -> Formats.csv(type, csv.neutraliseFormulas(), run.resources());
            case OutputFormat.Avro avro -> Formats.avro(type, run.resources());
            case OutputFormat.Parquet parquet -> Formats.parquet(type, run.resources());
            case OutputFormat.Records records ->
                new RecordRowWriter(type, records.writer(), records.temporalValues(), variables, run.logger());
        };
    }

    private static void checkDepth(Types.NestedField column) {
        List<Types.NestedField> level = List.of(column);
        for (int depth = 0; !level.isEmpty(); depth++) {
            if (depth > MOST_LEVELS) {
                throw IcebergReadException.unsupported(
                        "Column '%s' is nested more than %d levels deep, which is more than can be written. Leave it out, or select a field of it"
                                .formatted(column.name(), MOST_LEVELS));
            }
            level = level.stream()
                    .filter(field -> field.type().isNestedType())
                    .flatMap(field -> field.type().asNestedType().fields().stream())
                    .toList();
        }
    }

    String fileExtension() {
        return writer.fileExtension();
    }

    Map<String, String> write(Source<Rows> rows, OutputStream out) throws IOException {
        return writer instanceof ParquetRowWriter parquet
                ? parquet.writeRows(rows, out)
                : writer.write(rows.map(Batch.class::cast), out);
    }

    /** All the rows of a slice without decoding them, if the format can take them so. */
    public Optional<List<Rows>> undecoded(FileSlice slice, FileIO io) {
        return writer instanceof ParquetRowWriter parquet ? parquet.rowGroups(slice, io) : Optional.empty();
    }
}
