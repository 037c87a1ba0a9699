package org.apache.nifi.processors.iceberg.read.column;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.ListVector;
import org.apache.nifi.processors.iceberg.batch.MapVector;
import org.apache.nifi.processors.iceberg.batch.StructVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.apache.nifi.processors.iceberg.read.file.StoredField.Shape;
import org.apache.nifi.processors.iceberg.read.file.StoredType;
import org.jspecify.annotations.Nullable;

/** Finds the table's columns in one file, by the specification's rules for column projection. For one thread. */
public final class FileColumns<S> {
    private static final MappedFields POSITION_DELETE_NAMES =
            MappingUtil.create(DeleteSchemaUtil.pathPosSchema()).asMappedFields();

    private final TableFields table;
    private final ContentFile<?> file;
    private final Map<Integer, Optional<Object>> partitionValues;
    private final StoredField<S> projection;
    private final Set<Integer> lostPartitionColumns;
    private final boolean mapped;

    /** Gives a field of a struct, from the struct's stored children. */
    @FunctionalInterface
    private interface FieldReader {
        Vector read(IntFunction<Vector> stored, int size, boolean @Nullable [] structNulls);
    }

    /** @param wanted all columns that will be asked for; one may be there several times, pruned differently */
    public FileColumns(TableFields table, ContentFile<?> file, StoredField<S> schema, List<Types.NestedField> wanted) {
        this.table = table;
        this.file = file;
        boolean positionDeletes = file.content() == FileContent.POSITION_DELETES;
        this.partitionValues = positionDeletes ? Map.of() : table.partitionValues(file);
        this.lostPartitionColumns = positionDeletes ? Set.of() : table.lostPartitionColumns(file);
        MappedFields mapping = positionDeletes ? POSITION_DELETE_NAMES : table.nameMapping();
        this.mapped = mapping != null;
        if (wanted.stream().anyMatch(field -> !MetadataColumns.isMetadataColumn(field.fieldId()))) {
            checkIds(schema, "its columns");
        }
        // A NULL in the partition may be a value that the import could not parse, so it yields to a column of the file.
        Set<Integer> reserved = partitionValues.entrySet().stream()
                .filter(value -> value.getValue().isPresent())
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
        this.projection = (mapping == null ? schema : MappedNames.withIds(schema, mapping, reserved)).select(wanted);
    }

    /** Going by position or by today's names would be a guess, and NULL in every row would hide the fault. */
    private void checkIds(StoredField<S> struct, String what) {
        if (!mapped
                && !struct.children().isEmpty()
                && struct.children().stream().allMatch(child -> child.id() == null)) {
            throw IcebergReadException.unsupported(what + " have no field ids, and the table property "
                    + TableProperties.DEFAULT_NAME_MAPPING + " does not give them any");
        }
    }

    /** The stored fields that have to be read. */
    public StoredField<S> projection() {
        return projection;
    }

    public Function<RowRun, Batch> batches(Types.StructType type) {
        List<Function<RowRun, Vector>> columns =
                type.fields().stream().map(this::column).toList();
        return run -> {
            List<Vector> vectors = new ArrayList<>(columns.size());
            columns.forEach(column -> vectors.add(column.apply(run)));
            return new Batch(type, vectors, run.size());
        };
    }

    Function<RowRun, Vector> column(Types.NestedField field) {
        if (MetadataColumns.isMetadataColumn(field.fieldId())) {
            return MetadataValues.of(field, table, file, () -> tableColumn(field.asOptional()));
        }
        return tableColumn(field);
    }

    private Function<RowRun, Vector> tableColumn(Types.NestedField field) {
        FieldReader reader = field(projection, field, field.name());
        return run -> reader.read(run::column, run.size(), null);
    }

    private FieldReader field(StoredField<S> struct, Types.NestedField field, String path) {
        int index = field.type().typeId() == Type.TypeID.UNKNOWN ? -1 : struct.indexOf(field.fieldId());
        if (index < 0) {
            ConstantColumn constant = new ConstantColumn(field.type(), absentValue(field, path));
            return (stored, size, structNulls) -> constant.rows(size, structNulls);
        }
        UnaryOperator<Vector> conversion = convert(struct.children().get(index), field.type(), path);
        return (stored, size, structNulls) ->
                checkRequired(conversion.apply(stored.apply(index)), field, path, structNulls);
    }

    private @Nullable Object absentValue(Types.NestedField field, String path) {
        Optional<Object> partitionValue = partitionValues.get(field.fieldId());
        if (field.type().typeId() == Type.TypeID.UNKNOWN) {
            return null;
        }
        if (lostPartitionColumns.contains(field.fieldId())) {
            throw IcebergReadException.data(
                    "it lacks the column " + path + ", and its manifest lacks the partition value");
        }
        if (partitionValue == null && file.content() == FileContent.EQUALITY_DELETES) {
            throw IcebergReadException.data("it lacks its key column " + path);
        }
        Object value = partitionValue == null ? field.initialDefault() : partitionValue.orElse(null);
        if (value == null && field.isRequired()) {
            throw IcebergReadException.data("it lacks the required column " + path + ", which has no default");
        }
        return value;
    }

