package org.apache.nifi.processors.iceberg.sql.function.time;

import java.time.Instant;
import java.time.ZoneId;
import java.util.stream.Stream;
import org.apache.nifi.processors.iceberg.testing.Expressions;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class TimeExpressionTest {
    @TestFactory
    Stream<DynamicTest> literalsAndCastsKeepEveryDigit() {
        return Expressions.cases("""
                DATE '1582-10-10' => 1582-10-10
                DATE '2023-02-29' => ! line 1, column 8: '2023-02-29' is not a valid DATE literal
                TIME '23:59:59.999999' => 23:59:59.999999
                TIME '00:00:00.0000001' => ! A TIME has microseconds at most
                TIMESTAMP '0001-01-01 00:00:00.000001' => 0001-01-01T00:00:00.000001
                TIMESTAMP '1969-12-31T23:59:59.999999999' => 1969-12-31T23:59:59.999999999
                TIMESTAMP '1677-09-21 00:12:43.145224192' => 1677-09-21T00:12:43.145224192
                TIMESTAMP '9999-01-01 00:00:00.000000001' => ! is not a valid TIMESTAMP literal
                TIMESTAMP '2024-01-01 02:00:00+02:00' => 2024-01-01T00:00:00Z
                TIMESTAMP WITH TIME ZONE '2024-07-01 02:00 Europe/Berlin' => 2024-07-01T00:00:00Z
                {ts '2024-01-01 00:00:00.5'} > {d '2024-01-01'} AND {t '10:00:00'} = TIME '10:00' => true
                TIMESTAMP '9999-01-01 00:00:00' > TIMESTAMP '2024-01-01 00:00:00.000000001' => true
                TIMESTAMP '2024-01-01 00:00:00.000000001' BETWEEN '1000-01-01' AND DATE '9999-12-31' => true
                TIMESTAMP '2024-01-01 00:00:00.000000001Z' < TIMESTAMP '9999-12-31 00:00:00' => true
                TIMESTAMP '2024-01-01 00:00:00.000000001' = '2024-01-01 00:00:00.000000001' => true
                TIMESTAMP '2024-01-01 00:00:00' = '2024-01-01 00:00:00.5' => false
                DATE '2024-01-01' IN ('2024-01-01', '2024-01-02') => true
                COALESCE(CAST(NULL AS DATE), '2024-01-01') => 2024-01-01
                CASE WHEN TRUE THEN DATE '2024-01-01' ELSE TIMESTAMP '2024-01-01 10:00:00' END => 2024-01-01T00:00:00
                CAST(TIMESTAMP '1969-12-31 23:59:59.999999999' AS TIMESTAMP) => 1969-12-31T23:59:59.999999
                CAST(TIMESTAMP '1969-12-31 23:59:59.9999' AS TIMESTAMP(3)) => 1969-12-31T23:59:59.999
                DATE(TIMESTAMP '1969-12-31 23:59:59.999999') => 1969-12-31
                CAST(TIMESTAMP '1969-12-31 23:59:59.5' AS TIME) => 23:59:59.5
                CAST(DATE '9999-01-01' AS TIMESTAMP_NS) => ! Overflow in CAST
                TRY_CAST(DATE '9999-01-01' AS TIMESTAMP(9)) => NULL
                CAST(TIME '10:00' AS DATE) => ! Cannot cast TIME
                CAST(TIMESTAMP '2024-01-02 03:04:05.000000006' AS VARCHAR) => '2024-01-02 03:04:05.000000006'
                CAST(TIME '03:04' AS VARCHAR) => '03:04:00'
                """);
    }

    @TestFactory
    Stream<DynamicTest> arithmetic() {
        return Expressions.cases("""
                DATE '2024-01-31' + INTERVAL '1' MONTH => 2024-02-29
                INTERVAL '1-1' YEAR TO MONTH + DATE '2024-01-31' => 2025-02-28
                DATE '2024-03-01' - INTERVAL '366' DAY => 2023-03-01
                DATE '2024-03-01' - INTERVAL '1' HOUR => 2024-02-29T23:00:00
                DATE '2024-03-01' + INTERVAL (1 + 1) WEEK => 2024-03-15
                DATE '2024-03-01' + INTERVAL 1 QUARTER => 2024-06-01
                DATE '2024-03-01' + INTERVAL '1' DAY * 1.5 => 2024-03-02T12:00:00
                DATE '2024-03-01' + 0.5e0 * INTERVAL '1' DAY / 2 => 2024-03-01T06:00:00
                DATE '2024-03-01' + -INTERVAL '1' DAY => 2024-02-29
                DATE '2024-03-01' - 1 => 2024-02-29
                DATE '2024-03-01' + 2147483647 => ! Overflow in +
                DATE '2024-03-01' - DATE '2024-02-01' => 29
                TIMESTAMP '2024-01-01 00:00:00.000000001' + INTERVAL '1 02:03:04.000005' DAY TO SECOND => 2024-01-02T02:03:04.000005001
                TIMESTAMP '2024-01-01 00:00:00' + INTERVAL '-0.0015' SECOND => 2023-12-31T23:59:59.9985
                INTERVAL '0.0000001' SECOND => ! microseconds at most
                TIME '23:00' + INTERVAL '2' HOUR => 01:00:00
                TIMESTAMP '2024-01-02 00:00:00.000001' - TIMESTAMP '2024-01-01 00:00:00' => 86400000001
                TIMESTAMP '2024-01-02 00:00:00' - DATE '2024-01-01' > INTERVAL '23' HOUR => true
                INTERVAL '1' YEAR + INTERVAL '1' DAY => ! Cannot apply +
                TIMESTAMPADD(NANOSECOND, 1, TIMESTAMP '2024-01-01 00:00:00') => 2024-01-01T00:00:00.000000001
                DATE_ADD('quarter', -1, DATE '2024-05-31') => 2024-02-29
                DATEADD(minute, 1, DATE '2024-05-31') => 2024-05-31T00:01:00
                ARRAY[DATE_ADD(DATE '2024-01-01', 1), DATE_SUB(DATE '2024-01-01', 1), ADD_MONTHS(DATE '2024-01-31', 1)] => [2024-01-02, 2023-12-31, 2024-02-29]
                TIMESTAMPADD(YEAR, 999999999999, DATE '2024-01-01') => ! TIMESTAMPADD failed
                TIMESTAMPDIFF(DAY, TIMESTAMP '2024-01-01 12:00:00', DATE '2024-01-03') => 1
                TIMESTAMPDIFF(NANOSECOND, TIMESTAMP '2024-01-01 00:00:00.000000002', TIMESTAMP '2024-01-01 00:00:00') => -2
                TIMESTAMPDIFF(fortnight, DATE '2024-01-01', DATE '2024-01-01') => ! 'fortnight' is not a unit of time
                DATEDIFF('2024-03-01', TIMESTAMP '2024-02-28 23:00:00') => 2
                DATE_DIFF(DATE '2024-01-01', DATE '2024-01-01', DAY) => ! is not a unit of time
                LAST_DAY(MAKE_DATE(2024, 2, 3)) => 2024-02-29
                MAKE_DATE(2023, 2, 29) => ! MAKE_DATE failed
                """);
    }

    @TestFactory
    Stream<DynamicTest> parts() {
        return Expressions.cases("""
                ARRAY[YEAR(#), QUARTER(#), MONTH(#), WEEK(#), DAY(#), HOUR(#), MINUTE(#), SECOND(#)] => [1969, 4, 12, 1, 31, 23, 58, 57]
                ARRAY[WEEKOFYEAR(#), DAYOFMONTH(#), DAYOFYEAR(#), DAYOFWEEK(#)] => [1, 31, 365, 4]
                ARRAY[EXTRACT(DOW FROM #), EXTRACT(ISODOW FROM #), EXTRACT(ISOYEAR FROM #)] => [3, 3, 1970]
                ARRAY[EXTRACT(DECADE FROM #), EXTRACT(CENTURY FROM #), EXTRACT(MILLENNIUM FROM #)] => [196, 20, 2]
                ARRAY[DATE_PART('milliseconds', #), EXTRACT(MICROSECOND FROM #), EXTRACT(NANOSECOND FROM #)] => [57123, 57123456, 57123456789]
                EXTRACT(EPOCH FROM #) => -62.876543211
                EXTRACT(EPOCH FROM DATE '1970-01-02') => 86400.000000
                EXTRACT(EPOCH FROM INTERVAL '90' MINUTE) + EXTRACT(HOUR FROM INTERVAL '25' HOUR) => 5401.000000
                EXTRACT(YEAR FROM INTERVAL '14' MONTH) + EXTRACT(MONTH FROM INTERVAL '14' MONTH) + EXTRACT(DAY FROM INTERVAL '25' HOUR) => 4
                YEAR('2024-05-06') + HOUR(TIME '03:00') => 2027
                YEAR(TIME '03:00') => ! Cannot apply EXTRACT
                DATE_TRUNC('millisecond', #) => 1969-12-31T23:58:57.123
                DATE_TRUNC('week', #) => 1969-12-29T00:00:00
                DATE_TRUNC(#, QUARTER) => 1969-10-01T00:00:00
                ARRAY[FLOOR(# TO HOUR), FLOOR(# TO YEAR), TIMESTAMP_TRUNC(#, CENTURY)] => [1969-12-31T23:00:00, 1969-01-01T00:00:00, 1901-01-01T00:00:00]
                DATE_TRUNC('month', DATE '2024-02-29') => 2024-02-01
                DATE_TRUNC('hour', DATE '2024-02-29') => 2024-02-29
                DATE_TRUNC('dow', #) => ! Cannot apply DATE_TRUNC
                CEIL(# TO MINUTE) => 1969-12-31T23:59:00
                DATE_CEIL('month', DATE '2024-02-01') => 2024-02-01
                """.replace("#", "TIMESTAMP '1969-12-31 23:58:57.123456789'"));
    }

    @TestFactory
    Stream<DynamicTest> patterns() {
        return Expressions.cases("""
                DATE_FORMAT(#, 'EEE d MMM yyyy HH:mm:ss.SSSSSSSSS') => 'Tue 31 Dec 2024 13:04:05.123456789'
                FORMAT_DATETIME(#, 'YYYY') => ! a Java pattern has yyyy for the year
                DATE_FORMAT(#, 'bb') => ! The date pattern 'bb' is not valid
                STRFTIME(#, '%Y-%m-%dT%I%p %f %%') => '2024-12-31T01PM 123456 %'
                STRFTIME(#, '%Q') => ! unknown token
                TO_CHAR(#, 'YYYY-MM-DD"T"HH24:MI:SS.MS') => '2024-12-31T13:04:05.123'
                TO_CHAR(#, 'yyyy/MM') || DAYNAME(#) || MONTHNAME(#) => '2024/12TuesdayDecember'
                ARRAY[TO_DATE('31.12.2024', 'DD.MM.YYYY'), TO_DATE('2024-03', 'yyyy-MM'), TO_DATE('2024-01-02')] => [2024-12-31, 2024-03-01, 2024-01-02]
                TO_DATE('30.02.2024', 'dd.MM.yyyy') => ! Cannot read '30.02.2024'
                TO_TIMESTAMP('2024-01-02 03:04 +02:00', 'yyyy-MM-dd HH:mm XXX') => 2024-01-02T01:04:00
                TO_TIMESTAMP('2024-01-02 03:04', 'YYYY-MM-DD HH:MI') => ! the pattern needs an hour of 24
                STRPTIME('02/jan/2024 03', '%d/%b/%Y %H') => 2024-01-02T03:00:00
                """.replace("#", "TIMESTAMP '2024-12-31 13:04:05.123456789'"));
    }

    /** Berlin's clocks went from 02:00 to 03:00 on 31 March 2024, and from 03:00 to 02:00 on 27 October. */
    @TestFactory
    Stream<DynamicTest> instantsAreSeenInTheSqlZone() {
        return Expressions.cases(
                Expressions.queries().at(ZoneId.of("Europe/Berlin"), Instant.parse("2024-03-30T23:30:00.123456789Z")),
                """
                CURRENT_DATE => 2024-03-31
                CURRENT_DATE() - INTERVAL '1' DAY => 2024-03-30
                CURRENT_TIMESTAMP => 2024-03-30T23:30:00.123456Z
                LOCALTIMESTAMP => 2024-03-31T00:30:00.123456
                ARRAY[LOCALTIME, CURRENT_TIME] => [00:30:00.123456, 00:30:00.123456]
                NOW() = TIMESTAMP '2024-03-31 00:30:00.123456' AND NOW() = '2024-03-31 00:30:00.123456' => true
                NOW() + INTERVAL '1' DAY => 2024-03-31T22:30:00.123456Z
                NOW() + INTERVAL '24' HOUR => 2024-03-31T23:30:00.123456Z
                DATE_TRUNC('day', NOW()) => 2024-03-30T23:00:00Z
                DATE_TRUNC('hour', TIMESTAMP '2024-10-27 01:30:00Z') => 2024-10-27T01:00:00Z
                CAST(TIMESTAMP '2024-10-27 01:30:00.5Z' AS TIMESTAMPTZ_NS) => 2024-10-27T01:30:00.5Z
                CAST(TIMESTAMP '2024-10-27 02:30:00' AS TIMESTAMPTZ) => 2024-10-27T00:30:00Z
                CAST(TIMESTAMP '2024-03-31 02:30:00' AS TIMESTAMP WITH LOCAL TIME ZONE) => 2024-03-31T01:30:00Z
                CAST(NOW() AS DATE) => 2024-03-31
                CAST(NOW() AS VARCHAR) => '2024-03-31 00:30:00.123456+01:00'
                CAST('2024-01-01T00:00:00Z' AS TIMESTAMP) => 2024-01-01T01:00:00
                HOUR(NOW()) + DAY(NOW()) => 31
                DATE_FORMAT(NOW(), 'HH XXX') => '00 +01:00'
                TIMESTAMPDIFF(HOUR, NOW(), NOW() + INTERVAL '1' DAY) => 23
                TIMEZONE('Asia/Tokyo', NOW()) => 2024-03-31T08:30:00.123456
                TIMEZONE('Asia/Tokyo', TIMESTAMP '2024-01-01 09:00:00') => 2024-01-01T00:00:00Z
                TIMEZONE('Mars', NOW()) => ! Cannot read 'Mars' as a time zone
                ARRAY[UNIX_TIMESTAMP(DATE '1970-01-01'), UNIX_SECONDS(#), UNIX_MILLIS(#), UNIX_MICROS(#)] => [-3600, -1, -1, -1]
                ARRAY[FROM_UNIXTIME(1.5), TIMESTAMP_SECONDS(1)] => [1970-01-01T00:00:01.5Z, 1970-01-01T00:00:01Z]
                ARRAY[TIMESTAMP_MILLIS(1), TIMESTAMP_MICROS(1)] => [1970-01-01T00:00:00.001Z, 1970-01-01T00:00:00.000001Z]
                """.replace("#", "TIMESTAMP '1969-12-31 23:59:59.999999999Z'"));
    }
}
