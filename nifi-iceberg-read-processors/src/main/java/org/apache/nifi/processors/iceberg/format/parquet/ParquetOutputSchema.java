package org.apache.nifi.processors.iceberg.format.parquet;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.format.encode.FieldNames;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.jspecify.annotations.Nullable;

/** The physical schemas that output files can have. Writers differ in how they store small decimals. */
enum ParquetOutputSchema {
    /** As Iceberg's specification has it, and Spark and Iceberg's Java writers. */
    INTEGER_DECIMALS,
    /** As Arrow writes by default, and so PyIceberg. */
    FIXED_DECIMALS;

    private static final int INT32_DIGITS = 9;
    private static final int INT64_DIGITS = 18;
    private static final int UUID_BYTES = 16;
    private static final byte VARIANT_VERSION = 1;

    MessageType of(Types.StructType type) {
        return new MessageType("schema", fields("the row", type));
    }

    private List<Type> fields(String owner, Types.StructType type) {
        if (type.fields().isEmpty()) {
            throw IcebergReadException.unsupported(
                    "Parquet cannot hold " + owner + ", which has no fields. Choose another Output Format.");
        }
        List<String> names = FieldNames.unique(type);
        return IntStream.range(0, names.size())
                .mapToObj(position -> field(names.get(position), type.fields().get(position)))
                .toList();
    }

    private Type field(String name, Types.NestedField field) {
        Repetition repetition = field.isOptional() ? Repetition.OPTIONAL : Repetition.REQUIRED;
        return switch (field.type()) {
            case Types.StructType struct -> new GroupType(repetition, name, fields("'" + name + "'", struct));
            case Types.ListType list ->
                group(name, repetition, LogicalTypeAnnotation.listType(), repeated("list", list.fields()));
            case Types.MapType map ->
                group(name, repetition, LogicalTypeAnnotation.mapType(), repeated("key_value", map.fields()));
            case Types.VariantType variant ->
                group(
                        name,
                        repetition,
                        LogicalTypeAnnotation.variantType(VARIANT_VERSION),
                        new PrimitiveType(Repetition.REQUIRED, PrimitiveTypeName.BINARY, "metadata"),
                        new PrimitiveType(Repetition.REQUIRED, PrimitiveTypeName.BINARY, "value"));
            default -> {
                Storage storage = storage(field);
                yield org.apache.parquet.schema.Types.primitive(storage.physical(), repetition)
                        .length(storage.length())
                        .as(storage.meaning())
                        .named(name);
            }
        };
    }

    private GroupType repeated(String name, List<Types.NestedField> fields) {
        return new GroupType(Repetition.REPEATED, name, fields(name, Types.StructType.of(fields)));
    }

    private static GroupType group(String name, Repetition repetition, LogicalTypeAnnotation meaning, Type... fields) {
        return org.apache.parquet.schema.Types.buildGroup(repetition)
                .as(meaning)
                .addFields(fields)
                .named(name);
    }

    private Storage storage(Types.NestedField field) {
        return switch (field.type()) {
            case Types.BooleanType ignored -> new Storage(PrimitiveTypeName.BOOLEAN, null);
            case Types.IntegerType ignored -> new Storage(PrimitiveTypeName.INT32, null);
            case Types.LongType ignored -> new Storage(PrimitiveTypeName.INT64, null);
            case Types.FloatType ignored -> new Storage(PrimitiveTypeName.FLOAT, null);
            case Types.DoubleType ignored -> new Storage(PrimitiveTypeName.DOUBLE, null);
            case Types.DecimalType decimal -> decimal(Math.max(decimal.precision(), decimal.scale()), decimal.scale());
            case Types.DateType ignored -> new Storage(PrimitiveTypeName.INT32, LogicalTypeAnnotation.dateType());
            case Types.TimeType ignored ->
                new Storage(PrimitiveTypeName.INT64, LogicalTypeAnnotation.timeType(false, TimeUnit.MICROS));
            case Types.TimestampType micros ->
                new Storage(
                        PrimitiveTypeName.INT64,
                        LogicalTypeAnnotation.timestampType(micros.shouldAdjustToUTC(), TimeUnit.MICROS));
            case Types.TimestampNanoType nanos ->
                new Storage(
                        PrimitiveTypeName.INT64,
                        LogicalTypeAnnotation.timestampType(nanos.shouldAdjustToUTC(), TimeUnit.NANOS));
            case Types.StringType ignored -> new Storage(PrimitiveTypeName.BINARY, LogicalTypeAnnotation.stringType());
            case Types.UUIDType ignored ->
                new Storage(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY, LogicalTypeAnnotation.uuidType(), UUID_BYTES);
            case Types.FixedType fixed -> new Storage(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY, null, fixed.length());
            case Types.UnknownType ignored -> new Storage(PrimitiveTypeName.INT32, LogicalTypeAnnotation.unknownType());
            default -> new Storage(PrimitiveTypeName.BINARY, null);
        };
    }

    private Storage decimal(int precision, int scale) {
        LogicalTypeAnnotation meaning = LogicalTypeAnnotation.decimalType(scale, precision);
        if (this == FIXED_DECIMALS || precision > INT64_DIGITS) {
            return new Storage(
                    PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY, meaning, TypeUtil.decimalRequiredBytes(precision));
        }
        return new Storage(precision > INT32_DIGITS ? PrimitiveTypeName.INT64 : PrimitiveTypeName.INT32, meaning);
    }

    private record Storage(
            PrimitiveTypeName physical, @Nullable LogicalTypeAnnotation meaning, int length) {
        Storage(PrimitiveTypeName physical, @Nullable LogicalTypeAnnotation meaning) {
            this(physical, meaning, 0);
        }
    }
}
