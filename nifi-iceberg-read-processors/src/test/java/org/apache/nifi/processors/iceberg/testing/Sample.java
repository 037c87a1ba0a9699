package org.apache.nifi.processors.iceberg.testing;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.format.encode.RowWriter;
import org.apache.nifi.processors.iceberg.work.Source;

/** Rows for a writer to carry, in the form that {@code Vector#get} gives. */
public record Sample(String name, Types.StructType type, List<List<Object>> rows) {
    private static final List<String> NAMES =
            List.of("id", "a.b", "a_b", "$data", "two words", "1st", "città", "q\"uote", "new\nline", "x,y");

    /** One column of the given values. */
    public static Sample of(Type type, Object... values) {
        return new Sample(
                type.toString(),
                Types.StructType.of(Types.NestedField.optional(100, "c", type)),
                Arrays.stream(values)
                        .map(value -> Batches.row(new Object[] {value}))
                        .toList());
    }

    /** The current rows of each table of the corpus, but for variants, which it has only as text. */
    public static Stream<Sample> corpus() {
        return Corpus.cases().stream()
                .map(table -> {
                    Types.StructType type = table.table().schema().asStruct();
                    return new Sample(table.toString(), type, table.expected("expected.jsonl", type));
                })
                .filter(sample -> !sample.type().toString().contains("variant"));
    }

    /** Random rows under awkward names, and the ends of the ranges that table files cannot reach. */
    public static Stream<Sample> random() {
        Types.StructType ends = Types.StructType.of(
                Types.NestedField.required(1, "date", Types.DateType.get()),
                Types.NestedField.required(2, "micros", Types.TimestampType.withZone()),
                Types.NestedField.required(3, "nanos", Types.TimestampNanoType.withoutZone()));
        List<List<Object>> rows = List.of(
                List.of(Integer.MIN_VALUE, Long.MIN_VALUE, Long.MIN_VALUE),
                List.of(Integer.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE));
        return Stream.concat(
                Stream.of(new Sample("ends", ends, rows)),
                IntStream.range(0, Integer.getInteger("samples", 40)).mapToObj(seed -> random(seed, seed * 7 % 60)));
    }

    public static Sample random(int seed, int rows) {
        RandomData data = new RandomData(seed, 3);
        Types.StructType type =
                awkward(data.schema(8, 3).asStruct(), data.random()).asStructType();
        return new Sample(
                "seed " + seed,
                type,
                Stream.generate(() -> data.row(type)).limit(rows).toList());
    }

    public Source<Batch> batches(int rowsPerBatch) {
        List<Batch> batches = new ArrayList<>();
        for (int from = 0; from < rows.size(); from += rowsPerBatch) {
            batches.add(Batches.of(type, rows.subList(from, Math.min(rows.size(), from + rowsPerBatch))));
        }
        return Source.of(batches);
    }

    public byte[] writtenBy(RowWriter writer) {
        return write(writer, batches(Math.max(7, rows.size() / 9)));
    }

    public static byte[] write(RowWriter writer, Source<Batch> batches) {
        try {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            writer.write(batches, out);
            return out.toByteArray();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public String toString() {
        return name;
    }

    /** Also turns variants, which do not come back from their JSON as the same bytes, into strings. */
    private static Type awkward(Type type, Random random) {
        List<String> names = new ArrayList<>(NAMES);
        Collections.shuffle(names, random);
        return switch (type) {
            case Types.StructType struct ->
                Types.StructType.of(struct.fields().stream()
                        .map(field -> Types.NestedField.from(field)
                                .withName(names.removeLast())
                                .ofType(awkward(field.type(), random))
                                .build())
                        .toList());
            case Types.ListType list ->
                list.isElementOptional()
                        ? Types.ListType.ofOptional(list.elementId(), awkward(list.elementType(), random))
                        : Types.ListType.ofRequired(list.elementId(), awkward(list.elementType(), random));
            case Types.MapType map ->
                map.isValueOptional()
                        ? Types.MapType.ofOptional(
                                map.keyId(), map.valueId(), map.keyType(), awkward(map.valueType(), random))
                        : Types.MapType.ofRequired(
                                map.keyId(), map.valueId(), map.keyType(), awkward(map.valueType(), random));
            default -> type.isVariantType() ? Types.StringType.get() : type;
        };
    }
}
