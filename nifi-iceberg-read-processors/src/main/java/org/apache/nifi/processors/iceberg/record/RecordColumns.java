package org.apache.nifi.processors.iceberg.record;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.math.BigDecimal;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.serialization.record.DataType;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordFieldType;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.serialization.record.type.ArrayDataType;
import org.apache.nifi.serialization.record.type.ChoiceDataType;
import org.apache.nifi.serialization.record.type.DecimalDataType;
import org.apache.nifi.serialization.record.type.MapDataType;
import org.apache.nifi.serialization.record.type.RecordDataType;
import org.apache.nifi.serialization.record.util.DataTypeUtils;
import org.apache.nifi.serialization.record.util.IllegalTypeConversionException;
import org.jspecify.annotations.Nullable;

/** The Iceberg types for a Record Reader's schema, and the values of its records in those types. */
public final class RecordColumns {
    /** Far above real data. An Avro schema may also contain itself. */
    private static final int DEEPEST = 50;

    private static final int MOST_FIELDS = 50_000;
    private static final int DECIMAL_DIGITS = 38;
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Types.StructType type;
    private int lastId;

    public RecordColumns(RecordSchema schema) {
        type = struct(List.of(schema), 0);
    }

    public Types.StructType type() {
        return type;
    }

    private Types.StructType struct(List<RecordSchema> schemas, int depth) {
        Map<String, List<DataType>> byName = new LinkedHashMap<>();
        schemas.forEach(schema -> schema.getFields()
                .forEach(field -> byName.computeIfAbsent(field.getFieldName(), name -> new ArrayList<>())
                        .add(field.getDataType())));
        List<Types.NestedField> fields = new ArrayList<>();
        byName.forEach(
                (name, types) -> fields.add(Types.NestedField.optional(++lastId, name, common(types, depth + 1))));
        return Types.StructType.of(fields);
    }

    private static Stream<DataType> choices(@Nullable DataType type) {
        return type instanceof ChoiceDataType choice
                ? choice.getPossibleSubTypes().stream().flatMap(RecordColumns::choices)
                : Stream.ofNullable(type);
    }

    /** A type that holds the values of all these. Where they have none in common, it is text. */
    private Type common(List<DataType> given, int depth) {
        if (depth > DEEPEST || lastId > MOST_FIELDS) {
            throw IcebergReadException.unsupported("Its schema contains itself, or has more than %d levels or %d fields"
                    .formatted(DEEPEST, MOST_FIELDS));
        }
        List<DataType> types = given.stream().flatMap(RecordColumns::choices).toList();
        List<Type> scalars = types.stream()
                .map(RecordColumns::scalar)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        if (types.stream().allMatch(each -> scalar(each) != null)) {
            return scalars.stream().reduce(RecordColumns::wider).orElse(Types.StringType.get());
        }
        if (types.stream().allMatch(each -> each instanceof RecordDataType record && record.getChildSchema() != null)) {
            Types.StructType struct = struct(
                    types.stream()
                            .map(each -> ((RecordDataType) each).getChildSchema())
                            .toList(),
                    depth);
            return struct.fields().isEmpty() ? Types.StringType.get() : struct;
        }
        if (scalars.isEmpty() && types.stream().allMatch(ArrayDataType.class::isInstance)) {
            return Types.ListType.ofOptional(
                    ++lastId,
                    common(
                            types.stream()
                                    .map(each -> ((ArrayDataType) each).getElementType())
                                    .toList(),
                            depth + 1));
        }
        if (types.stream().allMatch(MapDataType.class::isInstance)) {
            return Types.MapType.ofOptional(
                    ++lastId,
                    ++lastId,
                    Types.StringType.get(),
                    common(
                            types.stream()
                                    .map(each -> ((MapDataType) each).getValueType())
                                    .toList(),
                            depth + 1));
        }
        return Types.StringType.get();
    }

    private static @Nullable Type scalar(DataType type) {
        return switch (type.getFieldType()) {
            case BOOLEAN -> Types.BooleanType.get();
            case BYTE, SHORT, INT -> Types.IntegerType.get();
            case LONG -> Types.LongType.get();
            case BIGINT -> Types.DecimalType.of(DECIMAL_DIGITS, 0);
            // Inference calls 0.1 a float, and as one it would not equal the 0.1 of a table.
            case FLOAT, DOUBLE -> Types.DoubleType.get();
            case DECIMAL -> {
                DecimalDataType decimal = (DecimalDataType) type;
                yield decimal.getPrecision() > DECIMAL_DIGITS || decimal.getScale() > DECIMAL_DIGITS
                        ? Types.StringType.get()
                        : Types.DecimalType.of(DECIMAL_DIGITS, Math.max(0, decimal.getScale()));
            }
            case DATE -> Types.DateType.get();
            case TIME -> Types.TimeType.get();
            case TIMESTAMP -> Types.TimestampType.withZone();
            case UUID -> Types.UUIDType.get();
            case STRING, CHAR, ENUM -> Types.StringType.get();
            case ARRAY ->
                RecordFieldType.BYTE.getDataType().equals(((ArrayDataType) type).getElementType())
                        ? Types.BinaryType.get()
                        : null;
            case RECORD, MAP, CHOICE -> null;
        };
    }

