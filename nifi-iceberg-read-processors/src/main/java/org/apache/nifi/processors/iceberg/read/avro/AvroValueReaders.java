package org.apache.nifi.processors.iceberg.read.avro;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.Decoder;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.jspecify.annotations.Nullable;

/** Decodes Avro values into the forms that a {@link VectorBuilder} takes, and skips the fields that are not needed. */
final class AvroValueReaders {
    @FunctionalInterface
    interface Reader {
        @Nullable
        Object read(Decoder decoder) throws IOException;
    }

    private AvroValueReaders() {}

    static Reader of(StoredField<Schema> field) {
        Schema written = field.source();
        Schema schema = AvroFileSchema.withoutNull(written);
        Reader reader =
                switch (field.shape()) {
                    case VALUE -> value(schema);
                    case STRUCT -> record(field, schema);
                    case LIST, MAP ->
                        schema.getType() == Schema.Type.MAP
                                ? map(field.children().getFirst(), schema)
                                : array(of(field.children().getFirst()));
                    case SHREDDED_VARIANT ->
                        throw IcebergReadException.unsupported("it holds a shredded variant, which only Parquet may");
                };
        if (!written.isUnion() || schema.isUnion()) {
            return reader;
        }
        List<Schema> branches = written.getTypes();
        return decoder -> branches.get(decoder.readIndex()).getType() == Schema.Type.NULL ? null : reader.read(decoder);
    }

    private static Reader value(Schema schema) {
        return switch (schema.getType()) {
            case BOOLEAN -> Decoder::readBoolean;
            case INT -> Decoder::readInt;
            case LONG -> Decoder::readLong;
            case FLOAT -> Decoder::readFloat;
            case DOUBLE -> Decoder::readDouble;
            case STRING, BYTES -> decoder -> fixed(decoder, ReadLimits.allocatable(decoder.readLong(), "a value"));
            case FIXED -> decoder -> fixed(decoder, schema.getFixedSize());
            case ENUM -> decoder -> schema.getEnumSymbols().get(decoder.readEnum());
            default -> skip(schema);
        };
    }

    private static byte[] fixed(Decoder decoder, int length) throws IOException {
        byte[] bytes = new byte[length];
        decoder.readFixed(bytes);
        return bytes;
    }

    private static Reader skip(Schema schema) {
        return decoder -> {
            GenericDatumReader.skip(schema, decoder);
            return null;
        };
    }

    private static Reader record(StoredField<Schema> struct, Schema schema) {
        List<Schema.Field> written = schema.getFields();
        int[] targets =
                written.stream().mapToInt(field -> struct.indexOf(field.name())).toArray();
        Reader[] readers = new Reader[targets.length];
        Arrays.setAll(
                readers,
                index -> targets[index] < 0
                        ? skip(written.get(index).schema())
                        : of(struct.children().get(targets[index])));
        return decoder -> {
            @Nullable Object[] values = new Object[struct.children().size()];
            for (int index = 0; index < readers.length; index++) {
                Object value = readers[index].read(decoder);
                if (targets[index] >= 0) {
                    values[targets[index]] = value;
                }
            }
            return Arrays.asList(values);
        };
    }

    private static Reader array(Reader element) {
        return decoder -> {
            List<@Nullable Object> elements = new ArrayList<>();
            for (long count = decoder.readArrayStart(); count > 0; count = decoder.arrayNext()) {
                for (long index = 0; index < count; index++) {
                    elements.add(element.read(decoder));
                }
            }
            return elements;
        };
    }

    /** A map is written just like an array of its entries. */
    private static Reader map(StoredField<Schema> entry, Schema schema) {
        Reader key = of(entry.children().getFirst());
        Reader value = entry.children().size() > 1 ? of(entry.children().get(1)) : skip(schema.getValueType());
        return array(decoder -> Arrays.asList(key.read(decoder), value.read(decoder)));
    }
}
