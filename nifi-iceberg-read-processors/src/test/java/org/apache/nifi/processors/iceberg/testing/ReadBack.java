package org.apache.nifi.processors.iceberg.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.IndexedRecord;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.QuoteMode;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;

/** Reads output with other people's parsers, into the form that {@code Vector#get} gives. Fields are taken by position. */
public final class ReadBack {
    private static final JsonFactory JSON = new JsonFactory();

    private ReadBack() {}

    /** Objects that follow each other, or an array of them. */
    public static List<List<Object>> json(Types.StructType type, byte[] content) throws IOException {
        List<Object> rows = new ArrayList<>();
        try (JsonParser parser = JSON.createParser(content)) {
            while (parser.nextToken() != null) {
                Object tree = tree(parser);
                rows.addAll(tree instanceof List<?> array ? array : List.of(tree));
            }
        }
        return rows.stream().map(row -> row(type, row)).toList();
    }

    public static List<List<Object>> csv(Types.StructType type, byte[] content) throws IOException {
        CSVFormat format =
                CSVFormat.RFC4180.builder().setQuoteMode(QuoteMode.ALL_NON_NULL).get();
        try (CSVParser parser = CSVParser.parse(new String(content, StandardCharsets.UTF_8), format)) {
            return parser.stream()
                    .skip(1)
                    .map(line -> row(type, Arrays.asList(line.values())))
                    .toList();
        }
    }

    public static List<List<Object>> avro(Types.StructType type, byte[] content) throws IOException {
        List<List<Object>> rows = new ArrayList<>();
        try (DataFileStream<Object> file =
                new DataFileStream<>(new ByteArrayInputStream(content), new GenericDatumReader<>())) {
            file.forEach(row -> rows.add(row(type, row)));
        }
        return rows;
    }

