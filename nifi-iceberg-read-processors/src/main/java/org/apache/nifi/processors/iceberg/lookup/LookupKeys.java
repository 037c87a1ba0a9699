package org.apache.nifi.processors.iceberg.lookup;

import java.math.BigDecimal;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.RowKeys;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.record.NifiClock;
import org.apache.nifi.processors.iceberg.sql.SqlValues;
import org.jspecify.annotations.Nullable;

/** Turns what a Record Reader made of a key into the table's own values. Safe for several threads. */
final class LookupKeys {
    private static final String ONLY_KEY = "key";
    private static final Pattern SHORT_INTEGER = Pattern.compile("-?\\d{1,18}");

    private final List<Types.NestedField> columns;
    private final List<Function<String, @Nullable Vector>> parsers;

    LookupKeys(List<Types.NestedField> columns, ZoneId zone) {
        this.columns = columns;
        this.parsers = columns.stream()
                .map(column -> SqlValues.parser(column.type(), zone))
                .toList();
    }

    /** Null if no row can have this key. */
    byte @Nullable [] encode(Map<String, ? extends @Nullable Object> coordinates) {
        List<Vector> values = new ArrayList<>(columns.size());
        for (int column = 0; column < columns.size(); column++) {
            Object given = coordinates.get(nameOf(columns.get(column).name(), coordinates.keySet()));
            Vector value = given == null ? null : convert(given, column);
            if (value != null) {
                values.add(value);
            }
        }
        return values.size() < columns.size() ? null : new RowKeys(values).key(0);
    }

    private String nameOf(String column, Set<String> given) {
        if (given.contains(column)) {
            return column;
        }
        if (columns.size() == 1 && given.contains(ONLY_KEY)) {
            return ONLY_KEY;
        }
        List<String> alike = given.stream().filter(column::equalsIgnoreCase).toList();
        if (alike.size() != 1) {
            throw IcebergReadException.configuration(
                    "The lookup needs a value for each of the key columns %s, and was given %s"
                            .formatted(
                                    columns.stream()
                                            .map(Types.NestedField::name)
                                            .toList(),
                                    new TreeSet<>(given)));
        }
        return alike.getFirst();
    }

    private @Nullable Vector convert(Object given, int column) {
        Type type = columns.get(column).type();
        if ((given instanceof Long || given instanceof Integer)
                && (type instanceof Types.LongType || type instanceof Types.IntegerType)) {
            return one(type, given);
        }
        if (given instanceof Object[] boxed && Arrays.stream(boxed).allMatch(Byte.class::isInstance)) {
            return convert(ArrayUtils.toPrimitive(Arrays.copyOf(boxed, boxed.length, Byte[].class)), column);
        }
        if (given instanceof byte[] bytes) {
            return switch (type.typeId()) {
                case STRING, UUID, FIXED, BINARY -> one(type, bytes);
                default -> null;
            };
        }
        String text = textOf(given, type);
        return switch (type.typeId()) {
            case STRING, FIXED, BINARY -> one(type, text);
            case INTEGER, LONG ->
                SHORT_INTEGER.matcher(text).matches()
                        ? one(type, Long.parseLong(text))
                        : parsers.get(column).apply(text);
            default -> parsers.get(column).apply(text);
        };
    }

    private static Vector one(Type type, Object value) {
        VectorBuilder builder = VectorBuilder.of(type, 1);
        builder.append(value);
        return builder.build();
    }

    /** NiFi's timestamps are instants, which its readers make of a clock time in the JVM's zone. */
    private static String textOf(Object given, Type type) {
        boolean zoned = type.equals(Types.TimestampType.withZone()) || type.equals(Types.TimestampNanoType.withZone());
        return switch (given) {
            case Timestamp time ->
                zoned ? time.toInstant().toString() : time.toLocalDateTime().toString();
            case Time time -> NifiClock.timeOf(time).toString();
            case ZonedDateTime time -> time.toOffsetDateTime().toString();
            case BigDecimal number ->
                Math.abs(number.scale()) < Byte.MAX_VALUE ? number.toPlainString() : number.toString();
            default -> given.toString();
        };
    }
}
