package org.apache.nifi.processors.iceberg.storage.hadoop;

import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javax.security.sasl.SaslException;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.security.AccessControlException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.nifi.processors.iceberg.nar.ContextLoader;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure.Reaction;
import org.apache.nifi.processors.iceberg.remote.identity.KerberosLogin;
import org.apache.nifi.processors.iceberg.storage.driver.Grant;
import org.apache.nifi.processors.iceberg.storage.driver.StorageDriver;
import org.apache.nifi.processors.iceberg.storage.driver.StorageSettings;
import org.apache.nifi.processors.iceberg.storage.file.Store;
import org.ietf.jgss.GSSException;
import org.jspecify.annotations.Nullable;

/**
 * HDFS and the user's other Hadoop file systems, through clients of its own: Hadoop's shared ones keep the configuration of
 * whoever came first, for ever.
 */
public final class HadoopStore implements Store, StorageDriver.Connection {
    static final Set<String> OWN_SCHEMES = Set.of("hdfs", "viewfs");

    private final Configuration configuration;
    private final FileSystemJars jars;
    private final @Nullable KerberosLogin login;
    private final Map<URI, FileSystem> fileSystems = new HashMap<>();
    private @Nullable HadoopUser user;

    @FunctionalInterface
    private interface Operation<T> {
        T apply(FileSystem fileSystem, Path path) throws IOException;
    }

    HadoopStore(StorageSettings settings, Map<String, String> properties, @Nullable KerberosLogin login) {
        this.login = login;
        jars = new FileSystemJars(settings.fileSystemJars());
        configuration = HadoopConfigurations.read(settings.hadoopFiles(), properties);
        configuration.setClassLoader(jars.loader());
        // Hadoop's own ten attempts to connect would come on top of ours, and cannot be stopped.
        configuration.setInt("ipc.client.connect.max.retries", 0);
        configuration.setInt("ipc.client.connect.max.retries.on.timeouts", 0);
        configuration.setBoolean("fs.automatic.close", false);
        configuration.set("hadoop.rpc.socket.factory.class.default", UnsharedSockets.class.getName());
        if (login == null) {
            configuration.setBoolean("ipc.client.fallback-to-simple-auth-allowed", true);
        } else if (configuration.get("dfs.namenode.kerberos.principal") == null) {
            // The default of hdfs-default.xml, which only the servers' jar has.
            configuration.setIfUnset("dfs.namenode.kerberos.principal.pattern", "*");
        }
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
        HadoopUser reader = user();
        return on(location, (fileSystem, path) -> {
            FSDataInputStream stream = fileSystem.open(path);
            try {
                stream.seek(start);
            } catch (EOFException pastTheEnd) {
                stream.close();
                return InputStream.nullInputStream();
            }
            // A read may have to ask the name node for the next blocks.
            return new FilterInputStream(stream) {
                @Override
                public int read(byte[] buffer, int offset, int length) throws IOException {
                    return reader.run(() -> stream.read(buffer, offset, length));
                }
            };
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

    @Override
    public boolean signInAgain() {
        if (login != null) {
            login.distrust();
        }
        return login != null;
    }

    private <T> T on(String location, Operation<T> operation) throws IOException {
        Path path = new Path(location);
        try {
            return user().run(() -> operation.apply(fileSystem(path.toUri().resolve("/")), path));
        } catch (FileNotFoundException missing) {
            throw Store.missing(location);
        } catch (IOException | IllegalArgumentException failure) {
            String reason =
                    String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
            if (ExceptionUtils.indexOfType(failure, GSSException.class) >= 0
                    || ExceptionUtils.indexOfType(failure, SaslException.class) >= 0) {
                throw new RemoteFailure(Reaction.SIGN_IN_AGAIN, reason);
            }
            if (login == null && reason.contains("KERBEROS")) {
                throw new RemoteFailure(Reaction.GIVE_UP, "it needs Kerberos, so set Kerberos User Service: " + reason);
            }
            if (failure instanceof IllegalArgumentException
                    || ExceptionUtils.indexOfType(failure, AccessControlException.class) >= 0) {
                throw new RemoteFailure(Reaction.GIVE_UP, reason);
            }
            throw failure;
        }
    }

    private synchronized HadoopUser user() throws IOException {
        if (user == null) {
            user = new HadoopUser(login);
        }
        return user;
    }

    private synchronized FileSystem fileSystem(URI root) {
        return fileSystems.computeIfAbsent(root, uri -> {
            // Hadoop lists the file systems of the first context loader that it meets, and keeps them.
            withLoader(HadoopStore.class.getClassLoader(), () -> FileSystem.getFileSystemClass("hdfs", null));
            String scheme = Objects.requireNonNullElseGet(uri.getScheme(), this::defaultScheme);
            if (!OWN_SCHEMES.contains(scheme)) {
                configuration.setClass(
                        "fs." + scheme + ".impl", jars.fileSystemOf(scheme, configuration), FileSystem.class);
            }
            return withLoader(jars.loader(), () -> FileSystem.newInstance(uri, configuration));
        });
    }

    private static <T> T withLoader(ClassLoader loader, IOSupplier<T> work) {
        return ContextLoader.with(loader, work.asSupplier());
    }

    @Override
    public synchronized void close() {
        fileSystems.values().forEach(IOUtils::closeStream);
        IOUtils.closeStream(jars);
    }
}
