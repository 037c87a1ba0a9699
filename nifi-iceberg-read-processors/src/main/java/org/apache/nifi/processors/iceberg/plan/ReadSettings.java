package org.apache.nifi.processors.iceberg.plan;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HexFormat;
import java.util.List;
import org.apache.iceberg.SnapshotRef;
import org.apache.nifi.processors.iceberg.split.ReadSpec;
import org.apache.nifi.processors.iceberg.split.RowKind;
import org.apache.nifi.processors.iceberg.split.Step;
import org.apache.nifi.processors.iceberg.split.UpdateStyle;

/** What a user asked a reader for. */
public record ReadSettings(
        ReadMode mode,
        TimeTravel version,
        Columns columns,
        String filter,
        ZoneId zone,
        Start start,
        GapPolicy onGap,
        UpdateStyle updates,
        Columns keyColumns) {
    private static final int FINGERPRINT_BYTES = 16;

    public ReadSpec specOf(Step step, Instant now) {
        RowKind kind = mode == ReadMode.CHANGES ? RowKind.CHANGES : RowKind.INSERTED;
        return new ReadSpec(step, kind, columns.toString(), filter, zone, now, updates, keyColumns.toString());
    }

    boolean namesColumns() {
        return !columns.isEmpty() || !filter.isEmpty() || !keyColumns.isEmpty();
    }

    /**
     * A digest of the settings that decide which rows come out. Cursors store it, so what goes in is part of their
     * format: a new setting may add text only when it is not at its default.
     */
    public String fingerprint() {
        List<String> parts = List.of(
                mode.name(),
                versionText(),
                columns.toString(),
                filter,
                filter.isEmpty() ? "" : zone.normalized().getId(),
                startText(),
                updates.name(),
                keyColumns.toString());
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256")
                    .digest(String.join("\0", parts).getBytes(StandardCharsets.UTF_8));
            return HexFormat.of().formatHex(digest, 0, FINGERPRINT_BYTES);
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    private String versionText() {
        return switch (version) {
            case TimeTravel.Current current -> "ref " + SnapshotRef.MAIN_BRANCH;
            case TimeTravel.Ref ref -> "ref " + ref.name();
            case TimeTravel.SnapshotId snapshot -> "snapshot " + snapshot.id();
            case TimeTravel.AsOf asOf -> "time " + asOf.time().toEpochMilli();
        };
    }

    private String startText() {
        return switch (start) {
            case Start.WholeTable table -> "table";
            case Start.Latest latest -> "latest";
            case Start.Earliest earliest -> "earliest";
            case Start.AfterSnapshot snapshot -> "snapshot " + snapshot.id();
            case Start.AfterTime after -> "time " + after.time().toEpochMilli();
        };
    }
}
