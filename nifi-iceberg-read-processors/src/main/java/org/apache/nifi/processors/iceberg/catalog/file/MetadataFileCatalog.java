package org.apache.nifi.processors.iceberg.catalog.file;

import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.util.LocationUtil;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogClient;
import org.apache.nifi.processors.iceberg.catalog.source.MetadataFiles;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.storage.Storage;
import org.apache.nifi.processors.iceberg.storage.file.ReadOnlyFileIO;
import org.apache.nifi.processors.iceberg.storage.file.RenamedFile;

/** One table, named by its metadata file, under whatever name is asked for. */
final class MetadataFileCatalog implements CatalogClient {
    private final String location;
    private final FileIO storage;
    private final FileIO moved;

    MetadataFileCatalog(MetadataFileSource source, Storage stores) {
        this.location = source.location();
        this.storage = stores.fileIO(location);
        boolean alike =
                source.originalPrefix().endsWith("/") == source.currentPrefix().endsWith("/");
        String original = alike ? source.originalPrefix() : LocationUtil.stripTrailingSlash(source.originalPrefix());
        String current = alike ? source.currentPrefix() : LocationUtil.stripTrailingSlash(source.currentPrefix());
        // Recorded lengths are not passed on: a copy's manifests have often been rewritten since.
        this.moved = (ReadOnlyFileIO)
                path -> new RenamedFile(path, storage.newInputFile(relocated(path, original, current)));
    }

    private static String relocated(String location, String original, String current) {
        // One table's files may spell a local path in several ways.
        String path = Storage.withoutFileScheme(location);
        String prefix = Storage.withoutFileScheme(original);
        return !original.isEmpty() && path.startsWith(prefix) ? current + path.substring(prefix.length()) : location;
    }

    @Override
    public Optional<Table> find(TableIdentifier name) {
        InputFile file = storage.newInputFile(location);
        if (!file.exists()) {
            throw IcebergReadException.configuration("The metadata file " + location + " does not exist");
        }
        return Optional.of(MetadataFiles.open(name, file, moved));
    }

    @Override
    public List<String> namespaces(Namespace parent) {
        return List.of();
    }

    @Override
    public List<String> tableNames(Namespace namespace) {
        return List.of();
    }

    @Override
    public void probe() {
        find(TableIdentifier.of("table"));
    }
}
