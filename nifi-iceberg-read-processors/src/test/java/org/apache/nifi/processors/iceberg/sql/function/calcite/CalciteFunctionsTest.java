package org.apache.nifi.processors.iceberg.sql.function.calcite;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.apache.nifi.processors.iceberg.testing.Expressions;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class CalciteFunctionsTest {
    @TestFactory
    Stream<DynamicTest> numbers() {
        return Expressions.cases("""
                ROUND(COT(1), 6)                          => 0.642093
                ROUND(SEC(1), 6)                          => 1.850816
                ROUND(CSC(1), 6)                          => 1.188395
                ROUND(SINH(1), 6)                         => 1.175201
                ROUND(COSH(1.0), 6)                       => 1.543081
                ROUND(TANH(1e0), 6)                       => 0.761594
                ROUND(COTH(1), 6)                         => 1.313035
                ROUND(SECH(1), 6)                         => 0.648054
                ROUND(CSCH(1), 6)                         => 0.850918
                COT(0)                                    => ! COT(0.0) has no finite value
                SINH(1000)                                => ! has no finite value
                SINH(CAST('NaN' AS DOUBLE))               => NaN
                SINH(NULL)                                => NULL
                SINH('a')                                 => ! Cannot apply SINH
                LOG1P(1e-20)                              => 1.0E-20
                LOG1P(-1)                                 => NULL
                HYPOT(3, 4)                               => 5.0
                IS_INF(CAST('-Infinity' AS DOUBLE))       => true
                IS_INF(1)                                 => false
                BITCOUNT(-1)                              => 64
                BITNOT(4294967296)                        => -4294967297
                BIN(5)                                    => '101'
                """);
    }

    @TestFactory
    Stream<DynamicTest> strings() {
        return Expressions.cases("""
                SOUNDEX('Tymczak')                        => 'T522'
                SOUNDEX('Émile')                          => ! SOUNDEX failed
                LEFT(SHA512('abc'), 16)                   => 'ddaf35a193617aba'
                CRC32('123456789')                        => 3421780262
                TO_BASE32('fo')                           => 'MZXQ===='
                URL_ENCODE('a b&東')                      => 'a+b%26%E6%9D%B1'
                URL_DECODE('a+b%26%F0%9F%98%80')          => 'a b&😀'
                URL_DECODE('100%')                        => '100%'
                URL_DECODE('"); throw null; //')          => '"); throw null; //'
                PARSE_URL('https://example.org/a?b=c', 'HOST')  => 'example.org'
                PARSE_URL('https://example.org/a?b=c', 'QUERY') => 'b=c'
                PARSE_URL('not a url', 'HOST')            => NULL
                """);
    }

    @TestFactory
    Stream<DynamicTest> lists() {
        return Expressions.cases("""
                ARRAY_DISTINCT(ARRAY[2, NULL, 1, 2, NULL])          => [2, NULL, 1]
                ARRAY_COMPACT(ARRAY['a', NULL, ''])                 => ['a', '']
                ARRAY_REVERSE(ARRAY[ARRAY[1e0], ARRAY[2e0, 3e0]])   => [[2.0, 3.0], [1.0]]
                ARRAY_CONCAT(ARRAY[1], ARRAY[2.5, NULL])            => [1.0, 2.5, NULL]
                ARRAY_CONCAT(ARRAY['a'], NULL)                      => NULL
                ARRAY_UNION(ARRAY[1, 2], ARRAY[2.00, 3])            => [1.00, 2.00, 3.00]
                ARRAY_INTERSECT(ARRAY['a', 'b', 'b'], ARRAY['b '])  => []
                ARRAY_EXCEPT(ARRAY[X'01', X'02'], ARRAY[X'01'])     => [x02]
                ARRAY_DISTINCT(ARRAY[TIMESTAMP '2024-01-01 00:00:00.000001', TIMESTAMP '2024-01-01 00:00:00.000002']) => [2024-01-01T00:00:00.000001, 2024-01-01T00:00:00.000002]
                ARRAY_DISTINCT(ARRAY[0e0])                          => ! Cannot apply ARRAY_DISTINCT
                ARRAY_UNION(ARRAY[1], ARRAY[DATE '2024-01-01'])     => ! Cannot apply ARRAY_UNION
                """);
    }

    @Test
    void theyTakePartInFiltersAndGroups() {
        assertThat(Expressions.queries()
                        .run("SELECT SOUNDEX(v), COUNT(*) FROM (VALUES ('Robert'), ('Rupert'), (NULL), ('x')) AS t(v)"
                                + " WHERE CRC32(v) <> CRC32('x') GROUP BY 1")
                        .rows())
                .containsExactly(List.of("R163", 2L));
    }
}
