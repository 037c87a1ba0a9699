package org.apache.nifi.processors.iceberg.flow.state;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.TextNode;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.util.JsonUtil;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.jspecify.annotations.Nullable;

/** The cursors of many tables in one processor's state, each under its table's full name. docs/mirror.md has the format. */
public final class CursorBook {
    private static final String VERSION_KEY = "tables.version";
    private static final String VERSION = "1";
    private static final String STARTED_KEY = "tables.started";
    private static final String PREFIX = "table.";

    /** The cursor that a processor had for one table, whose name it does not hold. */
    private static final String NAMELESS = "";

    /** ZooKeeper holds 1 MB. The rest is for the cursors to grow while their tables are being read. */
    private static final int MOST_BYTES = 900_000;

    /** What NiFi's ZooKeeper provider writes for an entry, beside its text. */
    private static final int BYTES_PER_ENTRY = 6;

    /** Entries are stored by position, so keys may only be added at the end. */
    private static final List<String> KEYS = List.of(
            "table.uuid",
            "settings.fingerprint",
            "settings.meanings",
            "snapshot.id",
            "snapshot.timestamp",
            "snapshot.sequence.number",
            "snapshot.totals",
            "snapshot.manifest.list",
            "order.group",
            "order.index",
            "schema.id",
            "lag.commits",
            "lag.seconds",
            "reload",
            "gap.handling",
            "gap.reason",
            "step.from.snapshot.id",
            "step.to.snapshot.id",
            "step.schema.id",
            "step.from.snapshot",
            "step.to.snapshot",
            "progress.fragment.identifier",
            "progress.started",
            "progress.filter",
            "progress.split.size",
            "progress.fragments",
            "progress.rows",
            "progress.split.index",
            "progress.split.key",
            "progress.split.rows");

    private final ClusterState state;

    public CursorBook(ProcessContext context) {
        state = new ClusterState(context);
        String version = state.values().getOrDefault(VERSION_KEY, VERSION);
        if (!version.equals(VERSION)) {
            throw StoredCursor.ofAnotherVersion(version);
        }
    }

    static boolean isOne(Map<String, String> state) {
        return state.containsKey(VERSION_KEY);
    }

    private Map<String, String> entries() {
        if (isOne(state.values())) {
            return state.values();
        }
        StoredCursor single = StoredCursor.fromState(state.values());
        return single == null
                ? Map.of(VERSION_KEY, VERSION)
                : Map.of(VERSION_KEY, VERSION, PREFIX + NAMELESS, encode(single));
    }

    public List<String> names() {
        return entries().keySet().stream()
                .filter(key -> key.startsWith(PREFIX))
                .map(key -> key.substring(PREFIX.length()))
                .sorted()
                .toList();
    }

    /** Changes whenever the table's cursor does. Null if it has none. */
    public @Nullable String text(String name) {
        return entries().get(PREFIX + name);
    }

    public boolean isFor(String name, String tableUuid) {
        String text = text(name);
        return text != null && text.startsWith("[" + new TextNode(tableUuid) + ",", text.indexOf('['));
    }

    /** Whether every table that was there at the start has been seen, so that any other is new. */
    public boolean hasStarted() {
        return entries().containsKey(STARTED_KEY);
    }

    public void markStarted(Run run) {
        state.write(run, changed(all -> all.put(STARTED_KEY, "true")));
    }

    /** Follows a rename. Either name may have no cursor. */
    public void exchange(Run run, String one, String other) {
        String first = text(one);
        String second = text(other);
        state.write(run, changed(all -> {
            all.compute(PREFIX + one, (key, old) -> second);
            all.compute(PREFIX + other, (key, old) -> first);
        }));
    }

    /** Refuses a new table if the state is full. */
    public CursorStore storeOf(String name) {
        if (text(name) == null && bytes() > MOST_BYTES) {
            throw IcebergReadException.configuration(
                    "The processor's state is full with the cursors of %,d tables, as a cluster's state holds 1 MB. Divide the tables between two processors"
                            .formatted(names().size()));
        }
        return new CursorStore(
                state,
                () -> decode(text(name)),
                cursor -> changed(
                        all -> all.compute(PREFIX + name, (key, old) -> cursor == null ? null : encode(cursor))));
    }

    private Map<String, String> changed(Consumer<Map<String, String>> change) {
        Map<String, String> all = new HashMap<>(entries());
        change.accept(all);
        return all;
    }

    private long bytes() {
        return entries().entrySet().stream()
                .mapToLong(entry ->
                        (entry.getKey() + entry.getValue()).getBytes(StandardCharsets.UTF_8).length + BYTES_PER_ENTRY)
                .sum();
    }

    /** It begins with the lag, for those who look at the state. */
    private static String encode(StoredCursor cursor) {
        Map<String, String> values = cursor.toState();
        ArrayNode list = JsonNodeFactory.instance.arrayNode();
        KEYS.forEach(key -> list.add(values.get(key)));
        while (list.get(list.size() - 1).isNull()) {
            list.remove(list.size() - 1);
        }
        return cursor.notes().lag() + " " + list;
    }

    private static @Nullable StoredCursor decode(@Nullable String text) {
        if (text == null) {
            return null;
        }
        JsonNode list;
        try {
            list = JsonUtil.mapper().readTree(text.substring(Math.max(0, text.indexOf('['))));
        } catch (JsonProcessingException malformed) {
            throw StoredCursor.damaged("it is not a list");
        }
        Map<String, String> values = new HashMap<>(Map.of("version", StoredCursor.VERSION));
        for (int index = 0; index < KEYS.size(); index++) {
            if (list.hasNonNull(index)) {
                values.put(KEYS.get(index), list.get(index).asText());
            }
        }
        return StoredCursor.fromState(values);
    }
}