    private static Type wider(Type first, Type second) {
        List<Type.TypeID> numbers =
                List.of(Type.TypeID.INTEGER, Type.TypeID.LONG, Type.TypeID.DECIMAL, Type.TypeID.DOUBLE);
        int firstRank = numbers.indexOf(first.typeId());
        int secondRank = numbers.indexOf(second.typeId());
        if (firstRank < 0 || secondRank < 0) {
            return Types.StringType.get();
        }
        if (first instanceof Types.DecimalType one && second instanceof Types.DecimalType other) {
            return one.scale() > other.scale() ? one : other;
        }
        return firstRank > secondRank ? first : second;
    }

    /** In the forms that a {@link BatchBuilder} takes. */
    public List<@Nullable Object> valuesOf(Record record) {
        return fields(record, type);
    }

    private static List<@Nullable Object> fields(Object record, Types.StructType struct) {
        List<@Nullable Object> values = new ArrayList<>(struct.fields().size());
        for (Types.NestedField field : struct.fields()) {
            Object value =
                    record instanceof Map<?, ?> map ? map.get(field.name()) : ((Record) record).getValue(field.name());
            try {
                values.add(convert(value, field.type(), field.name()));
            } catch (ClassCastException
                    | ArithmeticException
                    | IllegalArgumentException
                    | IllegalTypeConversionException misfit) {
                throw new IcebergReadException(
                        ErrorKind.DATA,
                        "A value of the field '%s' does not fit its type, %s".formatted(field.name(), field.type()),
                        misfit);
            }
        }
        return values;
    }

    private static @Nullable Object convert(@Nullable Object value, Type target, String name) {
        if (value == null) {
            return null;
        }
        return switch (target.typeId()) {
            case BOOLEAN -> DataTypeUtils.toBoolean(value, name);
            case INTEGER ->
                value instanceof Integer ? value : (Object) number(value).intValueExact();
            case LONG -> value instanceof Long ? value : (Object) number(value).longValueExact();
            case DOUBLE -> value instanceof Double ? value : Double.valueOf(value.toString());
            case DECIMAL -> decimal(number(value), (Types.DecimalType) target);
            case DATE -> ((java.sql.Date) as(value, RecordFieldType.DATE, name)).toLocalDate();
            case TIME -> NifiClock.timeOf((Time) as(value, RecordFieldType.TIME, name));
            case TIMESTAMP ->
                ((Timestamp) as(value, RecordFieldType.TIMESTAMP, name))
                        .toInstant()
                        .atOffset(ZoneOffset.UTC);
            case UUID -> DataTypeUtils.toUUID(value);
            case BINARY ->
                value instanceof Object[] boxed
                        ? ArrayUtils.toPrimitive(Arrays.copyOf(boxed, boxed.length, Byte[].class))
                        : (byte[]) value;
            case STRUCT -> fields(value, target.asStructType());
            case LIST ->
                elements(value)
                        .map(element -> convert(element, target.asListType().elementType(), name))
                        .toList();
            case MAP -> entries(value, each -> convert(each, target.asMapType().valueType(), name));
            default -> isNested(value) ? JSON.valueToTree(plain(value)).toString() : value.toString();
        };
    }

    private static Object as(Object value, RecordFieldType type, String name) {
        return value instanceof Timestamp && type == RecordFieldType.TIMESTAMP
                ? value
                : DataTypeUtils.convertType(value, type.getDataType(), name);
    }

    private static BigDecimal number(Object value) {
        return value instanceof BigDecimal number ? number : new BigDecimal(value.toString());
    }

    private static BigDecimal decimal(BigDecimal number, Types.DecimalType target) {
        BigDecimal digits = number.stripTrailingZeros();
        if (digits.scale() > target.scale()
                || (digits.signum() != 0
                        && digits.precision() - digits.scale() > target.precision() - target.scale())) {
            throw new ArithmeticException("It has too many digits");
        }
        return digits;
    }

    private static boolean isNested(Object value) {
        return value instanceof Record || value instanceof Map || value instanceof Object[] || value instanceof List;
    }

    private static Stream<?> elements(Object array) {
        return array instanceof List<?> list ? list.stream() : Arrays.stream((Object[]) array);
    }

    private static Map<String, @Nullable Object> entries(Object map, UnaryOperator<@Nullable Object> convert) {
        Map<String, @Nullable Object> entries = new LinkedHashMap<>();
        (map instanceof Record record ? record.toMap() : (Map<?, ?>) map)
                .forEach((key, value) -> entries.put(String.valueOf(key), convert.apply(value)));
        return entries;
    }

    private static @Nullable Object plain(@Nullable Object value) {
        if (value == null || value instanceof Number || value instanceof Boolean) {
            return value;
        }
        if (value instanceof Record || value instanceof Map) {
            return entries(value, RecordColumns::plain);
        }
        return isNested(value) ? elements(value).map(RecordColumns::plain).toList() : value.toString();
    }
}
