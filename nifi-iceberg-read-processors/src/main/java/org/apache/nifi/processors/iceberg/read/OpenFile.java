package org.apache.nifi.processors.iceberg.read;

import java.io.IOException;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** A file of any format, with the access to its bytes that has to be closed. */
record OpenFile(FileBytes bytes, StoredFile<?> stored) {
    /** Trusts the recorded length, which saves a request, and asks for the real one only if the file makes no sense. */
    static OpenFile of(FileIO io, ContentFile<?> file, ReadOptions options) throws IOException {
        refuseEncrypted(file);
        try {
            return of(io, file, file.fileSizeInBytes(), options);
        } catch (IOException | RuntimeException failure) {
            if (failure instanceof NotFoundException
                    || Failures.isCancellation(failure)
                    || Failures.explain(failure).kind() != ErrorKind.DATA) {
                throw failure;
            }
            long realLength = io.newInputFile(file.location()).getLength();
            if (realLength == file.fileSizeInBytes()) {
                throw failure;
            }
            try {
                return of(io, file, realLength, options);
            } catch (IOException | RuntimeException again) {
                throw Failures.withContext(
                        "it has " + realLength + " bytes where the manifest records " + file.fileSizeInBytes(), again);
            }
        }
    }

    static void refuseEncrypted(ContentFile<?> file) {
        if (file.keyMetadata() != null && file.keyMetadata().hasRemaining()) {
            throw IcebergReadException.unsupported("it is encrypted, and table encryption is not supported");
        }
    }

    private static OpenFile of(FileIO io, ContentFile<?> file, long length, ReadOptions options) throws IOException {
        FileBytes bytes = new FileBytes(io, file.location(), length, options);
        try {
            bytes.keepTail();
            return new OpenFile(
                    bytes,
                    switch (file.format()) {
                        case PARQUET -> new ParquetStoredFile(bytes, options);
                        case ORC -> new OrcStoredFile(bytes);
                        case AVRO -> new AvroStoredFile(bytes);
                        default -> throw IcebergReadException.unsupported("its format is " + file.format());
                    });
        } catch (IOException | RuntimeException failure) {
            try (bytes) {
                throw failure;
            }
        }
    }
}
