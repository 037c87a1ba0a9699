package org.apache.nifi.processors.iceberg.name;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeParseException;
import java.util.Random;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimesTest {
    private static final ZoneId NEW_YORK = ZoneId.of("America/New_York");

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            2026-03-01                                  | 2026-03-01T05:00:00Z
            2026/3/1 9:05                               | 2026-03-01T14:05:00Z
            2026-03-01 10:00                            | 2026-03-01T15:00:00Z
            2026-03-01t10:00:01,5z                      | 2026-03-01T10:00:01.500Z
            2026-03-01T10:00:00.123456789+01:00         | 2026-03-01T09:00:00.123456789Z
            2026-03-01 10:00:00 -0330                   | 2026-03-01T13:30:00Z
            2026-03-01 10:00:00+00                      | 2026-03-01T10:00:00Z
            2026-03-01 10:00:00.000 utc                 | 2026-03-01T10:00:00Z
            2026-03-01 10:00 Europe/Berlin              | 2026-03-01T09:00:00Z
            2026-03-01T10:00+01:00[Europe/Berlin]       | 2026-03-01T09:00:00Z
            TIMESTAMP '2026-03-01 10:00:00'             | 2026-03-01T15:00:00Z
            ~ 1772359200000 ~                           | 2026-03-01T10:00:00Z
            0                                           | 1970-01-01T00:00:00Z
            """)
    void readsTheUsualSpellings(String typed, Instant expected) {
        assertThat(Times.parse(typed, NEW_YORK)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            01/03/2026          | day and month is ambiguous
            20260301            | 8 digits is ambiguous
            1772359200          | 10 digits is ambiguous
            2026-02-30          | FEBRUARY 30
            2026-03-08 02:30    | skip that time
            2026-11-01 01:30    | repeat that time
            2026-03-01 10:00 PM | PM
            yesterday           | its form is not known
            """)
    void saysWhyItRefuses(String typed, String reason) {
        assertThatThrownBy(() -> Times.parse(typed, NEW_YORK))
                .isInstanceOf(IcebergReadException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void aDamagedTimeIsRefusedOrReadAsTheJdkReadsIt() {
        String alphabet = "0123456789-+:.TZ /[]x٣";
        Random random = new Random(1);
        int compared = 0;
        for (int round = 0; round < 50_000; round++) {
            StringBuilder typed = new StringBuilder("2026-03-01T10:00:00.123+01:00");
            random.ints(1 + random.nextInt(3), 0, typed.length())
                    .forEach(at -> typed.setCharAt(at, alphabet.charAt(random.nextInt(alphabet.length()))));
            try {
                Instant read = Times.parse(typed.toString(), NEW_YORK);
                assertThat(read).isEqualTo(OffsetDateTime.parse(typed).toInstant());
                compared++;
            } catch (IcebergReadException | DateTimeParseException refused) {
                // One of the two does not know this form.
            }
        }
        assertThat(compared).isGreaterThan(1000);
    }
}
