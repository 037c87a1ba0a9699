package org.apache.nifi.processors.iceberg.sql;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** The columns of the differential test, each with values at the edges of its type and with other literals to meet. */
enum RandomColumn {
    B(Types.BooleanType.get(), "BOOLEAN", "TRUE|FALSE", ""),
    I(
            Types.IntegerType.get(),
            "INTEGER",
            "0|1|2|-1|7|10|19|20|-10|2147483647|-2147483648",
            "1.5|-0.5|3000000000|-3000000000|2e0|19.0|3"),
    L(
            Types.LongType.get(),
            "BIGINT",
            "0|1|2|-1|10|4294967296|9007199254740993|9223372036854775807|-9223372036854775807",
            "9007199254740992|9007199254740992e0|0.5|99999999999999999999|5"),
    F(
            Types.FloatType.get(),
            "REAL",
            "0.0|-0.0|0.1|1.5|-2.25|16777216|NaN|Infinity|-Infinity",
            "0|1|0.1e0|1.5e0|1e300|-1e300"),
    D(
            Types.DoubleType.get(),
            "DOUBLE",
            "0.0|-0.0|0.1|1.5|-2.25|1e300|4.9e-324|NaN|Infinity|-Infinity",
            "0|1|0.1|-2.25|2"),
    AMOUNT(
            Types.DecimalType.of(9, 2),
            "DECIMAL(9,2)",
            "0.00|0.01|-0.01|1.10|1.50|2.00|10.50|9999999.99|-9999999.89",
            "1.1|1.105|-0.005|2|10000000|-10000000|1.5e0"),
    WIDE(
            Types.DecimalType.of(30, 6),
            "DECIMAL(30,6)",
            "0.000000|0.000001|1.500000|-2.000000|123456789012345678901234.567891",
            "123456789012345678901234.5678905|1.5|-2|0.0000005"),
    DT(
            Types.DateType.get(),
            "DATE",
            "1969-12-31|1970-01-01|1582-10-10|2023-12-31|2024-01-01|2024-02-29|2024-03-10|9999-12-30",
            "DATE '2024-03-01'|TIMESTAMP '2024-01-01 00:00:00.000001'|DATE '2024-03-11' - INTERVAL '1' DAY|'2024-02-29'"),
    TM(
            Types.TimeType.get(),
            "TIME",
            "00:00:00|00:00:00.000001|12:30:00.123456|23:59:59.999999",
            "TIME '12:30:00.123'|TIME '06:00:00'"),
    TS(Types.TimestampType.withoutZone(), "TIMESTAMP", Times.VALUES, Times.OTHERS),
    TZ(Types.TimestampType.withZone(), "TIMESTAMP WITH TIME ZONE", Times.VALUES, Times.OTHERS),
    S(
            Types.StringType.get(),
            "VARCHAR",
            "|a|a |ab|abc|abd|b|a%c|é|東京|\uFFFD|😀|😀a|😀😁b|a long value that is cut short in the bounds",
            "'A'|'ac'|'😁'|'a long value that'|'z'"),
    U(
            Types.UUIDType.get(),
            "UUID",
            "00000000-0000-0000-0000-000000000001|40000000-0000-0000-0000-000000000000"
                    + "|7fffffff-ffff-ffff-8000-000000000000|80000000-0000-0000-0000-000000000000|ffffffff-ffff-ffff-ffff-ffffffffffff",
            ""),
    BIN(Types.BinaryType.get(), "BLOB", "|00|7f|80|8000|ff|ffff", "X'01'|X'80ff'");

    final Type type;
    final String duckType;
    final List<String> values;
    private final List<String> others;

    private static final class Times {
        static final String VALUES =
                "1969-12-31 23:59:59.999999|1970-01-01 00:00:00|1969-12-31 00:00:00|2023-12-31 23:59:59.999999"
                        + "|2024-01-01 00:00:00|2024-01-01 04:59:59.999999|2024-01-01 05:00:00|2024-03-10 06:59:59.999999"
                        + "|2024-03-10 07:00:00|2024-03-10 07:00:00.000001|2024-03-11 03:59:59|2024-03-11 04:00:00";
        static final String OTHERS = "DATE '2024-01-01'|DATE '2024-03-11'|TIMESTAMP '2024-03-10 03:00:00'"
                + "|TIMESTAMP '2024-03-10 01:59:59.999999'|TIMESTAMP '2024-01-01 01:00:00' - INTERVAL '1' HOUR";
    }

    RandomColumn(Type type, String duckType, String values, String others) {
        this.type = type;
        this.duckType = duckType;
        this.values = List.of(values.split("\\|"));
        this.others = others.isEmpty() ? List.of() : List.of(others.split("\\|"));
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    List<String> transforms() {
        return switch (this) {
            case B, F, D -> List.of("identity");
            case I, L, AMOUNT, WIDE, S, BIN -> List.of("identity", "bucket", "truncate");
            case DT -> List.of("identity", "bucket", "year", "month", "day");
            case TS, TZ -> List.of("identity", "bucket", "year", "month", "day", "hour");
            case TM, U -> List.of("bucket");
        };
    }

    /** As Iceberg's generic writers take it. */
    Object generic(String value) {
        return switch (this) {
            case B -> Boolean.valueOf(value);
            case I -> Integer.valueOf(value);
            case L -> Long.valueOf(value);
            case F -> Float.valueOf(value);
            case D -> Double.valueOf(value);
            case AMOUNT, WIDE -> new BigDecimal(value);
            case DT -> LocalDate.parse(value);
            case TM -> LocalTime.parse(value);
            case TS -> LocalDateTime.parse(value.replace(' ', 'T'));
            case TZ -> LocalDateTime.parse(value.replace(' ', 'T')).atOffset(ZoneOffset.UTC);
            case S -> value;
            case U -> UUID.fromString(value);
            case BIN -> ByteBuffer.wrap(HexFormat.of().parseHex(value));
        };
    }

    /** For DuckDB's copy of the table. */
    String stored(String value) {
        return this == BIN ? "X'" + value + "'" : "'" + value + (this == TZ ? "+00'" : "'");
    }

    String literal(Random random) {
        int choice = random.nextInt(values.size() + others.size());
        if (choice >= values.size()) {
            return others.get(choice - values.size());
        }
        String value = values.get(choice);
        return switch (this) {
            case B, I, L, AMOUNT, WIDE -> value;
            case F, D -> "CAST('" + value + "' AS " + duckType + ")";
            case DT, TM, TS -> duckType + " '" + value + "'";
            case TZ -> "TIMESTAMP '" + value + "'";
            case S, U, BIN -> stored(value);
        };
    }
}
