package org.apache.nifi.processors.iceberg.read.parquet;

import java.util.List;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.apache.nifi.processors.iceberg.read.file.StoredField.Shape;
import org.apache.nifi.processors.iceberg.read.file.StoredType;
import org.apache.nifi.processors.iceberg.read.file.StoredType.Meaning;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Describes the schema of a Parquet file, with the format's rules for the lists and maps of older writers. */
final class ParquetFileSchema {
    private ParquetFileSchema() {}

    static StoredField<ParquetNode> describe(MessageType file) {
        return struct(null, "", new ParquetNode(List.of(), file, 0, 0, 0));
    }

    private static StoredField<ParquetNode> struct(@Nullable Integer id, String name, ParquetNode node) {
        List<StoredField<ParquetNode>> fields = node.type().asGroupType().getFields().stream()
                .map(child -> member(node, child, child.getName()))
                .filter(field -> field.tree().anyMatch(below -> below.shape() == Shape.VALUE))
                .toList();
        return StoredField.nested(id, name, Shape.STRUCT, fields, node);
    }

    /** A repeated field outside a LIST or MAP group is a list that is never NULL. */
    private static StoredField<ParquetNode> member(ParquetNode parent, Type child, String name) {
        Integer id = child.getId() == null ? null : child.getId().intValue();
        if (!child.isRepetition(Type.Repetition.REPEATED)) {
            return field(id, name, parent.child(child));
        }
        ParquetNode element = parent.child(child);
        ParquetNode list = new ParquetNode(
                element.path(), child, parent.definition(), parent.repetition(), parent.slotDefinition());
        return StoredField.nested(id, name, Shape.LIST, List.of(field(null, "element", element)), list);
    }

    private static StoredField<ParquetNode> field(@Nullable Integer id, String name, ParquetNode node) {
        if (node.type().isPrimitive()) {
            return StoredField.value(id, name, valueType(node.type().asPrimitiveType()), node);
        }
        GroupType group = node.type().asGroupType();
        if (group.getFieldCount() != 1 || !group.getType(0).isRepetition(Type.Repetition.REPEATED)) {
            return struct(id, name, node);
        }
        Type repeated = group.getType(0);
        ParquetNode inner = node.child(repeated);
        LogicalTypeAnnotation annotation = group.getLogicalTypeAnnotation();
        if (annotation instanceof LogicalTypeAnnotation.ListLogicalTypeAnnotation) {
            StoredField<ParquetNode> element = isElement(repeated, group)
                    ? field(null, "element", inner)
                    : member(inner, repeated.asGroupType().getType(0), "element");
            return StoredField.nested(id, name, Shape.LIST, List.of(element), node);
        }
        boolean map = annotation instanceof LogicalTypeAnnotation.MapLogicalTypeAnnotation
                || annotation instanceof LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
        if (map && !repeated.isPrimitive() && repeated.asGroupType().getFieldCount() == 1) {
            // A map may have no values. It is then a list of its keys.
            return StoredField.nested(
                    id,
                    name,
                    Shape.LIST,
                    List.of(member(inner, repeated.asGroupType().getType(0), StoredField.LONE_KEY)),
                    node);
        }
        if (map && !repeated.isPrimitive() && repeated.asGroupType().getFieldCount() == 2) {
            List<StoredField<ParquetNode>> parts = List.of(
                    member(inner, repeated.asGroupType().getType(0), "key"),
                    member(inner, repeated.asGroupType().getType(1), "value"));
            return StoredField.nested(
                    id, name, Shape.MAP, List.of(StoredField.nested(null, "entry", Shape.STRUCT, parts, inner)), node);
        }
        return struct(id, name, node);
    }

    /** Whether a list has two levels, so that its repeated field is the element and not a group around it. */
    private static boolean isElement(Type repeated, GroupType list) {
        return repeated.isPrimitive()
                || repeated.asGroupType().getFieldCount() != 1
                || repeated.asGroupType().getType(0).isRepetition(Type.Repetition.REPEATED)
                || repeated.getName().equals("array")
                || repeated.getName().equals(list.getName() + "_tuple");
    }

    private static StoredType valueType(PrimitiveType type) {
        StoredType physical = physicalType(type);
        LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
        if (annotation == null) {
            return physical;
        }
        String name = physical.name() + " " + annotation;
        return switch (annotation) {
            case LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal ->
                new StoredType(
                        Meaning.DECIMAL, physical.vectorType(), name, decimal.getPrecision(), decimal.getScale());
            case LogicalTypeAnnotation.TimeLogicalTypeAnnotation time ->
                new StoredType(Meaning.TIME, physical.vectorType(), name, 0, scaleOf(time.getUnit()));
            case LogicalTypeAnnotation.TimestampLogicalTypeAnnotation timestamp ->
                new StoredType(Meaning.TIMESTAMP, physical.vectorType(), name, 0, scaleOf(timestamp.getUnit()));
            default -> StoredType.of(meaningOf(annotation), physical.vectorType(), name);
        };
    }

    private static Meaning meaningOf(LogicalTypeAnnotation annotation) {
        return switch (annotation) {
            case LogicalTypeAnnotation.IntLogicalTypeAnnotation integer ->
                integer.isSigned() ? Meaning.SIGNED : Meaning.UNSIGNED;
            case LogicalTypeAnnotation.DateLogicalTypeAnnotation date -> Meaning.DATE;
            case LogicalTypeAnnotation.StringLogicalTypeAnnotation string -> Meaning.TEXT;
            case LogicalTypeAnnotation.EnumLogicalTypeAnnotation symbol -> Meaning.TEXT;
            case LogicalTypeAnnotation.JsonLogicalTypeAnnotation json -> Meaning.TEXT;
            case LogicalTypeAnnotation.UnknownLogicalTypeAnnotation unknown -> Meaning.ALWAYS_NULL;
            case LogicalTypeAnnotation.Float16LogicalTypeAnnotation half -> Meaning.HALF_FLOAT;
            default -> Meaning.BYTES;
        };
    }

    private static int scaleOf(LogicalTypeAnnotation.TimeUnit unit) {
        return switch (unit) {
            case MILLIS -> StoredType.MILLIS;
            case MICROS -> StoredType.MICROS;
            case NANOS -> StoredType.NANOS;
        };
    }

    private static StoredType physicalType(PrimitiveType type) {
        String name = type.getPrimitiveTypeName().name();
        return switch (type.getPrimitiveTypeName()) {
            case BOOLEAN -> StoredType.of(Meaning.BOOLEAN, Types.BooleanType.get(), name);
            case INT32 -> StoredType.of(Meaning.SIGNED, Types.IntegerType.get(), name);
            case INT64 -> StoredType.of(Meaning.SIGNED, Types.LongType.get(), name);
            case FLOAT -> StoredType.of(Meaning.FLOATING, Types.FloatType.get(), name);
            case DOUBLE -> StoredType.of(Meaning.FLOATING, Types.DoubleType.get(), name);
            case INT96 -> StoredType.of(Meaning.INT96, Types.BinaryType.get(), name);
            case BINARY, FIXED_LEN_BYTE_ARRAY -> StoredType.of(Meaning.BYTES, Types.BinaryType.get(), name);
        };
    }
}