    private static Vector checkRequired(
            Vector vector, Types.NestedField field, String path, boolean @Nullable [] structNulls) {
        if (field.isRequired() && vector.nulls() != null) {
            for (int row = 0; row < vector.size(); row++) {
                if (vector.isNull(row) && (structNulls == null || !structNulls[row])) {
                    throw IcebergReadException.data("the required column " + path + " holds a NULL");
                }
            }
        }
        return vector;
    }

    private UnaryOperator<Vector> convert(StoredField<S> stored, Type wanted, String path) {
        if (wanted.typeId() == Type.TypeID.UNKNOWN) {
            return vector -> Vector.constant(wanted, null, vector.size());
        }
        UnaryOperator<Vector> conversion =
                switch (stored.shape()) {
                    case VALUE -> value(stored.valueType(), wanted, path);
                    case SHREDDED_VARIANT -> UnaryOperator.identity();
                    case STRUCT -> {
                        if (wanted.isVariantType()) {
                            yield UnshreddedVariants.from(stored);
                        }
                        yield wanted.isStructType() ? struct(stored, wanted.asStructType(), path) : null;
                    }
                    case LIST -> {
                        if (wanted instanceof Types.MapType map
                                && map.isValueOptional()
                                && stored.indexOf(StoredField.LONE_KEY) == 0) {
                            yield keysAlone(stored, map, path);
                        }
                        yield wanted.isListType() ? list(stored, wanted.asListType(), path) : null;
                    }
                    case MAP -> wanted.isMapType() ? map(stored.children().getFirst(), wanted.asMapType(), path) : null;
                };
        if (conversion == null) {
            String form = stored.shape() == Shape.VALUE
                    ? stored.valueType().name()
                    : "a " + stored.shape().name().toLowerCase(Locale.ROOT);
            throw IcebergReadException.unsupported(
                    "column " + path + " is stored as " + form + ", which cannot be read as " + wanted);
        }
        return conversion;
    }

    private static @Nullable UnaryOperator<Vector> value(StoredType stored, Type wanted, String path) {
        UnaryOperator<Vector> conversion = ValueConversions.between(stored, wanted);
        if (conversion == null) {
            return null;
        }
        return vector -> {
            try {
                return conversion.apply(vector);
            } catch (ArithmeticException | IllegalArgumentException misfit) {
                throw IcebergReadException.data("a value of column " + path + ", stored as " + stored.name()
                        + ", does not fit " + wanted + ": " + misfit.getMessage());
            }
        };
    }

    private UnaryOperator<Vector> struct(StoredField<S> stored, Types.StructType wanted, String path) {
        checkIds(stored, "the fields of column " + path);
        List<FieldReader> readers = wanted.fields().stream()
                .map(field -> field(stored, field, path + "." + field.name()))
                .toList();
        return vector -> {
            List<Vector> children = ((StructVector) vector).fields();
            List<Vector> fields = readers.stream()
                    .map(reader -> reader.read(children::get, vector.size(), vector.nulls()))
                    .toList();
            return new StructVector(wanted, vector.size(), vector.nulls(), fields);
        };
    }

    private UnaryOperator<Vector> list(StoredField<S> stored, Types.ListType wanted, String path) {
        UnaryOperator<Vector> elements = part(stored, wanted, 0, path);
        return vector -> {
            ListVector list = (ListVector) vector;
            return new ListVector(wanted, list.size(), list.nulls(), list.offsets(), elements.apply(list.elements()));
        };
    }

    private UnaryOperator<Vector> map(StoredField<S> entry, Types.MapType wanted, String path) {
        UnaryOperator<Vector> keys = part(entry, wanted, 0, path);
        UnaryOperator<Vector> values = part(entry, wanted, 1, path);
        return vector -> {
            ListVector list = (ListVector) vector;
            List<Vector> entries = ((StructVector) list.elements()).fields();
            return new MapVector(
                    wanted,
                    list.size(),
                    list.nulls(),
                    list.offsets(),
                    keys.apply(entries.get(0)),
                    values.apply(entries.get(1)));
        };
    }

    private UnaryOperator<Vector> keysAlone(StoredField<S> stored, Types.MapType wanted, String path) {
        UnaryOperator<Vector> keys = part(stored, wanted, 0, path);
        return vector -> {
            ListVector list = (ListVector) vector;
            return new MapVector(
                    wanted,
                    list.size(),
                    list.nulls(),
                    list.offsets(),
                    keys.apply(list.elements()),
                    Vector.constant(wanted.valueType(), null, list.elements().size()));
        };
    }

    /** An element, key or value, which is found by position. */
    private UnaryOperator<Vector> part(StoredField<S> stored, Type.NestedType wanted, int position, String parentPath) {
        Types.NestedField field = wanted.fields().get(position);
        String path = parentPath + "." + field.name();
        UnaryOperator<Vector> conversion = convert(stored.children().get(position), field.type(), path);
        return vector -> checkRequired(conversion.apply(vector), field, path, null);
    }
}