    public static List<List<Object>> parquet(Types.StructType type, Path file) throws IOException {
        List<List<Object>> rows = new ArrayList<>();
        ParquetReadOptions options =
                ParquetReadOptions.builder().usePageChecksumVerification(true).build();
        try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file), options)) {
            MessageType schema = reader.getFileMetaData().getSchema();
            for (PageReadStore pages = reader.readNextRowGroup(); pages != null; pages = reader.readNextRowGroup()) {
                RecordReader<Group> groups = new ColumnIOFactory()
                        .getColumnIO(schema)
                        .getRecordReader(pages, new GroupRecordConverter(schema));
                for (long row = 0; row < pages.getRowCount(); row++) {
                    rows.add(row(type, tree(groups.read())));
                }
            }
        }
        return rows;
    }

    /** Numbers stay text, so that no digit and no sign is lost. */
    private static Object tree(JsonParser parser) throws IOException {
        if (parser.currentToken() == JsonToken.START_OBJECT) {
            Map<String, Object> object = new LinkedHashMap<>();
            while (parser.nextToken() != JsonToken.END_OBJECT) {
                String name = parser.currentName();
                parser.nextToken();
                object.put(name, tree(parser));
            }
            return object;
        }
        if (parser.currentToken() == JsonToken.START_ARRAY) {
            List<Object> array = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                array.add(tree(parser));
            }
            return array;
        }
        return parser.currentToken() == JsonToken.VALUE_NULL ? null : parser.getText();
    }

    private static List<Object> tree(Group group) {
        GroupType type = group.getType();
        List<Object> values = new ArrayList<>();
        if (type.getType(0).isRepetition(org.apache.parquet.schema.Type.Repetition.REPEATED)) {
            for (int item = 0; item < group.getFieldRepetitionCount(0); item++) {
                List<Object> fields = tree(group.getGroup(0, item));
                values.add(fields.size() == 1 ? fields.getFirst() : fields);
            }
            return values;
        }
        for (int field = 0; field < type.getFieldCount(); field++) {
            values.add(group.getFieldRepetitionCount(field) == 0 ? null : field(group, field));
        }
        return values;
    }

    private static Object field(Group group, int field) {
        if (!group.getType().getType(field).isPrimitive()) {
            return tree(group.getGroup(field, 0));
        }
        return switch (group.getType().getType(field).asPrimitiveType().getPrimitiveTypeName()) {
            case BOOLEAN -> group.getBoolean(field, 0);
            case INT32 -> group.getInteger(field, 0);
            case INT64 -> group.getLong(field, 0);
            case FLOAT -> group.getFloat(field, 0);
            case DOUBLE -> group.getDouble(field, 0);
            default -> group.getBinary(field, 0).getBytes();
        };
    }

    private static List<Object> row(Types.StructType type, Object stored) {
        List<?> fields =
                switch (stored) {
                    case Map<?, ?> object -> new ArrayList<>(object.values());
                    case IndexedRecord record ->
                        record.getSchema().getFields().stream()
                                .map(field -> record.get(field.pos()))
                                .toList();
                    default -> (List<?>) stored;
                };
        assertThat(fields).hasSameSizeAs(type.fields());
        return IntStream.range(0, fields.size())
                .mapToObj(field -> value(type.fields().get(field).type(), fields.get(field)))
                .toList();
    }

    private static Object value(Type type, Object stored) {
        return switch (stored) {
            case null -> null;
            case CharSequence text -> fromText(type, text.toString());
            case byte[] bytes -> fromBytes(type, bytes);
            case GenericFixed fixed -> fromBytes(type, fixed.bytes());
            case ByteBuffer buffer -> fromBytes(type, ByteBuffers.toByteArray(buffer));
            case Number number
            when type instanceof Types.DecimalType decimal -> BigDecimal.valueOf(number.longValue(), decimal.scale());
            default ->
                switch (type.typeId()) {
                    case STRUCT -> row(type.asStructType(), stored);
                    case LIST ->
                        ((List<?>) stored)
                                .stream()
                                        .map(element -> value(type.asListType().elementType(), element))
                                        .toList();
                    case MAP -> map(type.asMapType(), stored);
                    case BINARY, FIXED -> {
                        ByteBuffer bytes = ByteBuffer.allocate(((List<?>) stored).size());
                        ((List<?>) stored).forEach(number -> bytes.put(Byte.parseByte((String) number)));
                        yield bytes.flip();
                    }
                    default -> stored;
                };
        };
    }

    private static Map<Object, Object> map(Types.MapType type, Object stored) {
        List<?> entries = stored instanceof Map<?, ?> object
                ? object.entrySet().stream()
                        .map(entry -> Batches.row(entry.getKey(), entry.getValue()))
                        .toList()
                : (List<?>) stored;
        Map<Object, Object> map = new LinkedHashMap<>();
        entries.stream()
                .map(entry -> row(Types.StructType.of(type.fields()), entry))
                .forEach(pair -> map.put(pair.get(0), pair.get(1)));
        return map;
    }

    private static Object fromBytes(Type type, byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        return switch (type.typeId()) {
            case DECIMAL -> new BigDecimal(new BigInteger(bytes), ((Types.DecimalType) type).scale());
            case STRING -> new String(bytes, StandardCharsets.UTF_8);
            case UUID -> new UUID(buffer.getLong(), buffer.getLong());
            default -> buffer;
        };
    }

    private static Object fromText(Type type, String text) {
        return switch (type.typeId()) {
            case BOOLEAN -> Boolean.valueOf(text);
            case INTEGER -> Integer.valueOf(text);
            case LONG -> Long.valueOf(text);
            case FLOAT -> Float.valueOf(text);
            case DOUBLE -> Double.valueOf(text);
            case DECIMAL -> new BigDecimal(text);
            case DATE -> (int) LocalDate.parse(text).toEpochDay();
            case TIME -> LocalTime.parse(text).toNanoOfDay() / 1000;
            case TIMESTAMP -> sinceEpoch(text, 6);
            case TIMESTAMP_NANO -> sinceEpoch(text, 9);
            case UUID -> UUID.fromString(text);
            case BINARY, FIXED -> ByteBuffer.wrap(Base64.getDecoder().decode(text));
            case STRUCT, LIST, MAP -> {
                try (JsonParser parser = JSON.createParser(text)) {
                    parser.nextToken();
                    yield value(type, tree(parser));
                } catch (IOException failure) {
                    throw new UncheckedIOException(failure);
                }
            }
            default -> text;
        };
    }

    private static long sinceEpoch(String text, int digits) {
        Instant instant = LocalDateTime.parse(text.replace("+00:00", "")).toInstant(ZoneOffset.UTC);
        return BigDecimal.valueOf(instant.getEpochSecond())
                .add(BigDecimal.valueOf(instant.getNano(), 9))
                .movePointRight(digits)
                .longValueExact();
    }
}
