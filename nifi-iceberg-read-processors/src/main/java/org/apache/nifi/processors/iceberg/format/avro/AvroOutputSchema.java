package org.apache.nifi.processors.iceberg.format.avro;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.format.encode.FieldNames;

/** The Avro schema of a row. A renamed field keeps its own name as an alias, and a map whose keys are not strings is an array of pairs. */
public final class AvroOutputSchema {
    private static final String NAMESPACE = "org.apache.nifi";

    private final Function<Type, Schema> leaves;
    private int records;

    private AvroOutputSchema(Function<Type, Schema> leaves) {
        this.leaves = leaves;
    }

    /** @param leaves gives the schema of each type that is not nested */
    public static Schema of(Types.StructType type, Function<Type, Schema> leaves) {
        return new AvroOutputSchema(leaves).record("nifiRecord", type);
    }

    /** The schema that holds every value of a type that is not nested. A variant is its JSON text. */
    public static Schema exact(Type type) {
        return switch (type) {
            case Types.BooleanType ignored -> Schema.create(Schema.Type.BOOLEAN);
            case Types.IntegerType ignored -> Schema.create(Schema.Type.INT);
            case Types.LongType ignored -> Schema.create(Schema.Type.LONG);
            case Types.FloatType ignored -> Schema.create(Schema.Type.FLOAT);
            case Types.DoubleType ignored -> Schema.create(Schema.Type.DOUBLE);
            case Types.DecimalType decimal ->
                LogicalTypes.decimal(Math.max(decimal.precision(), decimal.scale()), decimal.scale())
                        .addToSchema(Schema.create(Schema.Type.BYTES));
            case Types.DateType ignored -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
            case Types.TimeType ignored -> LogicalTypes.timeMicros().addToSchema(Schema.create(Schema.Type.LONG));
            case Types.TimestampType micros ->
                (micros.shouldAdjustToUTC() ? LogicalTypes.timestampMicros() : LogicalTypes.localTimestampMicros())
                        .addToSchema(Schema.create(Schema.Type.LONG));
            case Types.TimestampNanoType nanos ->
                (nanos.shouldAdjustToUTC() ? LogicalTypes.timestampNanos() : LogicalTypes.localTimestampNanos())
                        .addToSchema(Schema.create(Schema.Type.LONG));
            case Types.UUIDType ignored -> LogicalTypes.uuid().addToSchema(Schema.create(Schema.Type.STRING));
            case Types.StringType ignored -> Schema.create(Schema.Type.STRING);
            case Types.VariantType ignored -> Schema.create(Schema.Type.STRING);
            case Types.UnknownType ignored -> Schema.create(Schema.Type.STRING);
            case Types.FixedType fixed -> Schema.createFixed("fixed" + fixed.length(), null, NAMESPACE, fixed.length());
            default -> Schema.create(Schema.Type.BYTES);
        };
    }

    /** The pair that stands for one entry of a map whose keys are not strings. */
    public static Types.StructType entryType(Types.MapType map) {
        return Types.StructType.of(map.fields());
    }

    private Schema record(String name, Types.StructType type) {
        List<String> originals = FieldNames.unique(type);
        List<String> names = FieldNames.forAvro(type);
        List<Schema.Field> fields = new ArrayList<>();
        for (int position = 0; position < names.size(); position++) {
            Types.NestedField source = type.fields().get(position);
            Schema.Field field = new Schema.Field(
                    names.get(position), field(source), null, source.isOptional() ? JsonProperties.NULL_VALUE : null);
            if (!field.name().equals(originals.get(position))) {
                field.addAlias(originals.get(position));
            }
            fields.add(field);
        }
        return Schema.createRecord(name, null, NAMESPACE, false, fields);
    }

    private Schema field(Types.NestedField field) {
        Schema schema =
                switch (field.type()) {
                    case Types.StructType struct -> record("struct" + ++records, struct);
                    case Types.ListType list ->
                        Schema.createArray(field(list.fields().getFirst()));
                    case Types.MapType map ->
                        map.keyType().typeId() == Type.TypeID.STRING
                                ? Schema.createMap(field(map.fields().getLast()))
                                : Schema.createArray(record("entry" + ++records, entryType(map)));
                    default -> leaves.apply(field.type());
                };
        return field.isOptional() ? Schema.createUnion(Schema.create(Schema.Type.NULL), schema) : schema;
    }
}
