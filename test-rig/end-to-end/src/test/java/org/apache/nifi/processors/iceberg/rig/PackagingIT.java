package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.nifi.processors.iceberg.rig.server.Artifacts;
import org.junit.jupiter.api.Test;

class PackagingIT {
    private static final Pattern VERSIONED_JAR = Pattern.compile("(?:.*/)?(.+?)-\\d+\\..*jar");

    @Test
    void declaresTheApiNarAsParentInTheVersionThatTheBuildWasGiven() throws IOException {
        Attributes manifest;
        try (JarFile nar = new JarFile(Artifacts.readNar().toFile())) {
            manifest = nar.getManifest().getMainAttributes();
        }

        assertThat(manifest.getValue("Nar-Dependency-Id")).isEqualTo("nifi-iceberg-services-api-nar");
        assertThat(manifest.getValue("Nar-Dependency-Version"))
                .isEqualTo(System.getProperty("iceberg.services.api.version", Artifacts.version() + "-stub"));
    }

    @Test
    void holdsNoJarThatNiFiOrAParentNarProvides() throws IOException {
        Set<String> provided = new HashSet<>(jarsIn(Artifacts.stubNar()));
        provided.addAll(jarsIn(
                Artifacts.nifiLib().resolve("nifi-standard-services-api-nar-" + Artifacts.nifiVersion() + ".nar")));
        try (Stream<Path> lib = Files.list(Artifacts.nifiLib())) {
            provided.addAll(artifactNames(lib.map(Path::toString)));
        }

        assertThat(provided).contains("nifi-iceberg-services-api", "nifi-record", "nifi-api", "slf4j-api");
        assertThat(jarsIn(Artifacts.readNar()))
                .contains("iceberg-core", "jackson-databind")
                .doesNotContainAnyElementsOf(provided);
    }

    @Test
    void describesEveryComponentInItsExtensionManifest() throws IOException {
        assertThat(text(Artifacts.readNar(), "META-INF/docs/extension-manifest.xml"))
                .contains(Stream.of(
                                "GetIceberg",
                                "QueryIceberg",
                                "ListIcebergSplits",
                                "FetchIcebergSplit",
                                "IcebergLookupService",
                                "IcebergAttributeLookupService",
                                "IcebergRestCatalogService",
                                "IcebergHadoopCatalogService",
                                "IcebergJdbcCatalogService",
                                "IcebergGlueCatalogService",
                                "IcebergHiveCatalogService",
                                "IcebergCatalogBridgeService",
                                "IcebergMetadataFileCatalogService")
                        .map(name -> "." + name + "</name>")
                        .toList());
    }

    @Test
    void staysUnder140Megabytes() throws IOException {
        assertThat(Files.size(Artifacts.readNar())).isLessThan(140_000_000);
    }

    @Test
    void namesEveryLibraryInItsNotice() throws IOException {
        List<String> libraries = jarsIn(Artifacts.readNar()).stream()
                .filter(jar -> !jar.startsWith("nifi-iceberg-read"))
                .toList();

        assertThat(libraries)
                .isNotEmpty()
                .isSubsetOf(text(Artifacts.readNar(), "META-INF/NOTICE").split("[.,]?\\s+"));
        assertThat(text(Artifacts.readNar(), "META-INF/LICENSE")).contains("Apache License", "BSD", "MIT");
    }

    private static List<String> jarsIn(Path nar) throws IOException {
        try (ZipFile archive = new ZipFile(nar.toFile())) {
            return artifactNames(archive.stream().map(ZipEntry::getName));
        }
    }

    private static List<String> artifactNames(Stream<String> files) {
        return files.map(VERSIONED_JAR::matcher)
                .filter(Matcher::matches)
                .map(jar -> jar.group(1))
                .toList();
    }

    private static String text(Path nar, String entry) throws IOException {
        try (ZipFile archive = new ZipFile(nar.toFile())) {
            assertThat(archive.getEntry(entry)).as(entry).isNotNull();
            return new String(archive.getInputStream(archive.getEntry(entry)).readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
