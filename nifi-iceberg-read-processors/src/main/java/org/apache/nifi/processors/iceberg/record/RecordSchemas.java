package org.apache.nifi.processors.iceberg.record;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.format.avro.AvroOutputSchema;
import org.apache.nifi.processors.iceberg.format.encode.FieldNames;
import org.apache.nifi.serialization.SimpleRecordSchema;
import org.apache.nifi.serialization.record.DataType;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordFieldType;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.serialization.record.SchemaIdentifier;

/** NiFi's schemas for Iceberg's types. */
final class RecordSchemas {
    private final TemporalValues temporalValues;

    RecordSchemas(TemporalValues temporalValues) {
        this.temporalValues = temporalValues;
    }

    /** It carries Avro text of its own, since the text that NiFi derives allows no NULL in a list or a map. */
    RecordSchema forWriter(Types.StructType type) {
        String avro = AvroOutputSchema.of(type, this::avroLeaf).toString();
        return new SimpleRecordSchema(fields(type, false), avro, "avro", SchemaIdentifier.EMPTY);
    }

    /** @param avroNames whether a field that Avro must rename has the new name, with its own as an alias */
    RecordSchema of(Types.StructType type, boolean avroNames) {
        return new SimpleRecordSchema(fields(type, avroNames));
    }

    private List<RecordField> fields(Types.StructType type, boolean avroNames) {
        List<String> originals = FieldNames.unique(type);
        List<String> names = avroNames ? FieldNames.forAvro(type) : originals;
        List<RecordField> fields = new ArrayList<>();
        for (int position = 0; position < names.size(); position++) {
            Types.NestedField field = type.fields().get(position);
            String name = names.get(position);
            Set<String> aliases = name.equals(originals.get(position)) ? Set.of() : Set.of(originals.get(position));
            fields.add(new RecordField(name, dataType(field.type(), avroNames), aliases, field.isOptional()));
        }
        return fields;
    }

    private DataType dataType(Type type, boolean avroNames) {
        if (isIsoText(type)) {
            return RecordFieldType.STRING.getDataType();
        }
        return switch (type.typeId()) {
            case BOOLEAN -> RecordFieldType.BOOLEAN.getDataType();
            case INTEGER -> RecordFieldType.INT.getDataType();
            case LONG -> RecordFieldType.LONG.getDataType();
            case FLOAT -> RecordFieldType.FLOAT.getDataType();
            case DOUBLE -> RecordFieldType.DOUBLE.getDataType();
            case DECIMAL -> {
                Types.DecimalType decimal = (Types.DecimalType) type;
                yield RecordFieldType.DECIMAL.getDecimalDataType(decimal.precision(), decimal.scale());
            }
            case DATE -> RecordFieldType.DATE.getDataType();
            case TIME -> RecordFieldType.TIME.getDataType();
            case TIMESTAMP, TIMESTAMP_NANO -> RecordFieldType.TIMESTAMP.getDataType();
            case STRING, VARIANT, UNKNOWN -> RecordFieldType.STRING.getDataType();
            case UUID -> RecordFieldType.UUID.getDataType();
            case FIXED, BINARY, GEOMETRY, GEOGRAPHY ->
                RecordFieldType.ARRAY.getArrayDataType(RecordFieldType.BYTE.getDataType());
            case STRUCT -> RecordFieldType.RECORD.getRecordDataType(of(type.asStructType(), avroNames));
            case LIST ->
                RecordFieldType.ARRAY.getArrayDataType(
                        dataType(type.asListType().elementType(), avroNames),
                        type.asListType().isElementOptional());
            case MAP -> mapType(type.asMapType(), avroNames);
        };
    }

    private DataType mapType(Types.MapType map, boolean avroNames) {
        return map.keyType().typeId() == Type.TypeID.STRING
                ? RecordFieldType.MAP.getMapDataType(dataType(map.valueType(), avroNames), map.isValueOptional())
                : RecordFieldType.ARRAY.getArrayDataType(dataType(AvroOutputSchema.entryType(map), avroNames));
    }

    private Schema avroLeaf(Type type) {
        if (isIsoText(type)) {
            return Schema.create(Schema.Type.STRING);
        }
        // NiFi cuts times to milliseconds whatever the schema says, and cannot fill a fixed.
        return switch (type.typeId()) {
            case TIME -> LogicalTypes.timeMillis().addToSchema(Schema.create(Schema.Type.INT));
            case TIMESTAMP, TIMESTAMP_NANO ->
                LogicalTypes.timestampMillis().addToSchema(Schema.create(Schema.Type.LONG));
            case FIXED -> Schema.create(Schema.Type.BYTES);
            default -> AvroOutputSchema.exact(type);
        };
    }

    boolean isIsoText(Type type) {
        return switch (type.typeId()) {
            case DATE, TIME, TIMESTAMP, TIMESTAMP_NANO -> temporalValues == TemporalValues.ISO_TEXT;
            default -> false;
        };
    }
}
