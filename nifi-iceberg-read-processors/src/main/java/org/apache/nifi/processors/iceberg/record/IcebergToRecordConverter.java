package org.apache.nifi.processors.iceberg.record;

import java.time.LocalTime;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.ListVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.MapVector;
import org.apache.nifi.processors.iceberg.batch.StructVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.format.avro.AvroOutputSchema;
import org.apache.nifi.processors.iceberg.format.text.ValueText;
import org.apache.nifi.serialization.record.Record;
import org.jspecify.annotations.Nullable;

/** Turns the rows of batches into Records, with each value in the form that a family of writers carries best. */
final class IcebergToRecordConverter {
    private final Types.StructType type;
    private final RecordSchemas schemas;
    private final WriterFamily family;
    private final BooleanSupplier printsClockTime;
    private final Map<Types.StructType, FieldValues.Layout> layouts = new ConcurrentHashMap<>();

    IcebergToRecordConverter(
            Types.StructType type, RecordSchemas schemas, WriterFamily family, BooleanSupplier printsClockTime) {
        this.printsClockTime = printsClockTime;
        this.type = type;
        this.schemas = schemas;
        this.family = family;
    }

    /** Gives a new Record for each row that it is asked for, as a writer may keep them. */
    IntFunction<Record> records(Batch batch) {
        return records(type, batch.columns(), "");
    }

    /** One row of the leading vectors, which is not worth preparing for. */
    Record record(FieldValues.Layout layout, List<Vector> vectors, int row) {
        @Nullable Object[] values = new Object[layout.names().size()];
        for (int field = 0; field < values.length; field++) {
            values[field] =
                    values(vectors.get(field), layout.names().get(field)).get(row);
        }
        return new ArrayRecord(layout, values);
    }

    FieldValues.Layout layoutOf(Types.StructType struct) {
        return layouts.computeIfAbsent(
                struct, key -> FieldValues.Layout.of(schemas.of(key, family == WriterFamily.AVRO)));
    }

    private IntFunction<Record> records(Types.StructType struct, List<Vector> vectors, String prefix) {
        FieldValues.Layout layout = layoutOf(struct);
        Values[] fields = new Values[vectors.size()];
        Arrays.setAll(
                fields,
                field -> values(
                        vectors.get(field), prefix + struct.fields().get(field).name()));
        return row -> {
            @Nullable Object[] values = new Object[fields.length];
            for (int field = 0; field < fields.length; field++) {
                values[field] = fields[field].get(row);
            }
            return new ArrayRecord(layout, values);
        };
    }

    private Values values(Vector vector, String column) {
        Values present = isText(vector.type()) ? ValueText.of(vector)::apply : present(vector, column);
        boolean[] nulls = vector.nulls();
        return nulls == null ? present : row -> nulls[row] ? null : present.get(row);
    }

    private boolean isText(Type valueType) {
        return switch (valueType.typeId()) {
            case VARIANT -> true;
            case DECIMAL, FIXED, BINARY, GEOMETRY, GEOGRAPHY, STRUCT, LIST, MAP -> family == WriterFamily.TEXT;
            default -> schemas.isIsoText(valueType);
        };
    }

    private Values present(Vector vector, String column) {
        return switch (vector) {
            case LongVector longs -> longs(longs, new NifiTemporals(family, printsClockTime, column));
            case BytesVector bytes ->
                switch (bytes.type().typeId()) {
                    case STRING -> strings(bytes);
                    case UUID -> bytes::uuid;
                    default -> bytes::copy;
                };
            case StructVector struct -> records(struct.type().asStructType(), struct.fields(), column + ".")::apply;
            case ListVector list -> arrays(list.offsets(), values(list.elements(), column));
            case MapVector map -> maps(map, column);
            default -> vector::get;
        };
    }

    private static Values longs(LongVector vector, NifiTemporals temporals) {
        long[] values = vector.values();
        return switch (vector.type()) {
            case Types.DateType date -> row -> temporals.date(values[row]);
            case Types.TimeType time -> row -> LocalTime.ofNanoOfDay(values[row] * 1000);
            case Types.TimestampType micros -> row -> temporals.timestamp(values[row], micros.shouldAdjustToUTC());
            case Types.TimestampNanoType nanos ->
                row -> temporals.timestampNanos(values[row], nanos.shouldAdjustToUTC());
            default -> vector::get;
        };
    }

    private static Values strings(BytesVector vector) {
        BytesVector dictionary = vector.dictionary();
        int[] codes = vector.codes();
        if (dictionary == null || codes == null || dictionary.size() > vector.size()) {
            return vector::string;
        }
        String[] entries = new String[dictionary.size()];
        Arrays.setAll(entries, dictionary::string);
        return row -> entries[codes[row]];
    }

    private static Values arrays(int[] offsets, Values elements) {
        return row -> {
            @Nullable Object[] array = new Object[offsets[row + 1] - offsets[row]];
            for (int index = 0; index < array.length; index++) {
                array[index] = elements.get(offsets[row] + index);
            }
            return array;
        };
    }

    private Values maps(MapVector map, String column) {
        int[] offsets = map.offsets();
        if (map.keys().type().typeId() != Type.TypeID.STRING) {
            Types.StructType entry = AvroOutputSchema.entryType(map.type().asMapType());
            return arrays(offsets, records(entry, List.of(map.keys(), map.values()), column + ".")::apply);
        }
        Values keys = values(map.keys(), column);
        Values values = values(map.values(), column);
        return row -> {
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            for (int entry = offsets[row]; entry < offsets[row + 1]; entry++) {
                entries.put(keys.get(entry), values.get(entry));
            }
            return entries;
        };
    }

    private interface Values {
        @Nullable
        Object get(int row);
    }
}
