package org.apache.nifi.processors.iceberg.batch;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

final class NestedBuilders {
    private NestedBuilders() {}

    static final class Structs extends VectorBuilder {
        private final List<VectorBuilder> fields;

        Structs(Types.StructType type, int capacity) {
            super(type, capacity);
            fields = type.fields().stream()
                    .map(field -> VectorBuilder.of(field.type(), capacity))
                    .toList();
        }

        @Override
        void grow(int newCapacity) {}

        @Override
        void setNull() {
            fields.forEach(VectorBuilder::appendNull);
        }

        @Override
        void set(Object value) {
            for (int field = 0; field < fields.size(); field++) {
                fields.get(field)
                        .append(
                                value instanceof StructLike struct
                                        ? struct.get(field, Object.class)
                                        : ((List<?>) value).get(field));
            }
        }

        @Override
        void set(Vector source, int row) {
            List<Vector> sourceFields = ((StructVector) source).fields();
            for (int field = 0; field < fields.size(); field++) {
                fields.get(field).append(sourceFields.get(field), row);
            }
        }

        @Override
        public long bytes() {
            return size + fields.stream().mapToLong(VectorBuilder::bytes).sum();
        }

        @Override
        public Vector build() {
            return new StructVector(
                    type.asStructType(),
                    size,
                    nulls,
                    fields.stream().map(VectorBuilder::build).toList());
        }
    }

    private abstract static class Ranges extends VectorBuilder {
        int[] offsets;

        Ranges(Type type, int capacity) {
            super(type, capacity);
            offsets = new int[capacity + 1];
        }

        @Override
        final void grow(int newCapacity) {
            offsets = Arrays.copyOf(offsets, newCapacity + 1);
        }

        @Override
        final void setNull() {
            offsets[size + 1] = offsets[size];
        }
    }

    static final class Lists extends Ranges {
        private final VectorBuilder elements;

        Lists(Types.ListType type, int capacity) {
            super(type, capacity);
            elements = VectorBuilder.of(type.elementType(), capacity);
        }

        @Override
        void set(Object value) {
            ((Collection<?>) value).forEach(elements::append);
            offsets[size + 1] = elements.size();
        }

        @Override
        void set(Vector source, int row) {
            ListVector list = (ListVector) source;
            for (int element = list.offsets()[row]; element < list.offsets()[row + 1]; element++) {
                elements.append(list.elements(), element);
            }
            offsets[size + 1] = elements.size();
        }

        @Override
        public long bytes() {
            return 4L * size + elements.bytes();
        }

        @Override
        public Vector build() {
            return new ListVector(type.asListType(), size, nulls, offsets, elements.build());
        }
    }

    static final class Maps extends Ranges {
        private final VectorBuilder keys;
        private final VectorBuilder values;

        Maps(Types.MapType type, int capacity) {
            super(type, capacity);
            keys = VectorBuilder.of(type.keyType(), capacity);
            values = VectorBuilder.of(type.valueType(), capacity);
        }

        @Override
        void set(Object value) {
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                keys.append(entry.getKey());
                values.append(entry.getValue());
            }
            offsets[size + 1] = keys.size();
        }

        @Override
        void set(Vector source, int row) {
            MapVector map = (MapVector) source;
            for (int entry = map.offsets()[row]; entry < map.offsets()[row + 1]; entry++) {
                keys.append(map.keys(), entry);
                values.append(map.values(), entry);
            }
            offsets[size + 1] = keys.size();
        }

        @Override
        public long bytes() {
            return 4L * size + keys.bytes() + values.bytes();
        }

        @Override
        public Vector build() {
            return new MapVector(type.asMapType(), size, nulls, offsets, keys.build(), values.build());
        }
    }
}
