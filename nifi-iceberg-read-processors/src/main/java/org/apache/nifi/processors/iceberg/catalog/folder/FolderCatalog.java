package org.apache.nifi.processors.iceberg.catalog.folder;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.util.LocationUtil;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogClient;
import org.apache.nifi.processors.iceberg.catalog.source.MetadataFiles;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.name.CatalogEntry;
import org.apache.nifi.processors.iceberg.storage.Storage;

/**
 * A Hadoop catalog: a folder for each table, with numbered metadata files. Iceberg's own class needs a Hadoop file system
 * for the warehouse, so it could not read S3 or ADLS here, and takes an outage for a missing table.
 */
final class FolderCatalog implements CatalogClient {
    private static final List<String> ENDINGS =
            List.of(".metadata.json", ".gz.metadata.json", ".metadata.json.gz", ".gzip.metadata.json");
    private static final Pattern VERSION_FILE = Pattern.compile("v(\\d{1,9})(\\.\\w+)?\\.metadata\\.json(\\.gz)?");

    /** In place of a number, some writers put the name of the file into the hint, with or without its ending. */
    private static final Pattern NAMED_FILE = Pattern.compile("(v?\\d+(?:-[\\w-]+)?(?:\\.gz)?)(?:\\.metadata\\.json)?");

    private static final Pattern CATALOGS_FILE = Pattern.compile("\\d{5,}-[\\da-f-]{36}(\\.gz)?\\.metadata\\.json");

    private static final int LONGEST_HINT = 128;

    private final String warehouse;
    private final Storage storage;
    private final FileIO io;

    FolderCatalog(String warehouse, Storage storage) {
        this.warehouse = LocationUtil.stripTrailingSlash(warehouse);
        this.storage = storage;
        this.io = storage.fileIO(warehouse);
    }

    @Override
    public Optional<Table> find(TableIdentifier name) {
        String folder = child(folderOf(name.namespace()), name.name()) + "/metadata";
        String hint = hint(folder);
        Matcher named = NAMED_FILE.matcher(hint);
        if (named.matches() && hint.contains("-")) {
            return Optional.of(MetadataFiles.open(name, folder + "/" + named.group(1) + ".metadata.json", storage));
        }
        String digits = named.matches() ? named.group(1).replaceAll("\\D", "") : "";
        int hinted = digits.isEmpty() || digits.length() > 9 ? 0 : Integer.parseInt(digits);
        Optional<Version> newest =
                (hinted > 0 ? version(folder, hinted) : Optional.<Version>empty()).or(() -> listed(folder));
        if (newest.map(Version::number).orElse(0) < hinted) {
            throw IcebergReadException.data(
                    "%s/version-hint.text names version %d, whose metadata file is missing. An older version would lack rows. Restore the file, or correct the hint"
                            .formatted(folder, hinted));
        }
        // The hint is written after the commit, so it may lag.
        for (Optional<Version> next = newest;
                next.isPresent();
                next = version(folder, next.get().number() + 1)) {
            newest = next;
        }
        if (newest.isEmpty()) {
            probe();
            refuseAnotherCatalogsTable(name);
        }
        return newest.map(version -> MetadataFiles.open(name, version.file(), io));
    }

    /** Which of its metadata files was committed last is known only to the catalog that wrote them. */
    private void refuseAnotherCatalogsTable(TableIdentifier name) {
        String namespace = folderOf(name.namespace());
        for (String parent : name.hasNamespace() ? List.of(namespace, namespace + ".db") : List.of(namespace)) {
            String folder = child(parent, name.name()) + "/metadata";
            if (storage.children(folder).stream().anyMatch(CATALOGS_FILE.asMatchPredicate())) {
                throw IcebergReadException.configuration(
                        ("%s is of a table that another catalog keeps, and only that one knows its current version. For PyIceberg's SQL catalog,"
                                        + " use IcebergJdbcCatalogService on its database. To read one version, use IcebergMetadataFileCatalogService")
                                .formatted(folder));
            }
        }
    }

    private record Version(int number, InputFile file) {}

    private String hint(String folder) {
        try (InputStream stream = io.newInputFile(folder + "/version-hint.text").newStream()) {
            return new String(stream.readNBytes(LONGEST_HINT), StandardCharsets.UTF_8).strip();
        } catch (NotFoundException missing) {
            return "";
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private Optional<Version> listed(String folder) {
        return storage.children(folder).stream()
                .map(VERSION_FILE::matcher)
                .filter(Matcher::matches)
                .map(name -> new Version(Integer.parseInt(name.group(1)), io.newInputFile(folder + "/" + name.group())))
                .max(Comparator.comparingInt(Version::number));
    }

    private Optional<Version> version(String folder, int number) {
        for (String ending : ENDINGS) {
            InputFile file = io.newInputFile(folder + "/v" + number + ending);
            if (file.exists()) {
                return Optional.of(new Version(number, file));
            }
        }
        return Optional.empty();
    }

    @Override
    public List<String> namespaces(Namespace parent) {
        return storage.children(folderOf(parent)).stream()
                .filter(name -> !name.isEmpty() && !name.startsWith("."))
                .toList();
    }

    @Override
    public List<String> tableNames(Namespace namespace) {
        return namespaces(namespace);
    }

    /** A folder is a table if it has metadata files, and otherwise a namespace. */
    @Override
    public boolean isEntry(CatalogEntry kind, TableIdentifier listed) {
        boolean isTable = storage.children(child(folderOf(listed.namespace()), listed.name()) + "/metadata").stream()
                .anyMatch(file -> file.contains(".metadata.json"));
        return isTable == (kind == CatalogEntry.TABLE);
    }

    @Override
    public void probe() {
        if (!storage.isLocal(warehouse)) {
            storage.children(warehouse);
        } else if (!Storage.localFile(warehouse).isDirectory()) {
            throw IcebergReadException.configuration("The warehouse folder " + warehouse + " does not exist");
        }
    }

    private String folderOf(Namespace namespace) {
        return Arrays.stream(namespace.levels()).reduce(warehouse, FolderCatalog::child);
    }

    /** Names may come from FlowFile attributes, and must not lead out of the warehouse. */
    private static String child(String folder, String name) {
        if (name.matches("(?s)\\.{0,2}|.*[/\\\\].*")) {
            throw IcebergReadException.configuration("'" + name + "' cannot be a name in a Hadoop catalog");
        }
        return folder + "/" + name;
    }
}
