package org.apache.nifi.processors.iceberg.sql.type;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.calcite.rel.type.RelDataType;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlTypesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "boolean",
                "int",
                "long",
                "float",
                "double",
                "decimal(1, 0)",
                "decimal(38, 38)",
                "date",
                "time",
                "timestamp",
                "timestamptz",
                "timestamp_ns",
                "timestamptz_ns",
                "string",
                "uuid",
                "fixed[100000]",
                "binary",
                "variant",
                "unknown",
                "geometry",
                "geometry(srid:3857)",
                "geography(srid:4269, karney)"
            })
    void everyTypeComesBackAloneAndNested(String name) {
        Type type = Types.fromTypeName(name);
        Type nested = Types.StructType.of(
                Types.NestedField.required(1, "list", Types.ListType.ofOptional(3, type)),
                Types.NestedField.optional(
                        2,
                        "map",
                        Types.MapType.ofRequired(
                                4,
                                5,
                                Types.StringType.get(),
                                Types.StructType.of(Types.NestedField.optional(6, "field", type)))));

        assertThat(SqlTypes.toIceberg(SqlTypes.toSql(type, true))).isEqualTo(type);
        assertThat(SqlTypes.toIceberg(SqlTypes.toSql(nested, false))).isEqualTo(nested);
    }

    @Test
    void theFieldsOfANullableStructAreNullable() {
        RelDataType struct =
                SqlTypes.toSql(Types.StructType.of(Types.NestedField.required(1, "a", Types.LongType.get())), true);

        assertThat(struct.isNullable()).isTrue();
        assertThat(struct.getFieldList().getFirst().getType().isNullable()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SUM(i)                                          | long
            SUM(m)                                          | decimal(38, 2)
            SUM(f)                                          | double
            AVG(i)                                          | double
            AVG(m)                                          | decimal(38, 10)
            PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY i)  | double
            i / i                                           | int
            i + f                                           | float
            f * 1e0                                         | double
            m + i                                           | decimal(13, 2)
            m * m                                           | decimal(24, 4)
            m / m                                           | decimal(27, 15)
            SUM(m) / SUM(m)                                 | decimal(38, 10)
            m % 0.001                                       | decimal(13, 3)
            ROUND(m, 1)                                     | decimal(12, 1)
            COALESCE(i, m)                                  | decimal(12, 2)
            CAST(i AS SMALLINT)                             | int
            CAST(i AS DECIMAL(38))                              | decimal(38, 0)
            NULL                                            | unknown
            """)
    void resultTypes(String expression, String type) {
        Queries queries = new Queries(name -> {
            throw new AssertionError(name);
        });

        Queries.Answer answer = queries.run(
                "SELECT " + expression + " FROM (SELECT 1 AS i, CAST(1 AS DECIMAL(12, 2)) AS m, CAST(1 AS REAL) AS f)");

        assertThat(answer.type().fields().getFirst().type()).hasToString(type);
    }
}
