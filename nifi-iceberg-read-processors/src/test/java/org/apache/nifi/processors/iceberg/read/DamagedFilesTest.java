package org.apache.nifi.processors.iceberg.read;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.testing.ForeignFiles;
import org.apache.nifi.processors.iceberg.testing.Reads;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DamagedFilesTest {
    private Table table;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        table = new Warehouse(folder)
                .create(
                        "t",
                        new Schema(Types.NestedField.required(1, "id", Types.LongType.get())),
                        PartitionSpec.unpartitioned(),
                        Map.of(
                                TableProperties.FORMAT_VERSION,
                                "3",
                                TableProperties.PARQUET_COMPRESSION,
                                "uncompressed"));
    }

    private DataFile append(FileFormat format) {
        TableWriter writer = new TableWriter(table, format);
        return writer.append(new Random(1).longs(500).mapToObj(writer::row).toList())
                .getFirst();
    }

    private static Path pathOf(ContentFile<?> file) {
        return Path.of(file.location().replaceFirst("^file:/+", "/"));
    }

    private static void flip(ContentFile<?> file, long offset) throws IOException {
        byte[] bytes = Files.readAllBytes(pathOf(file));
        bytes[(int) offset] ^= 1;
        Files.write(pathOf(file), bytes);
    }

    private List<FileSlice> recordedAs(DataFile file, UnaryOperator<DataFiles.Builder> change) {
        return List.of(FileSlice.whole(
                change.apply(DataFiles.builder(table.spec()).copy(file)).build(), List.of()));
    }

    @ParameterizedTest
    @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
    void aTruncatedEmptyOrMissingFileIsNamed(FileFormat format) throws IOException {
        DataFile file = append(format);
        List<FileSlice> slices = Reads.slices(table.newScan());
        byte[] bytes = Files.readAllBytes(pathOf(file));
        for (int length : new int[] {bytes.length - 1, bytes.length / 2, 3, 0}) {
            Files.write(pathOf(file), Arrays.copyOf(bytes, length));
            Reads.assertRefused(
                    table,
                    slices,
                    ErrorKind.DATA,
                    "Cannot read data file " + file.location(),
                    "it has " + length + " bytes");
        }
        Files.delete(pathOf(file));
        Reads.assertRefused(table, slices, ErrorKind.DATA, "Cannot read data file " + file.location());
    }

    @ParameterizedTest
    @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
    void theRealLengthCountsButTheRecordedRowsMustBeThere(FileFormat format) {
        DataFile file = append(format);
        List<List<Object>> rows = Reads.rows(table);
        for (long recorded : new long[] {0, 10, file.fileSizeInBytes() - 1, file.fileSizeInBytes() + 1, 1L << 33}) {
            assertThat(ForeignFiles.rows(table, recordedAs(file, builder -> builder.withFileSizeInBytes(recorded))))
                    .isEqualTo(rows);
        }
        assertThat(ForeignFiles.rows(table, recordedAs(file, builder -> builder.withRecordCount(501))))
                .isEqualTo(rows);
        Reads.assertRefused(
                table, recordedAs(file, builder -> builder.withRecordCount(499)), ErrorKind.DATA, "records 499");
        Reads.assertRefused(
                table,
                recordedAs(
                        file, builder -> builder.withRecordCount(501).withFileSizeInBytes(file.fileSizeInBytes() + 1)),
                ErrorKind.DATA,
                file.location(),
                "holds 500 rows, but the manifest records 501");
    }

    @Test
    void aFlippedBitFailsItsPageChecksum() throws IOException {
        DataFile file = append(FileFormat.PARQUET);
        flip(file, 1000);
        Reads.assertRefused(
                table, Reads.slices(table.newScan()), ErrorKind.DATA, file.location(), "column id", "checksum");
    }

    @Test
    void aDamagedOrMissingDeletionVectorIsNamed() throws IOException {
        DeleteFile vector = new TableWriter(table).positionDeletes(append(FileFormat.PARQUET), 7);
        table.newRowDelta().addDeletes(vector).commit();
        flip(vector, vector.contentOffset() + vector.contentSizeInBytes() - 5);
        Reads.assertRefused(
                table,
                Reads.slices(table.newScan()),
                ErrorKind.DATA,
                "Cannot read delete file " + vector.location(),
                "CRC");
        Files.delete(pathOf(vector));
        Reads.assertRefused(
                table, Reads.slices(table.newScan()), ErrorKind.DATA, "Cannot read delete file " + vector.location());
    }

    @Test
    void anEncryptedFileIsRefused() throws IOException {
        DataFile file = append(FileFormat.PARQUET);
        Reads.assertRefused(
                table,
                recordedAs(file, builder -> builder.withEncryptionKeyMetadata(ByteBuffer.allocate(4))),
                ErrorKind.UNSUPPORTED,
                "encrypted");
        byte[] bytes = Files.readAllBytes(pathOf(file));
        bytes[bytes.length - 1] = 'E';
        Files.write(pathOf(file), bytes);
        Reads.assertRefused(table, Reads.slices(table.newScan()), ErrorKind.UNSUPPORTED, "encrypted");
    }
}
