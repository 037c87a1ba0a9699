package org.apache.nifi.processors.iceberg.read;

import static org.apache.nifi.processors.iceberg.testing.Batches.row;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.TimeZone;
import java.util.UUID;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.fixtures.QuickLocalFileSystem;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.testing.ForeignFiles;
import org.apache.nifi.processors.iceberg.testing.Reads;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.DateColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ForeignOrcAndAvroTest {
    private final TimeZone original = TimeZone.getDefault();
    private ForeignFiles files;

    @BeforeEach
    void createFolder(@TempDir Path folder) {
        files = new ForeignFiles(folder);
    }

    @AfterEach
    void restoreZone() {
        TimeZone.setDefault(original);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void readsHiveOrcInAnyZoneAndCalendar(boolean proleptic) throws IOException {
        TimeZone.setDefault(TimeZone.getTimeZone("Asia/Kolkata"));
        int day = (int) LocalDate.of(1000, 1, 1).toEpochDay();
        LocalDateTime skippedInNewYork = LocalDateTime.parse("2024-03-10T02:30:00.123456789");
        TypeDescription type = TypeDescription.fromString("struct<c4:timestamp,c3:date,c2:varchar(5),c1:tinyint>");
        Path path = files.newPath(FileFormat.ORC);
        Configuration configuration = new Configuration();
        QuickLocalFileSystem system = new QuickLocalFileSystem();
        system.initialize(URI.create("file:///"), configuration);
        try (Writer writer = OrcFile.createWriter(
                new org.apache.hadoop.fs.Path(path.toUri()),
                OrcFile.writerOptions(configuration)
                        .fileSystem(system)
                        .setSchema(type)
                        .setProlepticGregorian(proleptic))) {
            VectorizedRowBatch batch = type.createRowBatch();
            ((TimestampColumnVector) batch.cols[0]).set(0, Timestamp.valueOf(skippedInNewYork));
            ((DateColumnVector) batch.cols[1]).setUsingProlepticCalendar(proleptic).vector[0] = day;
            ((BytesColumnVector) batch.cols[2]).setVal(0, "abc".getBytes(StandardCharsets.UTF_8));
            ((LongColumnVector) batch.cols[3]).vector[0] = -5;
            batch.size = 1;
            writer.addRowBatch(batch);
        }
        TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
        Table table = files.table(
                Types.LongType.get(),
                Types.StringType.get(),
                Types.DateType.get(),
                Types.TimestampNanoType.withoutZone());
        assertThat(ForeignFiles.rows(table, ForeignFiles.slices(path, 1)))
                .containsExactly(row(-5L, "abc", day, DateTimeUtil.nanosFromTimestamp(skippedInNewYork)));

        Table instants = files.table(new Schema(Types.NestedField.optional(1, "c4", Types.TimestampType.withZone())));
        Reads.assertRefused(instants, ForeignFiles.slices(path, 1), ErrorKind.UNSUPPORTED, "without a zone");
    }

    @Test
    void everyAvroRowIsInOneSliceDespiteEmptyBlocks() throws IOException {
        org.apache.avro.Schema schema =
                SchemaBuilder.record("row").fields().requiredInt("c1").endRecord();
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        byte[] marker = "sixteen bytes...".getBytes(StandardCharsets.US_ASCII);
        try (DataFileWriter<Object> writer =
                new DataFileWriter<>(new GenericDatumWriter<>(schema)).create(schema, file, marker)) {
            for (int value = 0; value < 3; value++) {
                writer.append(new GenericRecordBuilder(schema).set("c1", value).build());
                writer.flush();
                file.write(new byte[2]);
                file.write(marker);
            }
        }
        DataFile written = ForeignFiles.slices(Files.write(files.newPath(FileFormat.AVRO), file.toByteArray()), 3)
                .getFirst()
                .file();
        Table table = files.table(Types.IntegerType.get());
        Types.StructType columns = Types.StructType.of(table.schema().findField("c1"), MetadataColumns.ROW_POSITION);
        for (long cut = 1; cut < file.size(); cut += 5) {
            List<FileSlice> parts = List.of(
                    new FileSlice(written, 0, cut, List.of()),
                    new FileSlice(written, cut, FileSlice.OPEN_END, List.of()));
            assertThat(Reads.rows(table, parts, columns, null)).containsExactly(row(0, 0L), row(1, 1L), row(2, 2L));
        }
    }

    @Test
    void readsPlainAvro() throws IOException {
        org.apache.avro.Schema schema = new org.apache.avro.Schema.Parser().parse("""
                {"type": "record", "name": "row", "fields": [
                  {"name": "either", "type": ["int", "string"]},
                  {"name": "next", "type": ["null", "row"], "default": null},
                  {"name": "c1", "type": [{"type": "long", "logicalType": "local-timestamp-millis"}, "null"]},
                  {"name": "c2", "type": {"type": "int", "logicalType": "time-millis"}},
                  {"name": "c3", "type": {"type": "enum", "name": "colour", "symbols": ["RED", "BLUE"]}},
                  {"name": "c4", "type": {"type": "string", "logicalType": "uuid"}},
                  {"name": "c5", "type": {"type": "bytes", "logicalType": "decimal", "precision": 4, "scale": 2}},
                  {"name": "c6", "type": "null", "default": null}]}
                """);
        UUID uuid = new UUID(-1, 1);
        Path path = files.newPath(FileFormat.AVRO);
        try (DataFileWriter<Object> writer =
                new DataFileWriter<>(new GenericDatumWriter<>(schema)).create(schema, path.toFile())) {
            writer.append(new GenericRecordBuilder(schema)
                    .set("either", "text")
                    .set("c1", 2L)
                    .set("c2", 3)
                    .set("c3", new GenericData.EnumSymbol(schema.getField("c3").schema(), "BLUE"))
                    .set("c4", uuid.toString())
                    .set("c5", ByteBuffer.wrap(new byte[] {-2}))
                    .build());
        }
        Table table = files.table(
                Types.TimestampType.withoutZone(),
                Types.TimeType.get(),
                Types.StringType.get(),
                Types.UUIDType.get(),
                Types.DecimalType.of(9, 2),
                Types.IntegerType.get());
        assertThat(ForeignFiles.rows(table, ForeignFiles.slices(path, 1)))
                .containsExactly(row(2000L, 3000L, "BLUE", uuid, new BigDecimal("-0.02"), null));

        Table union = files.table(new Schema(Types.NestedField.optional(1, "either", Types.StringType.get())));
        Reads.assertRefused(
                union, ForeignFiles.slices(path, 1), ErrorKind.UNSUPPORTED, "column either is stored as a union");
    }
}
