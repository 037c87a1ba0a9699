package org.apache.nifi.processors.iceberg.catalog.source;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Function;
import java.util.zip.GZIPInputStream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.iceberg.view.ViewMetadataParser;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.storage.Storage;

/** Opens a table from its metadata file. */
public final class MetadataFiles {
    private MetadataFiles() {}

    /** For a location that a catalog has given, and that no other version of any table has. */
    public static Table open(TableIdentifier name, String location, Storage storage) {
        Revision.see(location);
        FileIO io = storage.fileIO(location);
        return open(name, io.newInputFile(location), io);
    }

    public static Table open(TableIdentifier name, InputFile file, FileIO io) {
        TableMetadata metadata =
                read(file, document -> document.toMetadata((ObjectNode) document.json(), file.location()));
        return new BaseTable(new StaticTableOperations(metadata, io), name.toString());
    }

    public static ViewMetadata view(String location, Storage storage) {
        return read(
                storage.fileIO(location).newInputFile(location),
                document -> ViewMetadataParser.fromJson(location, document.json()));
    }

    /** Iceberg's parser tells compression by the file's name, which a copy may have lost. */
    private static <T> T read(InputFile file, Function<MetadataReader.Document, T> parser) {
        try (InputStream stream = new BufferedInputStream(file.newStream())) {
            stream.mark(2);
            boolean compressed = (stream.read() | stream.read() << 8) == GZIPInputStream.GZIP_MAGIC;
            stream.reset();
            MetadataReader.Document document = MetadataReader.read(compressed ? new GZIPInputStream(stream) : stream);
            if (!document.json().has("format-version")) {
                throw IcebergReadException.data("It is not the metadata of an Iceberg table");
            }
            return parser.apply(document);
        } catch (JsonProcessingException failure) {
            // The parser quotes what it found, and the file may be any file.
            throw IcebergReadException.data("The metadata file " + file.location() + " is not valid JSON");
        } catch (IOException | RuntimeException failure) {
            throw Failures.withContext("Cannot read the metadata file " + file.location(), failure);
        }
    }
}
