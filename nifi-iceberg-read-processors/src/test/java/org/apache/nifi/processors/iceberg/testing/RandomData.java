package org.apache.nifi.processors.iceberg.testing;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.variants.ShreddedObject;
import org.apache.iceberg.variants.ValueArray;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.VariantValue;
import org.apache.iceberg.variants.Variants;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.VariantValues;
import org.apache.nifi.processors.iceberg.batch.Vector;

/**
 * Seeded schemas and values, in the form that {@link Vector#get} gives. Columns differ in how many distinct values and
 * NULLs they have, so that files get both dictionaries and plain pages.
 */
public final class RandomData {
    private static final long SECONDS_TO_YEAR_1 = -62_135_596_800L;
    private static final long SECONDS_TO_YEAR_10000 = 253_402_300_800L;
    private static final long MICROS_PER_DAY = 86_400_000_000L;
    private static final List<String> TEXTS = List.of(
            "", " ", "a", "abc ", "\"quoted\"", "a,b", "line\nbreak", "back\\slash", "\0", "東京", "😀", "\uFFFD", "é");
    private static final double[] DOUBLES = {
        0.0,
        -0.0,
        Double.NaN,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        Double.MIN_VALUE,
        Double.MAX_VALUE,
        Float.MAX_VALUE,
        0.1
    };

    private final Random random;
    private final int formatVersion;
    private final long salt;
    private int nextId = 1;

    /** Version 3 adds nanosecond timestamps, and variants, which Iceberg cannot write to ORC. */
    public RandomData(long seed, int formatVersion) {
        this.random = new Random(new SplittableRandom(seed).nextLong());
        this.formatVersion = formatVersion;
        this.salt = random.nextLong();
    }

    public Random random() {
        return random;
    }

    public <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** A required long {@code id}, then columns that are nested up to a depth. */
    public Schema schema(int columns, int depth) {
        List<Types.NestedField> fields =
                new ArrayList<>(List.of(Types.NestedField.required(nextId++, "id", Types.LongType.get())));
        IntStream.range(0, columns).forEach(column -> fields.add(field(depth)));
        return new Schema(fields);
    }

    private Types.NestedField field(int depth) {
        int id = nextId++;
        return random.nextInt(4) == 0
                ? Types.NestedField.required(id, "c" + id, type(depth))
                : Types.NestedField.optional(id, "c" + id, type(depth));
    }

    public Type type(int depth) {
        boolean required = random.nextInt(3) == 0;
        return switch (random.nextInt(depth == 0 ? 3 : 0, 8)) {
            case 0 ->
                Types.StructType.of(IntStream.range(0, random.nextInt(1, 4))
                        .mapToObj(index -> field(depth - 1))
                        .toList());
            case 1 ->
                required
                        ? Types.ListType.ofRequired(nextId++, type(depth - 1))
                        : Types.ListType.ofOptional(nextId++, type(depth - 1));
            case 2 ->
                required
                        ? Types.MapType.ofRequired(nextId++, nextId++, primitive(), type(depth - 1))
                        : Types.MapType.ofOptional(nextId++, nextId++, primitive(), type(depth - 1));
            default -> formatVersion >= 3 && random.nextInt(15) == 0 ? Types.VariantType.get() : primitive();
        };
    }

    public Type primitive() {
        int precision = oneOf(List.of(1, 9, 10, 18, 19, 38));
        List<Type> types = new ArrayList<>(List.of(
                Types.BooleanType.get(),
                Types.IntegerType.get(),
                Types.LongType.get(),
                Types.FloatType.get(),
                Types.DoubleType.get(),
                Types.DecimalType.of(precision, random.nextInt(precision + 1)),
                Types.DecimalType.of(precision, 0),
                Types.DateType.get(),
                Types.TimeType.get(),
                Types.TimestampType.withZone(),
                Types.TimestampType.withoutZone(),
                Types.StringType.get(),
                Types.StringType.get(),
                Types.UUIDType.get(),
                Types.FixedType.ofLength(random.nextInt(1, 20)),
                Types.BinaryType.get()));
        if (formatVersion >= 3) {
            types.addAll(List.of(Types.TimestampNanoType.withZone(), Types.TimestampNanoType.withoutZone()));
        }
        return oneOf(types);
    }

    /** A list that may be changed. */
    public List<Object> row(Types.StructType type) {
        List<Object> row = new ArrayList<>();
        type.fields().forEach(field -> row.add(value(field)));
        return row;
    }

    public Object value(Types.NestedField field) {
        SplittableRandom habits = new SplittableRandom(salt + field.fieldId());
        int nullPercent = new int[] {0, 0, 10, 10, 40, 97}[habits.nextInt(6)];
        int distinct = new int[] {2, 20, 700, Integer.MAX_VALUE}[habits.nextInt(4)];
        if (field.isOptional() && random.nextInt(100) < nullPercent) {
            return null;
        }
        return switch (field.type()) {
            case Types.StructType struct -> row(struct);
            case Types.ListType list ->
                Batches.row(IntStream.range(0, length())
                        .mapToObj(index -> value(list.fields().getFirst()))
                        .toArray());
            case Types.MapType map -> {
                Map<Object, Object> entries = new LinkedHashMap<>();
                IntStream.range(0, length())
                        .forEach(index -> entries.put(
                                value(map.fields().get(0)), value(map.fields().get(1))));
                yield entries;
            }
            default -> leaf(field.type(), new SplittableRandom(habits.nextLong() + random.nextInt(distinct)));
        };
    }

    private int length() {
        return random.nextInt(random.nextInt(30) == 0 ? 12 : 4);
    }

