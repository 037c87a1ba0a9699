package org.apache.nifi.processors.iceberg.format.parquet;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.types.Types;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Finds, for each leaf column of the output, the leaf of a data file whose pages mean the same there. Fields match by
 * id. Pages count the optional and repeated fields above them, so those must be the same, or the file must have none:
 * Spark stores an optional column as required when it knows that it has no NULL.
 */
final class ParquetLeafMatcher {
    private final Map<List<String>, Integer> positions = new HashMap<>();
    private final List<Integer> leaves = new ArrayList<>();

    /** @param missingDefinition the definition level that the output needs for each value, if the file stores none, or zero */
    record Leaf(int position, int missingDefinition) {}

    private ParquetLeafMatcher(MessageType stored) {
        stored.getPaths().forEach(path -> positions.put(List.of(path), positions.size()));
    }

    /** The stored leaves in the output's order, or nothing if one is missing or differs. */
    static Optional<List<Leaf>> match(Types.StructType type, MessageType output, MessageType stored) {
        ParquetLeafMatcher matcher = new ParquetLeafMatcher(stored);
        List<ColumnDescriptor> storedColumns = stored.getColumns();
        if (matcher.positions.size() < storedColumns.size()
                || !matcher.fields(type.fields(), output, stored, List.of())) {
            return Optional.empty();
        }
        List<Leaf> leaves = new ArrayList<>();
        for (ColumnDescriptor column : output.getColumns()) {
            int position = matcher.leaves.get(leaves.size());
            int definition = storedColumns.get(position).getMaxDefinitionLevel();
            if (definition != 0 && definition != column.getMaxDefinitionLevel()) {
                return Optional.empty();
            }
            leaves.add(new Leaf(position, column.getMaxDefinitionLevel() - definition));
        }
        return Optional.of(leaves);
    }

    private boolean fields(List<Types.NestedField> fields, GroupType output, GroupType stored, List<String> path) {
        Map<Integer, List<Type>> byId = stored.getFields().stream()
                .filter(field -> field.getId() != null)
                .collect(Collectors.groupingBy(field -> field.getId().intValue()));
        for (int position = 0; position < fields.size(); position++) {
            Types.NestedField field = fields.get(position);
            List<Type> found = byId.getOrDefault(field.fieldId(), List.of());
            // A file may store _row_id, but leaves out the values that its rows inherit.
            if (found.size() != 1
                    || MetadataColumns.metadataFieldIds().contains(field.fieldId())
                    || !field(field, output.getType(position), found.getFirst(), path)) {
                return false;
            }
        }
        return true;
    }

    private boolean field(Types.NestedField field, Type output, Type stored, List<String> parent) {
        if (!allows(output, stored) || output.isPrimitive() != stored.isPrimitive()) {
            return false;
        }
        if (output.isPrimitive()) {
            return leaf(output, stored, parent);
        }
        List<String> path = append(parent, stored);
        GroupType wanted = output.asGroupType();
        GroupType group = stored.asGroupType();
        if (field.type().isVariantType()) {
            return group.getFieldCount() == wanted.getFieldCount()
                    && wanted.getFields().stream()
                            .allMatch(part -> group.containsField(part.getName())
                                    && leaf(part, group.getType(part.getName()), path));
        }
        List<Types.NestedField> children = field.type().asNestedType().fields();
        if (field.type().isStructType()) {
            return fields(children, wanted, group, path);
        }
        Type items = group.getType(0);
        return group.getFieldCount() == 1
                && items.isRepetition(Type.Repetition.REPEATED)
                && !items.isPrimitive()
                && fields(children, wanted.getType(0).asGroupType(), items.asGroupType(), append(path, items));
    }

    private boolean leaf(Type output, Type stored, List<String> parent) {
        if (!stored.isPrimitive() || !allows(output, stored)) {
            return false;
        }
        PrimitiveType wanted = output.asPrimitiveType();
        PrimitiveType found = stored.asPrimitiveType();
        leaves.add(Objects.requireNonNull(positions.get(append(parent, stored))));
        return wanted.getPrimitiveTypeName() == found.getPrimitiveTypeName()
                && (wanted.getTypeLength() == 0 || wanted.getTypeLength() == found.getTypeLength())
                && meansTheSame(wanted.getLogicalTypeAnnotation(), found.getLogicalTypeAnnotation());
    }

    private static boolean allows(Type output, Type stored) {
        return stored.isRepetition(Type.Repetition.REQUIRED) || stored.getRepetition() == output.getRepetition();
    }

    private static boolean meansTheSame(@Nullable LogicalTypeAnnotation wanted, @Nullable LogicalTypeAnnotation found) {
        return switch (found) {
            case null ->
                wanted == null
                        || wanted.equals(LogicalTypeAnnotation.stringType())
                        || wanted.equals(LogicalTypeAnnotation.uuidType());
            case IntLogicalTypeAnnotation integer -> wanted == null && integer.isSigned();
            case DecimalLogicalTypeAnnotation decimal ->
                wanted instanceof DecimalLogicalTypeAnnotation other
                        && other.getScale() == decimal.getScale()
                        && other.getPrecision() >= decimal.getPrecision();
            // Iceberg takes the zone from the table's schema, whatever the file says.
            case TimeLogicalTypeAnnotation time ->
                wanted instanceof TimeLogicalTypeAnnotation other && other.getUnit() == time.getUnit();
            case TimestampLogicalTypeAnnotation timestamp ->
                wanted instanceof TimestampLogicalTypeAnnotation other && other.getUnit() == timestamp.getUnit();
            default -> found.equals(wanted);
        };
    }

    private static List<String> append(List<String> path, Type field) {
        return Stream.concat(path.stream(), Stream.of(field.getName())).toList();
    }
}
