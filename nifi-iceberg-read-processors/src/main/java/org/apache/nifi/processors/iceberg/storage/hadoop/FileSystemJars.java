package org.apache.nifi.processors.iceberg.storage.hadoop;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** The Hadoop file systems in jars that a user has named, such as Ozone's. */
final class FileSystemJars implements Closeable {
    private final URLClassLoader loader;

    /** @param locations jars, or folders of them */
    FileSystemJars(List<String> locations) {
        URL[] jars = locations.stream()
                .map(File::new)
                .flatMap(location -> location.isDirectory()
                        ? FileUtils.listFiles(location, new String[] {"jar"}, false).stream()
                                .sorted()
                        : Stream.of(location))
                .map(FileSystemJars::url)
                .toArray(URL[]::new);
        loader = new URLClassLoader(jars, FileSystemJars.class.getClassLoader());
    }

    private static URL url(File jar) {
        try {
            return jar.toURI().toURL();
        } catch (MalformedURLException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }

    ClassLoader loader() {
        return loader;
    }

    /** Only a class from the jars will do: Hadoop also has file systems for http and ftp, where no table may send NiFi. */
    Class<? extends FileSystem> fileSystemOf(String scheme, Configuration configuration) {
        Class<?> configured =
                configuration.getClassByNameOrNull(configuration.getTrimmed("fs." + scheme + ".impl", ""));
        return Stream.concat(
                        Stream.ofNullable(configured)
                                .<Class<? extends FileSystem>>map(named -> named.asSubclass(FileSystem.class)),
                        ServiceLoader.load(FileSystem.class, loader).stream()
                                .filter(found -> found.type().getClassLoader() == loader
                                        && found.get().getScheme().equals(scheme))
                                .map(ServiceLoader.Provider::type))
                .filter(type -> type.getClassLoader() == loader)
                .findFirst()
                .orElseThrow(() -> IcebergReadException.configuration(
                        "File System Jars holds no Hadoop file system for the scheme " + scheme));
    }

    @Override
    public void close() throws IOException {
        loader.close();
    }
}
