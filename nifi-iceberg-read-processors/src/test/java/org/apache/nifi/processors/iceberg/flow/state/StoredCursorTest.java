package org.apache.nifi.processors.iceberg.flow.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.name.Columns;
import org.apache.nifi.processors.iceberg.plan.follow.Cursor;
import org.apache.nifi.processors.iceberg.plan.follow.Gap;
import org.apache.nifi.processors.iceberg.plan.follow.GapPolicy;
import org.apache.nifi.processors.iceberg.plan.follow.ReadMode;
import org.apache.nifi.processors.iceberg.plan.follow.ReadSettings;
import org.apache.nifi.processors.iceberg.plan.follow.SettingsStamp;
import org.apache.nifi.processors.iceberg.plan.follow.Start;
import org.apache.nifi.processors.iceberg.plan.history.Position;
import org.apache.nifi.processors.iceberg.plan.history.TimeTravel;
import org.apache.nifi.processors.iceberg.split.Step;
import org.apache.nifi.processors.iceberg.split.UpdateStyle;
import org.apache.nifi.processors.iceberg.sql.SqlCondition;
import org.apache.nifi.processors.iceberg.testing.Services;
import org.junit.jupiter.api.Test;

class StoredCursorTest {
    /** Version 1 as users' state holds it. This text never changes: a new format gets a fixture of its own. */
    private static final Map<String, String> VERSION_1 =
            """
            version=1
            table.uuid=6f1c0a52-7d0e-4b8e-9a43-0c1d5f2b7e11
            settings.fingerprint=0123456789abcdef0123456789abcdef
            snapshot.id=-42
            snapshot.timestamp=1772359200000
            order.group=group
            order.index=7
            gap.handling=RELOAD
            gap.reason=expired
            step.from.snapshot.id=none
            step.to.snapshot.id=9223372036854775807
            step.schema.id=2
            progress.fragment.identifier=read
            progress.started=2026-03-01T10:00:00.123456Z
            progress.split.size=8388608
            progress.fragments=3
            progress.rows=3000
            progress.split.index=4
            progress.split.key=key
            progress.split.rows=500
            """.lines().collect(Collectors.toMap(line -> line.split("=")[0], line -> line.split("=")[1]));

    @Test
    void opensAndWritesVersion1() {
        StoredCursor expected = new StoredCursor(
                new Cursor(
                        "6f1c0a52-7d0e-4b8e-9a43-0c1d5f2b7e11",
                        new SettingsStamp("0123456789abcdef0123456789abcdef", ""),
                        new Position(-42L, 1772359200000L, 0, "", ""),
                        new Step(null, Long.MAX_VALUE, 2),
                        new Gap(GapPolicy.RELOAD, "expired")),
                new Progress(
                        "read", Instant.parse("2026-03-01T10:00:00.123456Z"), null, 8388608, 3, 3000, 4, "key", 500),
                new StoredCursor.Order("group", 7),
                Notes.NONE);

        assertThat(StoredCursor.fromState(VERSION_1)).isEqualTo(expected);
        assertThat(expected.toState()).isEqualTo(Services.with(VERSION_1, "lag.commits", "0", "lag.seconds", "0"));
    }

    /** The expected value is the start of the SHA-256 of the settings' text, as docs/following.md gives it. */
    @Test
    void theFingerprintOfVersion1StaysTheSame() {
        ReadSettings settings = new ReadSettings(
                ReadMode.CHANGES,
                new TimeTravel.Current(),
                Columns.parse(" id , `a b`,"),
                "id > 1",
                ZoneId.of("UTC"),
                new Start.AfterSnapshot(5),
                GapPolicy.SKIP,
                UpdateStyle.UPDATE,
                Columns.parse("id"),
                false,
                ReadSettings.Volatile.NONE,
                SqlCondition::meaningOf);

        assertThat(settings.fingerprint()).isEqualTo("52ff5e4ad71a51a66b43f6b742454770");
    }

    @Test
    void refusesALaterVersion() {
        assertThatThrownBy(() -> StoredCursor.fromState(Map.of("version", "2")))
                .hasMessageContaining("format version 2");
    }

    @Test
    void refusesStateThatLacksAnyKey() {
        for (String key : VERSION_1.keySet()) {
            Map<String, String> state = new HashMap<>(VERSION_1);
            state.remove(key);
            assertThatThrownBy(() -> StoredCursor.fromState(state)).hasMessageContaining(key + " is missing");
        }
    }

    @Test
    void aDamagedValueIsRefusedOrKeptAsItIs() {
        List<String> keys = VERSION_1.keySet().stream().sorted().toList();
        List<String> values = List.of(
                "",
                "-1",
                "0",
                "none",
                "null",
                "1e3",
                "99999999999999999999",
                "SKIP",
                "2026-13-01T00:00:00Z",
                "\0",
                "1.5");
        for (String key : keys) {
            for (String value : values) {
                Map<String, String> state = new HashMap<>(VERSION_1);
                state.put(key, value);
                try {
                    assertThat(StoredCursor.fromState(state).toState()).containsAllEntriesOf(state);
                } catch (IcebergReadException refusal) {
                    assertThat(refusal).hasMessageContaining(key);
                }
            }
        }
    }
}
