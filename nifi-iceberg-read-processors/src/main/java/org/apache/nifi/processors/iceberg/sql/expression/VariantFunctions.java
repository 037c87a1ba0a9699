package org.apache.nifi.processors.iceberg.sql.expression;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.variants.PhysicalType;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantValue;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.VariantValues;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** Subscripts and casts of variants. */
final class VariantFunctions {
    private VariantFunctions() {}

    /** A field by its name, or an element by its position from 1. NULL if the variant has none such. */
    static Node item(Call call) {
        return call.rows(row -> {
            Variant variant = VariantValues.read((BytesVector) row.vector(0), row.row());
            VariantValue value = variant.value();
            VariantValue member =
                    switch (Objects.requireNonNull(row.value(1))) {
                        case String name
                        when value.type() == PhysicalType.OBJECT ->
                            value.asObject().get(name);
                        case Number position
                        when value.type() == PhysicalType.ARRAY
                                && position.longValue() >= 1
                                && position.longValue() <= value.asArray().numElements() ->
                            value.asArray().get(position.intValue() - 1);
                        default -> null;
                    };
            return member == null ? null : Variant.of(variant.metadata(), member);
        });
    }

    /** Goes by way of text: that of a scalar, or the JSON of an object or an array. A variant's null becomes NULL. */
    static @Nullable Kernel cast(RelDataType to, Environment environment) {
        Function<String, Object> parser = TextCasts.parser(to, environment);
        return parser == null
                ? null
                : Kernel.ofRows(Casts.NAME, SqlTypes.toIceberg(to), row -> {
                    VariantValue value = VariantValues.read((BytesVector) row.vector(0), row.row())
                            .value();
                    return switch (value.type()) {
                        case NULL -> null;
                        case OBJECT, ARRAY -> parser.apply(toJson(value).toString());
                        default ->
                            value.asPrimitive().get() instanceof ByteBuffer bytes && SqlTypeUtil.isBinary(to)
                                    ? TextCasts.withLengthOf(to, ByteBuffers.toByteArray(bytes))
                                    : parser.apply(toText(value));
                    };
                });
    }

    private static String toText(VariantValue scalar) {
        Object value = scalar.asPrimitive().get();
        return switch (scalar.type()) {
            case DECIMAL4, DECIMAL8, DECIMAL16 -> ((BigDecimal) value).toPlainString();
            case DATE -> DateTimeUtil.daysToIsoDate((Integer) value);
            case TIME -> DateTimeUtil.microsToIsoTime((Long) value);
            case TIMESTAMPNTZ -> DateTimeUtil.microsToIsoTimestamp((Long) value);
            case TIMESTAMPTZ -> DateTimeUtil.microsToIsoTimestamptz((Long) value);
            case TIMESTAMPNTZ_NANOS -> DateTimeUtil.nanosToIsoTimestamp((Long) value);
            case TIMESTAMPTZ_NANOS -> DateTimeUtil.nanosToIsoTimestamptz((Long) value);
            case BINARY -> Base64.getEncoder().encodeToString(ByteBuffers.toByteArray((ByteBuffer) value));
            default -> String.valueOf(value);
        };
    }

    private static JsonNode toJson(VariantValue value) {
        JsonNodeFactory nodes = JsonNodeFactory.instance;
        return switch (value.type()) {
            case NULL -> nodes.nullNode();
            case OBJECT -> {
                ObjectNode object = nodes.objectNode();
                value.asObject()
                        .fieldNames()
                        .forEach(
                                name -> object.set(name, toJson(value.asObject().get(name))));
                yield object;
            }
            case ARRAY ->
                nodes.arrayNode()
                        .addAll(IntStream.range(0, value.asArray().numElements())
                                .mapToObj(i -> toJson(value.asArray().get(i)))
                                .toList());
            case BOOLEAN_TRUE, BOOLEAN_FALSE, INT8, INT16, INT32, INT64, FLOAT, DOUBLE, DECIMAL4, DECIMAL8, DECIMAL16 ->
                nodes.pojoNode(value.asPrimitive().get());
            default -> nodes.textNode(toText(value));
        };
    }
}
