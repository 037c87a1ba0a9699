package org.apache.nifi.processors.iceberg.rig.server;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.processor.Processor;

/** Makes the NARs that only tests need. */
public final class NarFiles {
    private NarFiles() {}

    /** Writes a NAR of the classes into the folder, and registers the processors and services among them. */
    public static Path pack(Path folder, NarId id, NarId parent, Class<?>... classes) {
        Path nar = folder.resolve(id.fileName());
        try (JarOutputStream archive = new JarOutputStream(new BufferedOutputStream(Files.newOutputStream(nar)))) {
            Set<String> folders = new HashSet<>();
            writeManifest(archive, folders, id, parent);
            for (Class<?> host : classes) {
                for (Class<?> member : host.getNestMembers()) {
                    String name = member.getName().replace('.', '/') + ".class";
                    try (InputStream bytes = Objects.requireNonNull(member.getResourceAsStream("/" + name))) {
                        begin(archive, folders, name);
                        bytes.transferTo(archive);
                    }
                }
            }
            for (Class<?> kind : List.of(Processor.class, ControllerService.class)) {
                String names = Stream.of(classes)
                        .filter(candidate -> kind.isAssignableFrom(candidate) && !candidate.isInterface())
                        .map(Class::getName)
                        .collect(Collectors.joining("\n"));
                begin(archive, folders, "META-INF/services/" + kind.getName());
                archive.write(names.getBytes(StandardCharsets.UTF_8));
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return nar;
    }

    /** Writes a NAR of the classes in some jars into the folder, and registers only the named processors. */
    public static Path wrap(Path folder, NarId id, NarId parent, List<Path> jars, String... processors) {
        Path nar = folder.resolve(id.fileName());
        try (JarOutputStream archive = new JarOutputStream(new BufferedOutputStream(Files.newOutputStream(nar)))) {
            Set<String> folders = new HashSet<>();
            writeManifest(archive, folders, id, parent);
            for (Path path : jars) {
                try (JarFile jar = new JarFile(path.toFile())) {
                    for (ZipEntry entry : Collections.list(jar.entries())) {
                        if (entry.getName().matches("org/.*\\.class|META-INF/services/.*DatabaseAdapter")) {
                            begin(archive, folders, entry.getName());
                            jar.getInputStream(entry).transferTo(archive);
                        }
                    }
                }
            }
            begin(archive, folders, "META-INF/services/" + Processor.class.getName());
            archive.write(String.join("\n", processors).getBytes(StandardCharsets.UTF_8));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return nar;
    }

    /** Copies a NAR into the folder under another id and parent, as a later release of it would be. */
    public static Path relabel(Path nar, Path folder, NarId id, NarId parent) {
        Path copy = folder.resolve(id.fileName());
        try (JarFile original = new JarFile(nar.toFile());
                JarOutputStream archive = new JarOutputStream(new BufferedOutputStream(Files.newOutputStream(copy)))) {
            archive.setLevel(Deflater.NO_COMPRESSION);
            Manifest manifest = original.getManifest();
            declare(manifest, id, parent);
            for (ZipEntry entry : Collections.list(original.entries())) {
                archive.putNextEntry(new ZipEntry(entry.getName()));
                if (entry.getName().equals(JarFile.MANIFEST_NAME)) {
                    manifest.write(archive);
                } else {
                    original.getInputStream(entry).transferTo(archive);
                }
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return copy;
    }

    private static void writeManifest(JarOutputStream archive, Set<String> folders, NarId id, NarId parent)
            throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        declare(manifest, id, parent);
        begin(archive, folders, JarFile.MANIFEST_NAME);
        manifest.write(archive);
    }

    private static void declare(Manifest manifest, NarId id, NarId parent) {
        declare(manifest, "Nar-", id);
        declare(manifest, "Nar-Dependency-", parent);
    }

    private static void declare(Manifest manifest, String prefix, NarId id) {
        manifest.getMainAttributes().putValue(prefix + "Group", NarId.GROUP);
        manifest.getMainAttributes().putValue(prefix + "Id", id.artifact());
        manifest.getMainAttributes().putValue(prefix + "Version", id.version());
    }

    /** NiFi creates a folder only for an entry of its own. */
    private static void begin(JarOutputStream archive, Set<String> folders, String name) throws IOException {
        String folder = name.substring(0, name.lastIndexOf('/') + 1);
        if (folders.add(folder)) {
            archive.putNextEntry(new ZipEntry(folder));
        }
        archive.putNextEntry(new ZipEntry(name));
    }
}
