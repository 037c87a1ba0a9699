package org.apache.nifi.processors.iceberg.sql.compile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.JDBCType;
import java.time.ZoneId;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.context.QueryParameter;
import org.apache.nifi.processors.iceberg.testing.Expressions;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParameterTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            1 < ?                                      | DECIMAL   | 1.4                  |      | true
            1 = ?                                      |           | 1.4                  |      | false
            1 < ?                                      | BIGINT    | 9223372036854775807  |      | true
            1 IN (?, 2)                                | VARCHAR   | 1                    |      | true
            1.01 = ?                                   | DOUBLE    | 1.005                |      | false
            1.5 BETWEEN ? AND 2                        | NUMERIC   | 1.51                 |      | false
            CAST(0.1 AS REAL) = ?                      | DOUBLE    | 0.1                  |      | true
            1 = ?                                      | INTEGER   |                      |      | NULL
            10.00 * ?                                  | DECIMAL   | 0.075                |      | 0.750000000000
            CAST(? AS DECIMAL(5, 1))                   |           | 1.25                 |      | 1.3
            CAST(? AS VARCHAR) IS NULL                 |           |                      |      | true
            COALESCE(?, 'a')                           |           | longer               |      | 'longer'
            CASE WHEN TRUE THEN ? ELSE 1.50 END        |           | 2                    |      | 2.00
            'a' = ?                                    | CHAR      | ab                   |      | false
            '7' = ?                                    | INTEGER   | 7                    |      | true
            'it''s' LIKE ?                             |           | it'%                 |      | true
            SUBSTR('abc', ?)                           |           | 2                    |      | 'bc'
            TRUE = ?                                   | BIT       | 1                    |      | true
            X'FF00' = ?                                | VARBINARY | ff00                 | hex  | true
            X'FF' = ?                                  | BINARY    | /w==                 | base64 | true
            X'61' = ?                                  |           | a                    |      | true
            UUID '00000000-0000-0000-0000-00000000000a' = ? | OTHER | 00000000-0000-0000-0000-00000000000A | | true
            DATE '2024-01-02' = ?                      | DATE      | 02.01.2024           | dd.MM.yyyy | true
            DATE '1970-01-02' = ?                      | DATE      | 54000000             |      | true
            DATE '2024-01-02' < ?                      | TIMESTAMP | 2024-01-02 00:00:00.001 |   | true
            DATE '2024-01-02' < ?                      |           | 2024-01-02 00:00:01  |      | true
            DATE '2024-01-02' + ?                      |           | 1                    |      | 2024-01-03
            TIME '10:00:00.000001' = ?                 | TIME      | 10:00:00.000001      |      | true
            TIMESTAMP '2024-01-02 00:00:00' = ?        | DATE      | 2024-01-02           |      | true
            TIMESTAMP '2024-01-02 00:00:00' < ?        | TIMESTAMP | 2024-01-02 00:00:00.000000001 | | true
            CAST(? AS TIMESTAMP)                       | TIMESTAMP | 1                    |      | 1970-01-01T09:00:00.001
            CAST(? AS TIMESTAMPTZ)                     | TIMESTAMP | 1                    |      | 1970-01-01T00:00:00.001Z
            CAST(? AS TIMESTAMPTZ)                     | TIMESTAMP | 1970-01-01 09:00:00  |      | 1970-01-01T00:00:00Z
            CAST(? AS TIMESTAMPTZ)                     | TIMESTAMP | 2024-01-02T03:04:05.000006Z | ISO_INSTANT | 2024-01-02T03:04:05.000006Z
            CAST(? AS TIMESTAMPTZ)                     |           | 2024-01-02T03:00+01:00 | ISO_OFFSET_DATE_TIME | 2024-01-02T02:00:00Z
            YEAR(?)                                    |           | 2024-01-02           |      | 2024
            NOW() - INTERVAL '1' DAY * ?               |           | 2                    |      | 2026-03-13T10:20:30.123456Z
            """)
    void bindsExactlyInTheSqlZone(String expression, JDBCType type, String text, String format, String expected) {
        assertThat(Expressions.value(with(type, text, format), expression)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            1 + ?                   | DECIMAL   | 1.5                |      | Parameter 1 does not fit BIGINT
            COALESCE(?, 1.5)        |           | 1.25               |      | Parameter 1 does not fit DECIMAL(2, 1)
            1 = ?                   | INTEGER   | 1 OR 1 = 1         |      | Parameter 1 is not valid: Cannot read '1 OR 1 = 1'
            1 = ?                   |           | 1e999              |      | more than 38 digits
            1 = ?                   | DATE      | 2024-01-02         |      | Parameter 1 is not valid
            TRUE = ?                | BOOLEAN   | perhaps            |      | Cannot read 'perhaps' as BOOLEAN
            X'00' = ?               | BINARY    | é                  |      | Cannot read 'é' as ASCII
            X'00' = ?               | BINARY    | 00                 | octal | ascii, hex or base64
            TIME '10:00' = ?        | TIME      | 10:00:00.0000001   |      | microseconds at most
            CURRENT_DATE = ?        | DATE      | 2024-02-30         |      | Cannot read '2024-02-30' as DATE
            """)
    void refusesWhatItCannotBind(String expression, JDBCType type, String text, String format, String message) {
        assertThatThrownBy(() -> Expressions.value(with(type, text, format), expression))
                .isInstanceOfSatisfying(
                        IcebergReadException.class,
                        failure -> assertThat(failure.kind()).isEqualTo(ErrorKind.CONFIGURATION))
                .hasMessageContaining(message);
    }

    private static Queries with(JDBCType type, String text, String format) {
        return Expressions.queries()
                .at(ZoneId.of("Asia/Tokyo"), Queries.NOW)
                .with(new QueryParameter(type == null ? null : type.getVendorTypeNumber(), text, format));
    }
}
