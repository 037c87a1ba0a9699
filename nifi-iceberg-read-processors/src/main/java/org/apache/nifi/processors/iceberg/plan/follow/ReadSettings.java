package org.apache.nifi.processors.iceberg.plan.follow;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.types.TypeUtil;
import org.apache.nifi.processors.iceberg.name.Columns;
import org.apache.nifi.processors.iceberg.plan.history.TimeTravel;
import org.apache.nifi.processors.iceberg.split.ReadSpec;
import org.apache.nifi.processors.iceberg.split.RowKind;
import org.apache.nifi.processors.iceberg.split.Step;
import org.apache.nifi.processors.iceberg.split.UpdateStyle;
import org.jspecify.annotations.Nullable;

/**
 * What a user asked a reader for.
 *
 * @param netChanges whether a run gives the changes up to the newest snapshot in one step, and not commit by commit
 * @param filterMeaning gives the same text for all ways to write one filter, given whether letter case is of no account
 */
public record ReadSettings(
        ReadMode mode,
        TimeTravel version,
        Columns columns,
        String filter,
        ZoneId zone,
        Start start,
        GapPolicy onGap,
        UpdateStyle updates,
        Columns keyColumns,
        boolean netChanges,
        Volatile typed,
        BiFunction<String, Boolean, String> filterMeaning) {
    private static final int FINGERPRINT_BYTES = 16;

    /** The settings, as they are typed, that have another value in each run, such as {@code ${now()}}. The others are null. */
    public record Volatile(
            @Nullable String filter,
            @Nullable String asOfTime,
            @Nullable String startTime) {
        public static final Volatile NONE = new Volatile(null, null, null);
    }

    public ReadSpec specOf(Step step, Instant now) {
        return specOf(step, now, filter);
    }

    /** @param filter as it was evaluated when the step began */
    public ReadSpec specOf(Step step, Instant now, String filter) {
        RowKind kind = mode == ReadMode.CHANGES ? RowKind.CHANGES : RowKind.INSERTED;
        return new ReadSpec(step, kind, columns.toString(), filter, zone, now, updates, keyColumns.toString());
    }

    public ReadSettings startingFrom(Start other) {
        return new ReadSettings(
                mode,
                version,
                columns,
                filter,
                zone,
                other,
                onGap,
                updates,
                keyColumns,
                netChanges,
                typed,
                filterMeaning);
    }

    /** The start is no part of the meanings, since it says nothing once there is a cursor. */
    SettingsStamp stamp(Schema schema) {
        Set<String> names = TypeUtil.indexByName(schema.asStruct()).keySet();
        boolean anyCase = names.stream()
                        .map(name -> name.toLowerCase(Locale.ROOT))
                        .distinct()
                        .count()
                == names.size();
        String version = versionText(typed);
        return SettingsStamp.of(
                fingerprint(),
                List.of(
                        mode.name(),
                        version.equals("ref " + SnapshotRef.MAIN_BRANCH) ? "" : version,
                        columns.meaning(anyCase),
                        typed.filter() != null
                                ? StringUtils.normalizeSpace(typed.filter())
                                : filter.isEmpty() ? "" : filterMeaning.apply(filter, anyCase),
                        filter.isEmpty() || zone.normalized().equals(ZoneOffset.UTC)
                                ? ""
                                : zone.normalized().getId(),
                        updates == UpdateStyle.DELETE_AND_INSERT ? "" : updates.name(),
                        keyColumns.meaning(anyCase)));
    }

    public boolean namesColumns() {
        return !columns.meaning(false).isEmpty() || !filter.isEmpty() || !keyColumns.isEmpty();
    }

    /**
     * A digest of the settings that decide which rows come out. Cursors store it, so what goes in is part of their
     * format: a new setting may add text only when it is not at its default.
     */
    public String fingerprint() {
        return fingerprint(typed);
    }

    /** Whether a cursor is for these settings. It may hold the volatile ones as they are typed, or their present values. */
    boolean accepts(String fingerprint) {
        return fingerprint.equals(fingerprint(typed)) || fingerprint.equals(fingerprint(Volatile.NONE));
    }

    private String fingerprint(Volatile asTyped) {
        List<String> parts = List.of(
                mode.name(),
                versionText(asTyped),
                columns.toString(),
                Objects.requireNonNullElse(asTyped.filter(), filter),
                filter.isEmpty() ? "" : zone.normalized().getId(),
                startText(asTyped),
                updates.name(),
                keyColumns.toString());
        return HexFormat.of().formatHex(DigestUtils.sha256(String.join("\0", parts)), 0, FINGERPRINT_BYTES);
    }

    private String versionText(Volatile asTyped) {
        return switch (version) {
            case TimeTravel.Current current -> "ref " + SnapshotRef.MAIN_BRANCH;
            case TimeTravel.Ref ref -> "ref " + ref.name();
            case TimeTravel.SnapshotId snapshot -> "snapshot " + snapshot.id();
            case TimeTravel.AsOf asOf ->
                "time "
                        + Objects.requireNonNullElse(
                                asTyped.asOfTime(), asOf.time().toEpochMilli());
        };
    }

    private String startText(Volatile asTyped) {
        return switch (start) {
            case Start.WholeTable table -> "table";
            case Start.Latest latest -> "latest";
            case Start.Earliest earliest -> "earliest";
            case Start.AfterSnapshot snapshot -> "snapshot " + snapshot.id();
            case Start.AfterTime after ->
                "time "
                        + Objects.requireNonNullElse(
                                asTyped.startTime(), after.time().toEpochMilli());
        };
    }
}
