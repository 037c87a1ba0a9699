package org.apache.nifi.processors.iceberg.name;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnsTest {
    private static final Type INT = Types.IntegerType.get();
    private static final Schema SCHEMA = new Schema(
            optional(1, "id", INT),
            optional(2, "two words", INT),
            optional(3, "address", Types.StructType.of(optional(4, "city", INT), optional(5, "zip", INT))),
            optional(6, "x.y", INT),
            optional(7, "Case", INT),
            optional(8, "CASE", INT),
            optional(9, "a.b", INT),
            optional(10, "A", Types.StructType.of(optional(11, "b", INT))),
            optional(12, "say \"hi\", you", INT),
            optional(
                    13,
                    "items",
                    Types.ListType.ofOptional(
                            14, Types.StructType.of(optional(15, "price", INT), optional(16, "count", INT)))),
            optional(
                    17,
                    "byName",
                    Types.MapType.ofRequired(
                            18, 19, INT, Types.StructType.of(optional(20, "p", INT), optional(21, "q", INT)))));

    private static String shape(Type type) {
        return switch (type) {
            case Types.StructType struct ->
                struct.fields().stream()
                        .map(field -> field.name() + shape(field.type()))
                        .collect(Collectors.joining(" ", "(", ")"));
            case Types.ListType list -> shape(list.elementType());
            case Types.MapType map -> shape(map.valueType());
            default -> "";
        };
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            two words, id              | (two words id)
            ~  ID ,, id , ~            | (id)
            address.zip, Address.CITY  | (address(zip city))
            address.zip, id, address   | (address(city zip) id)
            address . "city"           | (address(city))
            x.y, `two words`, 'id'     | (x.y two words id)
            a.b, A.b                   | (a.b A(b))
            CASE, Case                 | (CASE Case)
            "say ""hi"", you"          | (say "hi", you)
            items.count, byname.q      | (items(count) byName(q))
            _POS, id, _file            | (_pos id _file)
            """)
    void selectsWhatWasTypedInThatOrder(String typed, String expected) {
        assertThat(shape(Columns.parse(typed).select(SCHEMA))).isEqualTo(expected);
    }

    @Test
    void takesPastedLinesAndAStar() {
        assertThat(shape(Columns.parse("\uFEFFid\u00a0\r\n\ttwo words\r\n").select(SCHEMA)))
                .isEqualTo("(id two words)");
        assertThat(Columns.parse(" , ").select(SCHEMA)).isEqualTo(SCHEMA.asStruct());
        assertThat(Columns.parse("*, _row_id").select(SCHEMA).fields())
                .startsWith(SCHEMA.columns().getFirst())
                .endsWith(MetadataColumns.ROW_ID)
                .hasSize(SCHEMA.columns().size() + 1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            nope          | no column 'nope'. Its columns are: id, two words, address.city, address.zip
            "ID"          | no column 'ID'
            id.deeper     | no column 'id.deeper'
            case          | ambiguous. Write "Case" or "CASE"
            A.B           | ambiguous. Write "A"."b" or "a.b"
            "id           | a quote is not closed at character 1
            "id" x        | text follows a closing quote
            address.      | a name is empty
            """)
    void saysWhyItRefuses(String typed, String reason) {
        assertThatThrownBy(() -> Columns.parse(typed).select(SCHEMA))
                .isInstanceOf(IcebergReadException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void anyTextIsRefusedOrMeansTheSameOnceNormalised() {
        List<String> pieces = List.of(
                "id",
                "a",
                "b",
                "address",
                "city",
                "*",
                ".",
                ",",
                "\"",
                "`",
                "'",
                " ",
                "\n",
                "\u00a0",
                "😀",
                "two words");
        Random random = new Random(1);
        int selected = 0;
        for (int round = 0; round < 50_000; round++) {
            String typed = random.ints(random.nextInt(7), 0, pieces.size())
                    .mapToObj(pieces::get)
                    .collect(Collectors.joining());
            Types.StructType type;
            try {
                type = Columns.parse(typed).select(SCHEMA);
            } catch (IcebergReadException refusal) {
                continue;
            }
            assertThat(Columns.parse(Columns.parse(typed).toString()).select(SCHEMA))
                    .as(typed)
                    .isEqualTo(type);
            selected++;
        }
        assertThat(selected).isGreaterThan(1000);
    }
}
