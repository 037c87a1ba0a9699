package org.apache.nifi.processors.iceberg.sql.expression;

import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.Function;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.variants.PhysicalType;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantValue;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.VariantValues;
import org.apache.nifi.processors.iceberg.format.text.VariantJson;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** Subscripts and casts of variants. */
public final class VariantOperations {
    private VariantOperations() {}

    /** A field by its name, or an element by its position from 1. NULL if the variant has none such. */
    public static Expression item(Call call) {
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
                        case OBJECT, ARRAY -> parser.apply(VariantJson.text(value));
                        default ->
                            value.asPrimitive().get() instanceof ByteBuffer bytes && SqlTypeUtil.isBinary(to)
                                    ? TextCasts.withLengthOf(to, ByteBuffers.toByteArray(bytes))
                                    : parser.apply(VariantJson.text(value));
                    };
                });
    }
}
