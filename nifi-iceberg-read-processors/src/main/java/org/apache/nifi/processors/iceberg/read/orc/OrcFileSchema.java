package org.apache.nifi.processors.iceberg.read.orc;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.apache.nifi.processors.iceberg.read.file.StoredField.Shape;
import org.apache.nifi.processors.iceberg.read.file.StoredType;
import org.apache.nifi.processors.iceberg.read.file.StoredType.Meaning;
import org.apache.orc.BinaryColumnStatistics;
import org.apache.orc.ColumnStatistics;
import org.apache.orc.StringColumnStatistics;
import org.apache.orc.TypeDescription;

/** Describes the schema of an ORC file. */
final class OrcFileSchema {
    private static final int WIDEST_DECIMAL = 38;

    private OrcFileSchema() {}

    static StoredField<TypeDescription> describe(TypeDescription file) {
        if (file.getCategory() != TypeDescription.Category.STRUCT) {
            throw IcebergReadException.data("it holds " + file + " values, not structs");
        }
        return field("", file);
    }

    /** The total length of a column's strings or binary values. */
    static long valueBytes(ColumnStatistics statistics) {
        if (statistics instanceof StringColumnStatistics strings) {
            return strings.getSum();
        }
        return statistics instanceof BinaryColumnStatistics binary ? binary.getSum() : 0;
    }

    private static StoredField<TypeDescription> field(String name, TypeDescription type) {
        String idText = type.getAttributeValue("iceberg.id");
        Integer id = idText == null ? null : Integer.valueOf(idText);
        List<TypeDescription> children = type.getChildren();
        return switch (type.getCategory()) {
            case STRUCT ->
                StoredField.nested(
                        id,
                        name,
                        Shape.STRUCT,
                        IntStream.range(0, children.size())
                                .mapToObj(index -> field(type.getFieldNames().get(index), children.get(index)))
                                .toList(),
                        type);
            case LIST -> StoredField.nested(id, name, Shape.LIST, List.of(field("element", children.getFirst())), type);
            case MAP -> {
                List<StoredField<TypeDescription>> parts =
                        List.of(field("key", children.get(0)), field("value", children.get(1)));
                yield StoredField.nested(
                        id,
                        name,
                        Shape.MAP,
                        List.of(StoredField.nested(null, "entry", Shape.STRUCT, parts, type)),
                        type);
            }
            default -> StoredField.value(id, name, valueType(type), type);
        };
    }

    private static StoredType valueType(TypeDescription type) {
        String name = type.toString();
        Type binary = Types.BinaryType.get();
        return switch (type.getCategory()) {
            case BOOLEAN -> StoredType.of(Meaning.BOOLEAN, Types.BooleanType.get(), name);
            case BYTE, SHORT, INT -> StoredType.of(Meaning.SIGNED, Types.IntegerType.get(), name);
            case LONG -> StoredType.of(Meaning.SIGNED, Types.LongType.get(), name);
            case FLOAT -> StoredType.of(Meaning.FLOATING, Types.FloatType.get(), name);
            case DOUBLE -> StoredType.of(Meaning.FLOATING, Types.DoubleType.get(), name);
            case DECIMAL ->
                new StoredType(
                        Meaning.DECIMAL,
                        Types.DecimalType.of(WIDEST_DECIMAL, type.getScale()),
                        name,
                        type.getPrecision(),
                        type.getScale());
            case DATE -> StoredType.of(Meaning.DATE, Types.IntegerType.get(), name);
            case TIMESTAMP -> StoredType.of(Meaning.WALL_CLOCK, binary, "a timestamp without a zone");
            case TIMESTAMP_INSTANT -> StoredType.of(Meaning.INT96, binary, name);
            case STRING, CHAR, VARCHAR -> StoredType.of(Meaning.TEXT, binary, name);
            case BINARY -> StoredType.of(Meaning.BYTES, binary, name);
            default -> StoredType.of(Meaning.OTHER, Types.UnknownType.get(), name);
        };
    }
}
