package org.apache.nifi.processors.iceberg.catalog;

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
import org.apache.nifi.processors.iceberg.catalog.storage.Storage;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/**
 * A Hadoop catalog: a folder for each table, with numbered metadata files. Iceberg's own class needs a Hadoop file system
 * for the warehouse, so it could not read S3 or ADLS here, and takes an outage for a missing table.
 */
final class WarehouseTables implements Tables {
    private static final List<String> ENDINGS = List.of(".metadata.json", ".gz.metadata.json", ".metadata.json.gz");
    private static final Pattern VERSION_FILE = Pattern.compile("v(\\d{1,9})(\\.gz)?\\.metadata\\.json(\\.gz)?");
    private static final int LONGEST_HINT = 32;

    private final String warehouse;
    private final Storage storage;
    private final FileIO io;

    WarehouseTables(String warehouse, Storage storage) {
        this.warehouse = LocationUtil.stripTrailingSlash(warehouse);
        this.storage = storage;
        this.io = storage.fileIO();
    }

    @Override
    public Optional<Table> find(TableIdentifier name) {
        String folder = child(folderOf(name.namespace()), name.name()) + "/metadata";
        Optional<Version> newest =
                hint(folder).flatMap(number -> version(folder, number)).or(() -> listed(folder));
        // The hint is written after the commit, so it may lag.
        for (Optional<Version> next = newest;
                next.isPresent();
                next = version(folder, next.get().number() + 1)) {
            newest = next;
        }
        if (newest.isEmpty()) {
            probe();
        }
        return newest.map(version -> MetadataFiles.open(name, version.file(), io));
    }

    private record Version(int number, InputFile file) {}

    private Optional<Integer> hint(String folder) {
        try (InputStream stream = io.newInputFile(folder + "/version-hint.text").newStream()) {
            String text = new String(stream.readNBytes(LONGEST_HINT), StandardCharsets.UTF_8).strip();
            return text.matches("\\d{1,9}") ? Optional.of(Integer.valueOf(text)) : Optional.empty();
        } catch (NotFoundException missing) {
            return Optional.empty();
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

    @Override
    public void probe() {
        if (!storage.isLocal(warehouse)) {
            storage.children(warehouse);
        } else if (!Storage.localFile(warehouse).isDirectory()) {
            throw IcebergReadException.configuration("The warehouse folder " + warehouse + " does not exist");
        }
    }

    private String folderOf(Namespace namespace) {
        return Arrays.stream(namespace.levels()).reduce(warehouse, WarehouseTables::child);
    }

    /** Names may come from FlowFile attributes, and must not lead out of the warehouse. */
    private static String child(String folder, String name) {
        if (name.matches("(?s)\\.{0,2}|.*[/\\\\].*")) {
            throw IcebergReadException.configuration("'" + name + "' cannot be a name in a Hadoop catalog");
        }
        return folder + "/" + name;
    }
}
