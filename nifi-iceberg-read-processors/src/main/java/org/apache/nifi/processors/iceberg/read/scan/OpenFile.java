package org.apache.nifi.processors.iceberg.read.scan;

import java.io.IOException;
import java.util.function.Supplier;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.read.avro.AvroStoredFile;
import org.apache.nifi.processors.iceberg.read.file.FileBytes;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.read.file.StoredFile;
import org.apache.nifi.processors.iceberg.read.orc.OrcStoredFile;
import org.apache.nifi.processors.iceberg.read.parquet.ParquetStoredFile;

/** A file of any format, with the access to its bytes that has to be closed. */
public record OpenFile(FileBytes bytes, StoredFile<?> stored) {
    /**
     * Trusts the recorded length, which saves a request, and asks for the real one only if the file makes no sense.
     *
     * @param tail gives the file at its recorded length
     */
    static OpenFile of(TableAccess table, ContentFile<?> file, Supplier<FileBytes> tail) throws IOException {
        refuseEncrypted(file);
        try {
            return parse(tail.get(), file.format(), table.options());
        } catch (IOException | RuntimeException failure) {
            if (failure instanceof NotFoundException || !Failures.isDamage(failure)) {
                throw failure;
            }
            long realLength = table.io().newInputFile(file.location()).getLength();
            if (realLength == file.fileSizeInBytes()) {
                throw failure;
            }
            try {
                return parse(table.fetch(file, realLength), file.format(), table.options());
            } catch (IOException | RuntimeException again) {
                throw Failures.withContext(
                        "it has " + realLength + " bytes where the manifest records " + file.fileSizeInBytes(), again);
            }
        }
    }

    public static void refuseEncrypted(ContentFile<?> file) {
        if (file.keyMetadata() != null && file.keyMetadata().hasRemaining()) {
            throw IcebergReadException.unsupported("it is encrypted, and table encryption is not supported");
        }
    }

    private static OpenFile parse(FileBytes bytes, FileFormat format, ReadOptions options) throws IOException {
        try {
            return new OpenFile(
                    bytes,
                    switch (format) {
                        case PARQUET -> new ParquetStoredFile(bytes, options);
                        case ORC -> new OrcStoredFile(bytes);
                        case AVRO -> new AvroStoredFile(bytes);
                        default -> throw IcebergReadException.unsupported("its format is " + format);
                    });
        } catch (IOException | RuntimeException failure) {
            try (bytes) {
                throw failure;
            }
        }
    }
}
