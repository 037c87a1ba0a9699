package org.apache.nifi.processors.iceberg.rig.bench;

import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.server.Folders;

/** Checks that exported FlowFiles hold the rows that DuckDB finds in the table: as many, and with the same sum of hashes. */
record ExportedRows(DuckDb duckDb, Schema schema, Path folder) {
    /** @param expected a source of rows in DuckDB's SQL */
    void check(List<Delivery> flowFiles, String expected) throws IOException {
        Folders.fresh(folder);
        List<Path> files = new ArrayList<>();
        for (Delivery flowFile : flowFiles) {
            files.add(Files.write(folder.resolve("part-" + files.size()), flowFile.bytes()));
        }
        List<?> actual = fingerprint(source(flowFiles.getFirst().attribute("mime.type"), files));
        List<?> wanted = fingerprint(expected);
        Folders.delete(folder);
        if (!actual.equals(wanted)) {
            throw new IllegalStateException(
                    "The output's count and hash are " + actual + ", but the table's are " + wanted);
        }
    }

    private List<?> fingerprint(String source) {
        return duckDb.run("SELECT count(*), sum(hash(" + columns(Types.NestedField::name) + ")) FROM " + source);
    }

    private String source(String mimeType, List<Path> files) throws IOException {
        String types = "columns = {" + columns(field -> field.name() + ": '" + sqlType(field.type()) + "'") + "}";
        return switch (mimeType) {
            case "application/x-ndjson", "application/json" -> "read_json(" + DuckDb.list(files) + ", " + types + ")";
            case "text/csv" -> "read_csv(" + DuckDb.list(files) + ", header = true, " + types + ")";
            case "application/avro-binary" ->
                "read_csv(" + DuckDb.quoted(avroAsText(files)) + ", header = false, delim = '|', " + types + ")";
            default -> "read_parquet(" + DuckDb.list(files) + ")";
        };
    }

    private String columns(Function<Types.NestedField, String> each) {
        return schema.columns().stream().map(each).collect(Collectors.joining(", "));
    }

    private static String sqlType(Type type) {
        return type.toString().toUpperCase(Locale.ROOT);
    }

    /** DuckDB reads Avro only with an extension. */
    private Path avroAsText(List<Path> files) throws IOException {
        Path text = folder.resolve("rows.txt");
        try (Writer out = Files.newBufferedWriter(text)) {
            for (Path file : files) {
                try (DataFileReader<GenericRecord> rows =
                        new DataFileReader<>(file.toFile(), new GenericDatumReader<>())) {
                    for (GenericRecord row : rows) {
                        out.write(columnsOf(row));
                    }
                }
            }
        }
        return text;
    }

    private String columnsOf(GenericRecord row) {
        StringJoiner line = new StringJoiner("|", "", "\n");
        for (Types.NestedField field : schema.columns()) {
            Object value = row.get(field.name());
            line.add(
                    switch (field.type()) {
                        // A Record Writer gets dates as text.
                        case Types.DateType date
                        when value instanceof Integer days ->
                            LocalDate.ofEpochDay(days).toString();
                        case Types.DecimalType decimal ->
                            new BigDecimal(new BigInteger(ByteBuffers.toByteArray((ByteBuffer) value)), decimal.scale())
                                    .toString();
                        default -> value.toString();
                    });
        }
        return line.toString();
    }
}
