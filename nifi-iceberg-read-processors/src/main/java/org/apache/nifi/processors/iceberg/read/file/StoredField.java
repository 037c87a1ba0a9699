package org.apache.nifi.processors.iceberg.read.file;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * A node of a file's own schema, in the same terms for every format. A list has one child. So has a map: a struct of the
 * key and the value.
 *
 * @param type of a {@link Shape#VALUE}
 * @param source what the format's reader needs to find the values
 */
public record StoredField<S>(
        @Nullable Integer id,
        String name,
        Shape shape,
        @Nullable StoredType type,
        List<StoredField<S>> children,
        S source) {

    /** The name of the element of a list that is stored as a map without values. */
    public static final String LONE_KEY = "key";

    public enum Shape {
        VALUE,
        STRUCT,
        LIST,
        MAP,
        /** A struct that its reader puts together as a variant. */
        SHREDDED_VARIANT
    }

    public static <S> StoredField<S> value(@Nullable Integer id, String name, StoredType type, S source) {
        return new StoredField<>(id, name, Shape.VALUE, type, List.of(), source);
    }

    public static <S> StoredField<S> nested(
            @Nullable Integer id, String name, Shape shape, List<StoredField<S>> children, S source) {
        return new StoredField<>(id, name, shape, null, children, source);
    }

    public StoredType valueType() {
        return Objects.requireNonNull(type);
    }

    /** The position of the child with a field id, or -1. */
    public int indexOf(int fieldId) {
        for (int index = 0; index < children.size(); index++) {
            Integer childId = children.get(index).id();
            if (childId != null && childId == fieldId) {
                return index;
            }
        }
        return -1;
    }

    /** The position of the child with a name, or -1. */
    public int indexOf(String childName) {
        return children.stream().map(StoredField::name).toList().indexOf(childName);
    }

    /** This field and all below it, parents first. */
    public Stream<StoredField<S>> tree() {
        return Stream.concat(Stream.of(this), children.stream().flatMap(StoredField::tree));
    }

    /** The type of the vectors that the file's reader gives. A map comes as a list of its entries. */
    public Type vectorType() {
        return switch (shape) {
            case VALUE -> valueType().vectorType();
            case SHREDDED_VARIANT -> Types.VariantType.get();
            case LIST, MAP -> Types.ListType.ofOptional(0, children.getFirst().vectorType());
            case STRUCT ->
                Types.StructType.of(IntStream.range(0, children.size())
                        .mapToObj(index -> Types.NestedField.optional(
                                index, "f" + index, children.get(index).vectorType()))
                        .toList());
        };
    }

    public StoredField<S> withId(int fieldId) {
        return new StoredField<>(fieldId, name, shape, type, children, source);
    }

    /** Only the children of a struct that at least one of the fields needs. */
    public StoredField<S> select(List<Types.NestedField> wanted) {
        Map<Integer, List<Type>> wantedByIndex = new TreeMap<>();
        for (Types.NestedField field : wanted) {
            int index = indexOf(field.fieldId());
            if (index >= 0 && field.type().typeId() != Type.TypeID.UNKNOWN) {
                wantedByIndex
                        .computeIfAbsent(index, unused -> new ArrayList<>())
                        .add(field.type());
            }
        }
        return withChildren(wantedByIndex.entrySet().stream()
                .map(entry -> children.get(entry.getKey()).prune(entry.getValue()))
                .toList());
    }

    private StoredField<S> prune(List<Type> wanted) {
        Type first = wanted.getFirst();
        if (shape == Shape.VALUE) {
            return value(id, name, valueType().labelledFor(first), source);
        }
        if (shape == Shape.STRUCT && first.isVariantType()) {
            return indexOf("typed_value") < 0 ? this : nested(id, name, Shape.SHREDDED_VARIANT, children, source);
        }
        if (shape == Shape.STRUCT && first.isStructType()) {
            StoredField<S> selected = select(wanted.stream()
                    .flatMap(struct -> struct.asStructType().fields().stream())
                    .toList());
            return selected.children.isEmpty() ? smallest() : selected;
        }
        if (shape == Shape.LIST && (first.isListType() || first.isMapType())) {
            return withChildren(List.of(children.getFirst().prune(partsOf(wanted, 0))));
        }
        if (shape == Shape.MAP && first.isMapType()) {
            StoredField<S> entry = children.getFirst();
            return withChildren(List.of(entry.withChildren(List.of(
                    entry.children.get(0).prune(partsOf(wanted, 0)),
                    entry.children.get(1).prune(partsOf(wanted, 1))))));
        }
        return this;
    }

    private static List<Type> partsOf(List<Type> types, int position) {
        return types.stream()
                .map(type -> type.asNestedType().fields().get(position).type())
                .toList();
    }

    /** Keeps one value below, because Parquet records whether a struct is NULL only along with its values. */
    private StoredField<S> smallest() {
        if (shape == Shape.MAP) {
            StoredField<S> entry = children.getFirst();
            return withChildren(
                    List.of(entry.withChildren(List.of(entry.children.getFirst().smallest()))));
        }
        return withChildren(
                children.stream()
                        .min(Comparator.comparingLong(child -> child.tree().count()))
                        .map(StoredField::smallest)
                        .stream()
                        .toList());
    }

    public StoredField<S> withChildren(List<StoredField<S>> replaced) {
        return new StoredField<>(id, name, shape, type, replaced, source);
    }
}
