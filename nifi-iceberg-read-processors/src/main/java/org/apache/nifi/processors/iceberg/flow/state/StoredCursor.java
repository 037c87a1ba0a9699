package org.apache.nifi.processors.iceberg.flow.state;

import java.time.DateTimeException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.flow.run.Attributes;
import org.apache.nifi.processors.iceberg.plan.follow.Cursor;
import org.apache.nifi.processors.iceberg.plan.follow.Gap;
import org.apache.nifi.processors.iceberg.plan.follow.GapPolicy;
import org.apache.nifi.processors.iceberg.plan.follow.Lag;
import org.apache.nifi.processors.iceberg.plan.follow.SettingsStamp;
import org.apache.nifi.processors.iceberg.plan.history.Position;
import org.apache.nifi.processors.iceberg.split.KeptSnapshot;
import org.apache.nifi.processors.iceberg.split.Step;
import org.jspecify.annotations.Nullable;

/**
 * All that a reader keeps in NiFi's state. docs/following.md lists the keys.
 *
 * @param progress null until a part of the cursor's step is delivered
 * @param order the number that the next split gets, among all the splits of its group
 */
public record StoredCursor(Cursor cursor, @Nullable Progress progress, Order order, Notes notes) {
    static final String VERSION = "1";

    public record Order(String group, long index) {
        public static Order first() {
            return new Order(UUID.randomUUID().toString(), 0);
        }

        public Order plus(long splits) {
            return new Order(group, index + splits);
        }
    }

    Map<String, String> toState() {
        Map<String, @Nullable Object> state = new HashMap<>();
        state.put("version", VERSION);
        state.put("table.uuid", cursor.tableUuid());
        state.put("settings.fingerprint", cursor.settings().fingerprint());
        state.put(
                "settings.meanings",
                StringUtils.defaultIfEmpty(cursor.settings().meanings(), null));
        state.put(
                "snapshot.manifest.list",
                StringUtils.defaultIfEmpty(cursor.position().manifestList(), null));
        state.put("schema.id", notes.schemaId());
        state.put("reload", notes.reload() == null ? null : ":" + notes.reload());
        state.put("lag.commits", notes.lag().commits());
        state.put("lag.seconds", notes.lag().seconds());
        state.put("snapshot.id", idText(cursor.position().snapshotId()));
        state.put("snapshot.timestamp", cursor.position().timestampMillis());
        if (cursor.position().sequenceNumber() > 0) {
            state.put("snapshot.sequence.number", cursor.position().sequenceNumber());
        }
        if (!cursor.position().totals().isEmpty()) {
            state.put("snapshot.totals", cursor.position().totals());
        }
        state.put("order.group", order.group());
        state.put("order.index", order.index());
        Gap gap = cursor.gap();
        if (gap != null) {
            state.put("gap.handling", gap.handling().name());
            state.put("gap.reason", Attributes.shortened(gap.reason()));
        }
        Step step = cursor.step();
        if (step != null) {
            state.put("step.from.snapshot.id", idText(step.fromSnapshotId()));
            state.put("step.to.snapshot.id", idText(step.toSnapshotId()));
            state.put("step.schema.id", step.schemaId());
            state.put(
                    "step.from.snapshot",
                    step.keptFrom() == null ? null : step.keptFrom().json());
            state.put(
                    "step.to.snapshot",
                    step.keptTo() == null ? null : step.keptTo().json());
        }
        if (progress != null) {
            state.put("progress.fragment.identifier", progress.fragmentId());
            state.put("progress.started", progress.startedAt());
            if (progress.filter() != null) {
                state.put("progress.filter", progress.filter());
            }
            state.put("progress.split.size", progress.splitBytes());
            state.put("progress.fragments", progress.fragments());
            state.put("progress.rows", progress.rows());
            state.put("progress.split.index", progress.splitIndex());
            state.put("progress.split.key", progress.splitKey());
            state.put("progress.split.rows", progress.splitRows());
        }
        return state.entrySet().stream()
                .filter(entry -> entry.getValue() != null)
                .collect(Collectors.toMap(Map.Entry::getKey, entry -> String.valueOf(entry.getValue())));
    }

