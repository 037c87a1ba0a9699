package org.apache.nifi.processors.iceberg.spill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpillFolderTest {
    private static final Path OPEN_FILES = Path.of("/proc/self/fd");

    @TempDir
    private Path folder;

    @Test
    void aSpillHasNoNameAndOnlyItsOwnerMayReadIt() throws IOException {
        assumeTrue(Files.isDirectory(OPEN_FILES), "Only Linux shows the files that have no name");
        try (Spills spills = new Spills(new SpillFolder(folder, "1 MB"), Monitor.NONE)) {
            spills.create("a test").write(new byte[10], 10);

            assertThat(folder).isEmptyDirectory();
            assertThat(PosixFilePermissions.toString(
                            Files.getPosixFilePermissions(openSpills().getFirst())))
                    .isEqualTo("rw-------");
        }
        assertThat(openSpills()).isEmpty();
    }

    private List<Path> openSpills() throws IOException {
        List<Path> spills = new ArrayList<>();
        try (Stream<Path> open = Files.list(OPEN_FILES)) {
            for (Path link : open.toList()) {
                try {
                    if (Files.readSymbolicLink(link).startsWith(folder)) {
                        spills.add(link);
                    }
                } catch (NoSuchFileException closedMeanwhile) {
                    // It was another thread's.
                }
            }
        }
        return spills;
    }

    @Test
    void theNextStartRemovesWhatAKillLeftAndNothingElse() throws IOException {
        Path left = Files.createFile(folder.resolve("nifi-iceberg-spill-" + UUID.randomUUID()));
        Path foreign = Files.createFile(folder.resolve("other"));

        new SpillFolder(folder, "1 MB").removeLeftovers();

        assertThat(left).doesNotExist();
        assertThat(foreign).exists();
    }
}
