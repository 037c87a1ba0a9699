package org.apache.nifi.processors.iceberg.read.avro;

import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.apache.nifi.processors.iceberg.read.file.StoredField.Shape;
import org.apache.nifi.processors.iceberg.read.file.StoredType;
import org.apache.nifi.processors.iceberg.read.file.StoredType.Meaning;
import org.jspecify.annotations.Nullable;

/** Describes the schema of an Avro file. A field's source is its schema as written, with any union around it. */
final class AvroFileSchema {
    private static final Schema MAP_KEY = Schema.create(Schema.Type.STRING);

    /** The records on the way down, by which one that contains itself is noticed. */
    private final Set<String> enclosing = new HashSet<>();

    private AvroFileSchema() {}

    static StoredField<Schema> describe(Schema file) {
        if (file.getType() != Schema.Type.RECORD) {
            throw IcebergReadException.data("it holds " + file.getName() + " values, not records");
        }
        return new AvroFileSchema().field(null, "", file);
    }

    /** The one branch of a union that is not null. Any other schema is returned as it is. */
    static Schema withoutNull(Schema schema) {
        if (!schema.isUnion()) {
            return schema;
        }
        List<Schema> branches = schema.getTypes().stream()
                .filter(branch -> branch.getType() != Schema.Type.NULL)
                .toList();
        return branches.size() == 1 ? branches.getFirst() : schema;
    }

    private StoredField<Schema> field(@Nullable Integer id, String name, Schema written) {
        Schema schema = withoutNull(written);
        if (schema.getType() == Schema.Type.RECORD && enclosing.add(schema.getFullName())) {
            List<StoredField<Schema>> fields = schema.getFields().stream()
                    .map(field -> field(
                            AvroSchemaUtil.hasFieldId(field) ? AvroSchemaUtil.getFieldId(field) : null,
                            field.name(),
                            field.schema()))
                    .toList();
            enclosing.remove(schema.getFullName());
            return StoredField.nested(id, name, Shape.STRUCT, fields, written);
        }
        if (schema.getType() == Schema.Type.ARRAY) {
            boolean map = "map".equals(schema.getProp("logicalType"))
                    && AvroSchemaUtil.isKeyValueSchema(schema.getElementType());
            return StoredField.nested(
                    id,
                    name,
                    map ? Shape.MAP : Shape.LIST,
                    List.of(field(null, "element", schema.getElementType())),
                    written);
        }
        if (schema.getType() == Schema.Type.MAP) {
            List<StoredField<Schema>> parts =
                    List.of(field(null, "key", MAP_KEY), field(null, "value", schema.getValueType()));
            return StoredField.nested(
                    id,
                    name,
                    Shape.MAP,
                    List.of(StoredField.nested(null, "entry", Shape.STRUCT, parts, schema)),
                    written);
        }
        return StoredField.value(id, name, valueType(schema), written);
    }

    private static StoredType valueType(Schema schema) {
        String logical = Objects.requireNonNullElse(schema.getProp("logicalType"), "");
        String name = (schema.getType().getName() + " " + logical).strip();
        Type binary = Types.BinaryType.get();
        if (LogicalTypes.fromSchemaIgnoreInvalid(schema) instanceof LogicalTypes.Decimal decimal) {
            return new StoredType(Meaning.DECIMAL, binary, name, decimal.getPrecision(), decimal.getScale());
        }
        return switch (schema.getType()) {
            case BOOLEAN -> StoredType.of(Meaning.BOOLEAN, Types.BooleanType.get(), name);
            case INT -> number(logical, Types.IntegerType.get(), name);
            case LONG -> number(logical, Types.LongType.get(), name);
            case FLOAT -> StoredType.of(Meaning.FLOATING, Types.FloatType.get(), name);
            case DOUBLE -> StoredType.of(Meaning.FLOATING, Types.DoubleType.get(), name);
            case STRING, ENUM -> StoredType.of(Meaning.TEXT, binary, name);
            case BYTES, FIXED -> StoredType.of(Meaning.BYTES, binary, name);
            case NULL -> StoredType.of(Meaning.ALWAYS_NULL, Types.UnknownType.get(), name);
            default ->
                StoredType.of(
                        Meaning.OTHER, Types.UnknownType.get(), schema.isUnion() ? "a union" : "a recursive record");
        };
    }

    private static StoredType number(String logical, Type vectorType, String name) {
        return switch (logical.replace("local-", "")) {
            case "date" -> StoredType.of(Meaning.DATE, vectorType, name);
            case "time-millis" -> new StoredType(Meaning.TIME, vectorType, name, 0, StoredType.MILLIS);
            case "time-micros" -> new StoredType(Meaning.TIME, vectorType, name, 0, StoredType.MICROS);
            case "timestamp-millis" -> new StoredType(Meaning.TIMESTAMP, vectorType, name, 0, StoredType.MILLIS);
            case "timestamp-micros" -> new StoredType(Meaning.TIMESTAMP, vectorType, name, 0, StoredType.MICROS);
            case "timestamp-nanos" -> new StoredType(Meaning.TIMESTAMP, vectorType, name, 0, StoredType.NANOS);
            default -> StoredType.of(Meaning.SIGNED, vectorType, name);
        };
    }
}
