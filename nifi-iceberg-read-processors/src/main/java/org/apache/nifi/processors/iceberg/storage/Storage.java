package org.apache.nifi.processors.iceberg.storage;

import java.io.File;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.concurrent.CancellationException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.util.Pair;
import org.apache.nifi.processors.iceberg.auth.Credentials;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.nar.ContextLoader;
import org.apache.nifi.processors.iceberg.remote.Aws;
import org.apache.nifi.processors.iceberg.remote.Retries;
import org.apache.nifi.processors.iceberg.remote.identity.SignIns;
import org.apache.nifi.processors.iceberg.storage.driver.Grant;
import org.apache.nifi.processors.iceberg.storage.driver.StorageContext;
import org.apache.nifi.processors.iceberg.storage.driver.StorageDriver;
import org.apache.nifi.processors.iceberg.storage.driver.StorageProperties;
import org.apache.nifi.processors.iceberg.storage.driver.StorageSettings;
import org.apache.nifi.processors.iceberg.storage.file.LocalFile;
import org.apache.nifi.processors.iceberg.storage.file.ReadOnlyFileIO;
import org.apache.nifi.processors.iceberg.storage.file.RemoteFile;
import org.apache.nifi.processors.iceberg.storage.file.Store;
import org.apache.nifi.processors.iceberg.storage.hadoop.HadoopStore;
import org.jspecify.annotations.Nullable;

/** One open catalog's connections to storage. A location's scheme picks the driver, and each is set up on first use. */
public final class Storage implements AutoCloseable {
    private static final Pattern SCHEME = Pattern.compile("^([A-Za-z][A-Za-z0-9+.-]+):/");
    private static final Pattern FILE_SCHEME = Pattern.compile("(?i)^file:(//(localhost)?(?=/))?");

    private static final Map<String, StorageDriver> DRIVERS =
            ServiceLoader.load(StorageDriver.class, Storage.class.getClassLoader()).stream()
                    .map(ServiceLoader.Provider::get)
                    .flatMap(driver -> driver.schemes().stream().map(scheme -> Map.entry(scheme, driver)))
                    .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

    private final StorageContext context;
    private final Retries retries;
    private final Map<StorageDriver, StorageDriver.Connection> connections = new HashMap<>();
    private boolean closed;

    public Storage(
            Map<String, String> service, Map<String, String> overrides, StorageSettings settings, Retries retries) {
        SignIns signIns = new SignIns(settings.identities(), settings.network(), service, retries);
        this.context = new StorageContext(new StorageProperties(service, overrides), settings, signIns, retries);
        this.retries = retries;
    }

    public SignIns signIns() {
        return context.signIns();
    }

    public List<String> hadoopFiles() {
        return context.settings().hadoopFiles();
    }

    /** Whether the service or the processor has any. */
    public boolean hasAwsCredentials() {
        return !Collections.disjoint(context.properties().configured().keySet(), Aws.IDENTITY);
    }

    /** Reads with the credentials of the service or the processor. */
    public FileIO fileIO(String metadataLocation) {
        return fileIO(metadataLocation, () -> Grant.NONE);
    }

    /** For the files of the table whose metadata is at that location. It stays usable until this storage is closed. */
    public FileIO fileIO(String metadataLocation, Credentials<Grant> grants) {
        boolean localTable = isLocal(metadataLocation);
        return new ReadOnlyFileIO() {
            @Override
            public InputFile newInputFile(String location) {
                return newInputFile(location, RemoteFile.UNKNOWN_LENGTH);
            }

            @Override
            public InputFile newInputFile(String location, long length) {
                if (!isLocal(location)) {
                    return new RemoteFile(location, length, new GrantedStore(location, grants), retries);
                }
                if (!localTable) {
                    throw localFileOfRemoteTable(location);
                }
                return new LocalFile(location, localFile(location).toPath());
            }
        };
    }

    /** Whoever may write to a bucket could otherwise have NiFi hand out the files of its own host. */
    public static IcebergReadException localFileOfRemoteTable(String location) {
        return IcebergReadException.configuration("The table's metadata is on remote storage, so the local file "
                + location + " that it names is not opened");
    }

    /** Whether a location names a scheme, and one other than {@code file}. */
    public static boolean hasRemoteScheme(String location) {
        return SCHEME.matcher(location).find() && !FILE_SCHEME.matcher(location).find();
    }

    /** The names of the files and folders in a folder; none if it does not exist. */
    public List<String> children(String folder) {
        if (!isLocal(folder)) {
            return retries.call(
                    RemoteFile.PEER, new GrantedStore(folder, () -> Grant.NONE), store -> store.children(folder));
        }
        File directory = localFile(folder);
        String[] names = directory.list();
        if (names == null && directory.isDirectory()) {
            throw IcebergReadException.configuration("The storage refused to list the folder " + directory);
        }
        return names == null ? List.of() : List.of(names);
    }

    public boolean isLocal(String location) {
        return "file".equals(scheme(location));
    }

    /** As in Hadoop, a location is plain text: {@code %20} is part of a name. */
    public static File localFile(String location) {
        return new File(withoutFileScheme(location));
    }

    public static String withoutFileScheme(String location) {
        return FILE_SCHEME.matcher(location).replaceFirst("");
    }

    private String scheme(String location) {
        Matcher scheme = SCHEME.matcher(location);
        if (scheme.find()) {
            return scheme.group(1).toLowerCase(Locale.ROOT);
        }
        return hadoopFiles().isEmpty() || location.startsWith("file:")
                ? "file"
                : ((HadoopStore) connection("hdfs", location)).defaultScheme();
    }

    private Store store(String location, Grant grant) {
        return connection(scheme(location), location).store(location, grant);
    }

    private synchronized StorageDriver.Connection connection(String scheme, String location) {
        if (closed) {
            throw new CancellationException("The catalog is closed");
        }
        boolean inUsersJars = !DRIVERS.containsKey(scheme)
                && !context.settings().fileSystemJars().isEmpty();
        StorageDriver driver = DRIVERS.get(inUsersJars ? "hdfs" : scheme);
        if (driver == null) {
            throw IcebergReadException.unsupported(
                    "The storage of " + location
                            + " is not supported. Local files, HDFS, S3, ADLS and GCS are. For Ozone or another Hadoop file system, set File System Jars on IcebergHiveCatalogService or IcebergHadoopCatalogService");
        }
        return connections.computeIfAbsent(driver, unconnected -> ContextLoader.ours(() -> driver.connect(context)));
    }

    @Override
    public synchronized void close() {
        closed = true;
        connections.values().forEach(StorageDriver.Connection::close);
        context.signIns().close();
    }

    /** The store of one file, set up again whenever the table's grant has changed. */
    private final class GrantedStore implements Credentials<Store> {
        private final String location;
        private final Credentials<Grant> grants;
        private volatile @Nullable Pair<Grant, Store> latest;

        GrantedStore(String location, Credentials<Grant> grants) {
            this.location = location;
            this.grants = grants;
        }

        @Override
        public Store current() {
            Grant grant = grants.current();
            Pair<Grant, Store> seen = latest;
            if (seen == null || seen.first() != grant) {
                seen = Pair.of(grant, store(location, grant));
                latest = seen;
            }
            return seen.second();
        }

        @Override
        public boolean renew(Store refused) {
            Pair<Grant, Store> seen = Objects.requireNonNull(latest);
            return seen.second() != refused
                    || refused.signInAgain()
                    || (seen.first().hasSecrets() && grants.renew(seen.first()));
        }
    }
}
