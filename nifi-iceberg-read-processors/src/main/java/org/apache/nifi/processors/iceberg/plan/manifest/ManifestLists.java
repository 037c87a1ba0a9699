package org.apache.nifi.processors.iceberg.plan.manifest;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.GenericManifestFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.io.FileIO;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** Reads the manifests of a snapshot. */
public final class ManifestLists {
    private static final int AVRO_MARKER_BYTES = 16;

    private ManifestLists() {}

    public static List<ManifestFile> read(Snapshot snapshot, FileIO io) {
        try {
            List<ManifestFile> manifests = listed(snapshot, io).stream()
                    .map(manifest -> manifest.snapshotId() != null
                            ? manifest
                            : GenericManifestFile.copyOf(manifest)
                                    .withSnapshotId(snapshot.snapshotId())
                                    .build())
                    .toList();
            boolean fewerThanPromised = liveFiles(manifests, ManifestContent.DATA)
                            < SnapshotTotals.count(snapshot, SnapshotSummary.TOTAL_DATA_FILES_PROP)
                    || liveFiles(manifests, ManifestContent.DELETES)
                            < SnapshotTotals.count(snapshot, SnapshotSummary.TOTAL_DELETE_FILES_PROP);
            // Avro ends quietly at a cut. Totals are sometimes wrong, so they only raise the suspicion.
            if (fewerThanPromised
                    && snapshot.manifestListLocation() != null
                    && snapshot.keyId() == null
                    && !endsWithBlock(io, snapshot.manifestListLocation())) {
                throw IcebergReadException.data("the file is truncated");
            }
            return manifests;
        } catch (IOException | RuntimeException failure) {
            String location = Objects.requireNonNullElse(snapshot.manifestListLocation(), "the table's metadata");
            throw Failures.withContext(
                    "Cannot read the manifest list of snapshot " + snapshot.snapshotId() + " from " + location,
                    failure);
        }
    }

    private static List<ManifestFile> listed(Snapshot snapshot, FileIO io) {
        if (snapshot.manifestListLocation() == null) {
            return snapshot.allManifests(io);
        }
        // A snapshot keeps its list for ever, so a walk along the history would fill the heap. A copy does not.
        return SnapshotParser.fromJson(SnapshotParser.toJson(snapshot, false)).allManifests(ManifestInput.forLists(io));
    }

    /** The rows of the live files that the list says a manifest has, or -1 if it does not say. */
    static long liveRows(ManifestFile manifest) {
        return manifest.addedRowsCount() == null || manifest.existingRowsCount() == null
                ? -1
                : manifest.addedRowsCount() + manifest.existingRowsCount();
    }

    /** The live files that the list says a manifest has, or 0 if it does not say. */
    public static long liveFiles(ManifestFile manifest) {
        return (long) Objects.requireNonNullElse(manifest.addedFilesCount(), 0)
                + Objects.requireNonNullElse(manifest.existingFilesCount(), 0);
    }

    private static long liveFiles(List<ManifestFile> manifests, ManifestContent content) {
        return manifests.stream()
                .filter(manifest -> manifest.content() == content)
                .mapToLong(ManifestLists::liveFiles)
                .sum();
    }

    /** Every Avro block ends with the marker that follows the zero at the end of the header. */
    private static boolean endsWithBlock(FileIO io, String location) throws IOException {
        try (InputStream stream = io.newInputFile(location).newStream()) {
            String bytes = new String(stream.readAllBytes(), StandardCharsets.ISO_8859_1);
            int tail = bytes.length() - AVRO_MARKER_BYTES;
            int headerEnd = tail > 0 ? bytes.indexOf("\0" + bytes.substring(tail)) : -1;
            return headerEnd >= 0 && headerEnd + 1 < tail;
        }
    }
}
