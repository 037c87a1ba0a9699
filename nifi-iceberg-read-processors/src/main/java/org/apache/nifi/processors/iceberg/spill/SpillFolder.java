package org.apache.nifi.processors.iceberg.spill;

import java.io.File;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import org.apache.commons.io.FileUtils;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.memory.Sizes;
import org.jspecify.annotations.Nullable;

/** The local disk that all runs of the bundle share. Safe for several threads. */
public final class SpillFolder {
    public static final String FOLDER_SETTING = "nifi.iceberg.spill.directory";
    public static final String LIMIT_SETTING = "nifi.iceberg.spill.limit";

    private static final String PREFIX = "nifi-iceberg-spill-";
    private static final long BYTES_BETWEEN_LOOKS = 16L << 20;

    private static @Nullable SpillFolder shared;

    private final Path folder;
    private final String limitText;
    private long used;
    private long limit;
    private long sinceLook = BYTES_BETWEEN_LOOKS;

    /** @param limit a size, or a share of the space that the disk would have free without spills */
    public SpillFolder(Path folder, String limit) {
        this.folder = folder;
        this.limitText = limit;
    }

    /** The folder of this JVM. */
    public static synchronized SpillFolder shared() {
        if (shared == null) {
            String limit = System.getProperty(LIMIT_SETTING, "50%");
            Sizes.parse(LIMIT_SETTING, limit, 0);
            shared = new SpillFolder(
                    Path.of(System.getProperty(FOLDER_SETTING, System.getProperty("java.io.tmpdir"))), limit);
            shared.removeLeftovers();
        }
        return shared;
    }

    /** A file loses its name as soon as it is open, so one that has a name was left by a kill at that very moment. */
    void removeLeftovers() {
        File[] leftovers = folder.toFile().listFiles((parent, name) -> name.startsWith(PREFIX));
        Arrays.stream(Objects.requireNonNullElse(leftovers, new File[0])).forEach(FileUtils::deleteQuietly);
    }

    public synchronized long usedBytes() {
        return used;
    }

    /** Whether spills that can be done without should still be made. */
    public synchronized boolean isHalfEmpty() {
        return used == 0 || used < limit / 2;
    }

    /** A file that only this user can read, and that the system removes when it is closed or NiFi is killed. */
    FileChannel open() throws IOException {
        Files.createDirectories(folder);
        FileAttribute<?>[] ownerOnly =
                folder.getFileSystem().supportedFileAttributeViews().contains("posix")
                        ? new FileAttribute<?>[] {
                            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))
                        }
                        : new FileAttribute<?>[0];
        return FileChannel.open(
                folder.resolve(PREFIX + UUID.randomUUID()),
                Set.of(
                        StandardOpenOption.CREATE_NEW,
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE),
                ownerOnly);
    }

    synchronized void take(long bytes) throws IOException {
        sinceLook += bytes;
        if (sinceLook >= BYTES_BETWEEN_LOOKS || used + bytes > limit) {
            sinceLook = 0;
            limit = Sizes.parse(LIMIT_SETTING, limitText, used + folder.toFile().getUsableSpace());
        }
        if (used + bytes > limit) {
            throw new IOException("the disk is full: spills may take %s of it (%s is %s)"
                    .formatted(Sizes.inWords(limit), LIMIT_SETTING, limitText));
        }
        used += bytes;
    }

    synchronized void giveBack(long bytes) {
        used -= bytes;
    }

    RuntimeException failure(String purpose, IOException cause) {
        return cause instanceof ClosedChannelException
                ? new CancellationException("The read has ended")
                : new IcebergReadException(
                        ErrorKind.TRANSIENT,
                        "Cannot spill %s to %s: %s"
                                .formatted(
                                        purpose, folder, Failures.explain(cause).getMessage()),
                        cause);
    }

    @Override
    public String toString() {
        return folder.toString();
    }
}