    private static String idText(@Nullable Long snapshotId) {
        return Objects.toString(snapshotId, "none");
    }

    /** Null for empty state. */
    static @Nullable StoredCursor fromState(Map<String, String> state) {
        if (state.isEmpty()) {
            return null;
        }
        Keys keys = new Keys(state);
        if (!keys.text("version").equals(VERSION)) {
            throw ofAnotherVersion(keys.text("version"));
        }
        Progress progress = !keys.hasAny("progress.")
                ? null
                : new Progress(
                        keys.text("progress.fragment.identifier"),
                        keys.parse("progress.started", Instant::parse),
                        state.get("progress.filter"),
                        keys.atLeast(1, "progress.split.size"),
                        keys.atLeast(0, "progress.fragments"),
                        keys.atLeast(0, "progress.rows"),
                        keys.atLeast(0, "progress.split.index"),
                        keys.text("progress.split.key"),
                        keys.atLeast(0, "progress.split.rows"));
        Step step = progress == null && !keys.hasAny("step.")
                ? null
                : new Step(
                        keys.id("step.from.snapshot.id"),
                        keys.id("step.to.snapshot.id"),
                        keys.parse("step.schema.id", Integer::valueOf),
                        keys.kept("step.from.snapshot"),
                        keys.kept("step.to.snapshot"));
        Gap gap = !keys.hasAny("gap.")
                ? null
                : new Gap(keys.parse("gap.handling", GapPolicy::valueOf), keys.text("gap.reason"));
        Position position = new Position(
                keys.id("snapshot.id"),
                keys.parse("snapshot.timestamp", Long::valueOf),
                keys.hasAny("snapshot.sequence.number") ? keys.atLeast(0, "snapshot.sequence.number") : 0,
                state.getOrDefault("snapshot.totals", ""),
                state.getOrDefault("snapshot.manifest.list", ""));
        SettingsStamp settings =
                new SettingsStamp(keys.text("settings.fingerprint"), state.getOrDefault("settings.meanings", ""));
        Notes notes = new Notes(
                keys.hasAny("schema.id") ? keys.parse("schema.id", Integer::valueOf) : null,
                keys.hasAny("reload") ? StringUtils.substringAfter(keys.text("reload"), ':') : null,
                keys.hasAny("lag.")
                        ? new Lag(keys.atLeast(0, "lag.commits"), keys.atLeast(0, "lag.seconds"))
                        : Lag.NONE);
        return new StoredCursor(
                new Cursor(keys.text("table.uuid"), settings, position, step, gap),
                progress,
                new Order(keys.text("order.group"), keys.atLeast(0, "order.index")),
                notes);
    }

    static IcebergReadException ofAnotherVersion(String version) {
        return IcebergReadException.unsupported(
                "The stored cursor has format version %s, and this bundle reads version %s. Go back to the bundle that wrote it, or clear the processor's state"
                        .formatted(version, VERSION));
    }

    static IcebergReadException damaged(String detail) {
        return IcebergReadException.data(
                "The stored cursor is damaged: %s. Clear the processor's state to start again".formatted(detail));
    }

    private record Keys(Map<String, String> state) {
        boolean hasAny(String prefix) {
            return state.keySet().stream().anyMatch(key -> key.startsWith(prefix));
        }

        String text(String key) {
            String value = state.get(key);
            if (value == null) {
                throw damaged(key + " is missing");
            }
            return value;
        }

        <T> T parse(String key, Function<String, T> parser) {
            try {
                return parser.apply(text(key));
            } catch (IllegalArgumentException | DateTimeException malformed) {
                throw damaged("%s is '%s'".formatted(key, text(key)));
            }
        }

        @Nullable
        Long id(String key) {
            return text(key).equals(idText(null)) ? null : parse(key, Long::valueOf);
        }

        long atLeast(long least, String key) {
            long value = parse(key, Long::valueOf);
            if (value < least) {
                throw damaged("%s is %d".formatted(key, value));
            }
            return value;
        }

        @Nullable
        KeptSnapshot kept(String key) {
            return state.containsKey(key) ? new KeptSnapshot(text(key)) : null;
        }
    }
}
