package org.apache.nifi.processors.iceberg.service;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.jar.JarOutputStream;
import java.util.zip.ZipEntry;
import javax.tools.ToolProvider;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.Table;
import org.apache.nifi.processors.iceberg.catalog.IcebergCatalogFactory;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.fixtures.storage.FreePorts;
import org.apache.nifi.processors.iceberg.fixtures.storage.StoredWarehouse;
import org.apache.nifi.processors.iceberg.testing.Services;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileSystemJarsTest {
    /** It is compiled here, so that only the named jar has it. */
    private static final String SOURCE = """
            public class Ofs extends org.apache.hadoop.fs.RawLocalFileSystem {
                public String getScheme() { return "ofs"; }
                public java.net.URI getUri() { return java.net.URI.create("ofs://om"); }
            }""";

    private final Services services = new Services();

    @Test
    void readsThroughAFileSystemOfTheUsersAndNoOtherOfHadoops(@TempDir Path folder) throws IOException {
        Path source = Files.writeString(folder.resolve("Ofs.java"), SOURCE);
        String hadoop = org.apache.hadoop.fs.FileSystem.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .getPath();
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-nowarn", "-cp", hadoop, source.toString()))
                .isZero();
        Path jars = Files.createDirectory(folder.resolve("jars"));
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(jars.resolve("ofs.jar")))) {
            jar.putNextEntry(new ZipEntry("Ofs.class"));
            Files.copy(folder.resolve("Ofs.class"), jar);
            jar.putNextEntry(new ZipEntry("META-INF/services/org.apache.hadoop.fs.FileSystem"));
            jar.write("Ofs".getBytes(StandardCharsets.UTF_8));
        }
        String root = "ofs://om" + folder.resolve("warehouse");
        try (StoredWarehouse warehouse = new StoredWarehouse(
                folder,
                root,
                (location, content) -> Uncheck.run(() ->
                        FileUtils.writeByteArrayToFile(new File(location.substring("ofs://om".length())), content)))) {
            warehouse.createNumbers(Stores.NUMBERS, Stores.FILES, Stores.ROWS_PER_FILE);
            warehouse.publishAsHadoopTable(Stores.NUMBERS);
        }

        try (OpenCatalog with = open(Map.of("warehouse-location", root, "file-system-jars", jars.toString()));
                OpenCatalog without = open(Map.of("warehouse-location", root))) {
            Table table = with.load(Stores.NUMBERS);

            Stores.assertEveryRowOnce(table);
            Stores.assertFails(ErrorKind.UNSUPPORTED, "set File System Jars", () -> without.load(Stores.NUMBERS));
            Stores.assertFails(
                    ErrorKind.CONFIGURATION,
                    "no Hadoop file system for the scheme http",
                    () -> table.io()
                            .newInputFile("http://127.0.0.1:" + FreePorts.next() + "/file")
                            .getLength());
        }
    }

    private OpenCatalog open(Map<String, String> properties) {
        return IcebergCatalogFactory.open(
                services.enable(new IcebergHadoopCatalogService(), properties), Stores.QUICK_RETRIES);
    }
}
