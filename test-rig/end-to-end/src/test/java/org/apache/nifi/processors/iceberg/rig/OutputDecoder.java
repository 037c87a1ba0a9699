package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;

/** Reads a FlowFile of a {@link NumberedTable} back, with libraries that share no code with the bundle's writers. */
enum OutputDecoder {
    JSON,
    CSV,
    AVRO,
    PARQUET;

    List<String> lines(Delivery flowFile, Path scratchFolder) throws IOException, SQLException {
        return switch (this) {
            case JSON -> NumberedTable.lines(List.of(flowFile));
            case CSV -> {
                assertThat(flowFile.text().lines()).first().isEqualTo("id,name,amount");
                yield flowFile.text().lines().skip(1).toList();
            }
            case AVRO -> avro(flowFile.bytes());
            case PARQUET -> parquet(Files.write(scratchFolder.resolve("output.parquet"), flowFile.bytes()));
        };
    }

    private static List<String> avro(byte[] content) throws IOException {
        List<String> lines = new ArrayList<>();
        try (DataFileStream<GenericRecord> rows =
                new DataFileStream<>(new ByteArrayInputStream(content), new GenericDatumReader<>())) {
            for (GenericRecord row : rows) {
                BigInteger unscaled = new BigInteger(ByteBuffers.toByteArray((ByteBuffer) row.get("amount")));
                lines.add(NumberedTable.line(row.get("id"), row.get("name"), new BigDecimal(unscaled, 2)));
            }
        }
        return lines;
    }

    private static List<String> parquet(Path file) throws SQLException {
        Properties offline = new Properties();
        offline.putAll(Map.of("autoinstall_known_extensions", "false", "autoload_known_extensions", "false"));
        List<String> lines = new ArrayList<>();
        try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:", offline);
                Statement statement = duckDb.createStatement();
                ResultSet rows = statement.executeQuery("FROM read_parquet('" + file + "')")) {
            while (rows.next()) {
                lines.add(NumberedTable.line(rows.getLong("id"), rows.getString("name"), rows.getBigDecimal("amount")));
            }
        }
        return lines;
    }
}
