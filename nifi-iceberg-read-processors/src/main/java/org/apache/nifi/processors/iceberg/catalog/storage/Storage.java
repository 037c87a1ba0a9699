package org.apache.nifi.processors.iceberg.catalog.storage;

import java.io.File;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.io.CloseMode;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.util.Pair;
import org.apache.nifi.processors.iceberg.catalog.remote.ContextLoader;
import org.apache.nifi.processors.iceberg.catalog.remote.Credentials;
import org.apache.nifi.processors.iceberg.catalog.remote.Network;
import org.apache.nifi.processors.iceberg.catalog.remote.Retries;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.storage.ReadOnlyFileIO;
import org.jspecify.annotations.Nullable;

/** One open catalog's connections to storage. A location's scheme picks the store, and each is set up on first use. */
public final class Storage implements AutoCloseable {
    private static final Pattern SCHEME = Pattern.compile("^([A-Za-z][A-Za-z0-9+.-]+):/");
    private static final Pattern FILE_SCHEME = Pattern.compile("(?i)^file:(//(localhost)?(?=/))?");

    private final Map<String, String> properties = new HashMap<>();
    private final StorageProperties layers;
    private final List<String> hadoopFiles;
    private final Network network;
    private final Retries retries;
    private @Nullable S3Stores s3;
    private @Nullable CloseableHttpClient azure;
    private @Nullable HadoopStore hadoop;
    private boolean closed;

    public Storage(
            Map<String, String> service,
            Map<String, String> overrides,
            List<String> hadoopFiles,
            Network network,
            Retries retries) {
        properties.putAll(service);
        properties.putAll(overrides);
        this.layers = new StorageProperties(service, overrides);
        this.hadoopFiles = hadoopFiles;
        this.network = network;
        this.retries = retries;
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
            return retries.call(RemoteFile.PEER, () -> store(folder, Grant.NONE), store -> store.children(folder));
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
        return hadoopFiles.isEmpty() || location.startsWith("file:") ? "file" : hadoop().defaultScheme();
    }

    private Store store(String location, Grant grant) {
        return switch (scheme(location)) {
            case "s3", "s3a", "s3n" -> s3().store(layers.of("s3.", location, grant));
            case "abfs", "abfss", "wasb", "wasbs" -> new AdlsStore(azure(), layers.of("adls.", location, grant));
            case "hdfs", "viewfs" -> hadoop();
            default ->
                throw IcebergReadException.unsupported("The storage of " + location
                        + " is not supported. Local files, HDFS, S3 and ADLS are, and others through"
                        + " IcebergCatalogBridgeService");
        };
    }

    private synchronized S3Stores s3() {
        checkOpen();
        if (s3 == null) {
            s3 = new S3Stores(network.newAwsClient(properties), retries.secrets());
        }
        return s3;
    }

    private synchronized CloseableHttpClient azure() {
        checkOpen();
        if (azure == null) {
            azure = network.newClient(properties);
        }
        return azure;
    }

    private synchronized HadoopStore hadoop() {
        checkOpen();
        if (hadoop == null) {
            hadoop = ContextLoader.ours(() -> new HadoopStore(hadoopFiles, properties));
        }
        return hadoop;
    }

    private void checkOpen() {
        if (closed) {
            throw new CancellationException("The catalog is closed");
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (s3 != null) {
            s3.close();
        }
        if (azure != null) {
            azure.close(CloseMode.IMMEDIATE);
        }
        if (hadoop != null) {
            hadoop.close();
        }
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
            return seen.second() != refused || (seen.first().hasSecrets() && grants.renew(seen.first()));
        }
    }
}
