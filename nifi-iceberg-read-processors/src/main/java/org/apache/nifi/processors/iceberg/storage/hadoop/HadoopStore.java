package org.apache.nifi.processors.iceberg.storage.hadoop;

import java.io.EOFException;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.security.AccessControlException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.nar.ContextLoader;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure.Reaction;
import org.apache.nifi.processors.iceberg.storage.driver.Grant;
import org.apache.nifi.processors.iceberg.storage.driver.StorageDriver;
import org.apache.nifi.processors.iceberg.storage.file.Store;

/** HDFS, through clients of its own: Hadoop's shared ones keep the configuration of whoever came first, for ever. */
public final class HadoopStore implements Store, StorageDriver.Connection {
    private final Configuration configuration = new Configuration();
    private final Map<URI, FileSystem> fileSystems = new HashMap<>();

    @FunctionalInterface
    private interface Operation<T> {
        T apply(FileSystem fileSystem, Path path) throws IOException;
    }

    HadoopStore(List<String> configurationFiles, Map<String, String> properties) {
        configuration.setClassLoader(HadoopStore.class.getClassLoader());
        // Hadoop's own ten attempts to connect would come on top of ours, and cannot be stopped.
        configuration.setInt("ipc.client.connect.max.retries", 0);
        configuration.setInt("ipc.client.connect.max.retries.on.timeouts", 0);
        configuration.setBoolean("fs.automatic.close", false);
        for (String file : configurationFiles) {
            if (!new File(file).isFile()) {
                throw IcebergReadException.configuration("The Hadoop configuration file " + file + " does not exist");
            }
            configuration.addResource(new Path(new File(file).toURI()));
        }
        PropertyUtil.propertiesWithPrefix(properties, "hadoop.").forEach(configuration::set);
    }

    @Override
    public Store store(String location, Grant grant) {
        return this;
    }

    /** The scheme of the locations that have none. */
    public String defaultScheme() {
        return FileSystem.getDefaultUri(configuration).getScheme();
    }

    @Override
    public Status status(String location) throws IOException {
        return on(
                location,
                (fileSystem, path) -> new Status(fileSystem.getFileStatus(path).getLen(), null));
    }

    @Override
    public InputStream open(String location, long start, long end) throws IOException {
        return on(location, (fileSystem, path) -> {
            FSDataInputStream stream = fileSystem.open(path);
            try {
                stream.seek(start);
                return stream;
            } catch (EOFException pastTheEnd) {
                stream.close();
                return InputStream.nullInputStream();
            }
        });
    }

    @Override
    public List<String> children(String folder) throws IOException {
        try {
            return on(
                    folder + "/",
                    (fileSystem, path) -> Arrays.stream(fileSystem.listStatus(path))
                            .map(child -> child.getPath().getName())
                            .toList());
        } catch (NotFoundException missing) {
            return List.of();
        }
    }

    private <T> T on(String location, Operation<T> operation) throws IOException {
        Path path = new Path(location);
        try {
            return operation.apply(fileSystem(path.toUri().resolve("/")), path);
        } catch (FileNotFoundException missing) {
            throw Store.missing(location);
        } catch (AccessControlException | IllegalArgumentException refused) {
            throw new RemoteFailure(
                    Reaction.GIVE_UP,
                    String.valueOf(refused.getMessage()).lines().findFirst().orElse(""));
        }
    }

    private synchronized FileSystem fileSystem(URI root) {
        return fileSystems.computeIfAbsent(
                root,
                uri -> ContextLoader.ours(() -> {
                    try {
                        return FileSystem.newInstance(uri, configuration);
                    } catch (IOException failure) {
                        throw new UncheckedIOException(failure);
                    }
                }));
    }

    @Override
    public synchronized void close() {
        fileSystems.values().forEach(IOUtils::closeStream);
    }
}