    private static Object leaf(Type type, SplittableRandom source) {
        boolean edge = source.nextInt(6) == 0;
        long number = edge
                ? (source.nextBoolean() ? Long.MIN_VALUE : Long.MAX_VALUE)
                : source.nextLong() >> source.nextInt(64);
        return switch (type.typeId()) {
            case BOOLEAN -> source.nextBoolean();
            case INTEGER -> Math.clamp(number >> 16, Integer.MIN_VALUE, Integer.MAX_VALUE);
            case LONG -> number;
            case FLOAT -> (float) (edge ? DOUBLES[source.nextInt(DOUBLES.length)] : number / 7.0);
            case DOUBLE -> edge ? DOUBLES[source.nextInt(DOUBLES.length)] : number / 7.0;
            case DECIMAL -> decimal((Types.DecimalType) type, edge, source);
            case DATE ->
                Math.clamp(
                        number >> 32, (int) (SECONDS_TO_YEAR_1 / 86_400), (int) (SECONDS_TO_YEAR_10000 / 86_400) - 1);
            case TIME -> edge ? (number < 0 ? 0 : MICROS_PER_DAY - 1) : source.nextLong(MICROS_PER_DAY);
            case TIMESTAMP ->
                outsideLastSecondOf1969(
                        Math.clamp(number, SECONDS_TO_YEAR_1 * 1_000_000, SECONDS_TO_YEAR_10000 * 1_000_000 - 1),
                        1_000_000);
            case TIMESTAMP_NANO -> outsideLastSecondOf1969(number / 2, 1_000_000_000);
            case STRING ->
                TEXTS.get(source.nextInt(TEXTS.size()))
                        + (edge ? "" : Long.toString(number, 36).repeat(source.nextInt(1, 4)));
            case UUID -> new UUID(source.nextLong(), number);
            case FIXED -> bytes(((Types.FixedType) type).length(), source);
            case BINARY -> bytes(source.nextInt(edge ? 1 : 30), source);
            case VARIANT -> variant(number, source);
            default -> throw new IllegalArgumentException("No random values of type " + type);
        };
    }

    /** ORC's encoding cannot tell that second from the next. */
    private static long outsideLastSecondOf1969(long value, long perSecond) {
        return value < 0 && value > -perSecond ? value - perSecond : value;
    }

    private static BigDecimal decimal(Types.DecimalType type, boolean largest, SplittableRandom source) {
        StringBuilder digits = new StringBuilder(source.nextBoolean() ? "-" : "");
        IntStream.range(0, largest ? type.precision() : source.nextInt(type.precision()) + 1)
                .forEach(digit -> digits.append(largest ? 9 : source.nextInt(10)));
        return new BigDecimal(new BigInteger(digits.toString()), type.scale());
    }

    private static ByteBuffer bytes(int length, SplittableRandom source) {
        byte[] bytes = new byte[length];
        source.nextBytes(bytes);
        return ByteBuffer.wrap(bytes);
    }

    private static ByteBuffer variant(long number, SplittableRandom source) {
        VariantMetadata metadata = Variants.metadata("a", "b");
        ValueArray array = Variants.array();
        array.add(Variants.of(number));
        array.add(Variants.ofNull());
        ShreddedObject object = Variants.object(metadata);
        object.put("a", Variants.of(TEXTS.get(source.nextInt(TEXTS.size()))));
        object.put("b", array);
        List<VariantValue> values = List.of(object, array, Variants.of(number), Variants.of(true), Variants.ofNull());
        return ByteBuffer.wrap(VariantValues.toBytes(Variant.of(metadata, values.get(source.nextInt(values.size())))));
    }

    /** A row as Iceberg's generic writers take it. */
    public static Record toRecord(Types.StructType type, List<?> row) {
        Record record = GenericRecord.create(type);
        for (int position = 0; position < row.size(); position++) {
            record.set(position, toGeneric(type.fields().get(position).type(), row.get(position)));
        }
        return record;
    }

    private static Object toGeneric(Type type, Object value) {
        if (value == null) {
            return null;
        }
        return switch (type) {
            case Types.StructType struct -> toRecord(struct, (List<?>) value);
            case Types.ListType list ->
                ((List<?>) value)
                        .stream()
                                .map(element -> toGeneric(list.elementType(), element))
                                .toList();
            case Types.MapType map -> {
                Map<Object, Object> entries = new LinkedHashMap<>();
                ((Map<?, ?>) value)
                        .forEach((key, entry) ->
                                entries.put(toGeneric(map.keyType(), key), toGeneric(map.valueType(), entry)));
                yield entries;
            }
            case Types.DateType date -> DateTimeUtil.dateFromDays((Integer) value);
            case Types.TimeType time -> DateTimeUtil.timeFromMicros((Long) value);
            case Types.TimestampType micros ->
                micros.shouldAdjustToUTC()
                        ? DateTimeUtil.timestamptzFromMicros((Long) value)
                        : DateTimeUtil.timestampFromMicros((Long) value);
            case Types.TimestampNanoType nanos ->
                nanos.shouldAdjustToUTC()
                        ? DateTimeUtil.timestamptzFromNanos((Long) value)
                        : DateTimeUtil.timestampFromNanos((Long) value);
            case Types.FixedType fixed -> ByteBuffers.toByteArray((ByteBuffer) value);
            case Types.VariantType variant -> VariantValues.read((BytesVector) Vector.constant(type, value, 1), 0);
            default -> value instanceof ByteBuffer bytes ? bytes.duplicate() : value;
        };
    }
}
