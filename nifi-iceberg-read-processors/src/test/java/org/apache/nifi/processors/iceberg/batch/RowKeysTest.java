package org.apache.nifi.processors.iceberg.batch;

import static org.apache.nifi.processors.iceberg.testing.Batches.row;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.variants.ShreddedObject;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.VariantValue;
import org.apache.iceberg.variants.Variants;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.RandomData;
import org.junit.jupiter.api.Test;

class RowKeysTest {
    private static byte[] key(Type type, Object value) {
        return new RowKeys(List.of(Vector.constant(type, value, 1))).key(0);
    }

    @Test
    void keysAreEqualExactlyWhenRandomRowsAre() {
        for (int seed = 0; seed < 60; seed++) {
            RandomData data = new RandomData(seed, 3);
            Types.StructType type =
                    Types.StructType.of(data.schema(2, 2).columns().subList(1, 3));
            List<List<Object>> rows =
                    Stream.generate(() -> data.row(type)).limit(200).toList();
            RowKeys keys = new RowKeys(Batches.of(type, rows).columns());
            List<ByteBuffer> encoded = IntStream.range(0, rows.size())
                    .mapToObj(row -> ByteBuffer.wrap(keys.key(row)))
                    .toList();
            assertThat(encoded.stream().map(encoded::indexOf).toList())
                    .as("seed %d", seed)
                    .isEqualTo(rows.stream().map(rows::indexOf).toList());
        }
    }

    @Test
    void valuesDoNotRunIntoEachOther() {
        Type strings = Types.ListType.ofOptional(1, Types.StringType.get());
        assertThat(Stream.of(row("a", "b"), row("ab"), row("ab", ""), row("ab", null), row(), null)
                        .map(value -> ByteBuffer.wrap(key(strings, value))))
                .doesNotHaveDuplicates();
    }

    @Test
    void howAValueIsHeldMakesNoDifference() {
        Type decimal = Types.DecimalType.of(38, 0);
        assertThat(new RowKeys(List.of(new WideDecimalVector(
                                decimal, 1, null, new BigInteger[] {BigInteger.valueOf(Long.MIN_VALUE)})))
                        .key(0))
                .isEqualTo(key(decimal, BigDecimal.valueOf(Long.MIN_VALUE)));

        Type map = Types.MapType.ofOptional(1, 2, Types.StringType.get(), Types.IntegerType.get());
        TreeMap<String, Integer> entries = new TreeMap<>(Map.of("a", 1, "b", 2));
        assertThat(key(map, entries)).isEqualTo(key(map, entries.descendingMap()));

        Type real = Types.DoubleType.get();
        assertThat(key(real, Double.longBitsToDouble(-1))).isEqualTo(key(real, Double.NaN));
        assertThat(key(real, -0.0)).isNotEqualTo(key(real, 0.0));
    }

    @Test
    void variantsCompareByValue() {
        byte[] one = variant(Variants.metadata("a"), Variants.of((byte) 10));
        assertThat(variant(Variants.metadata("z", "a"), Variants.of(10L))).isEqualTo(one);
        assertThat(variant(Variants.metadata("a"), Variants.of(new BigDecimal("10.0"))))
                .isEqualTo(one);
        assertThat(variant(Variants.metadata("a"), Variants.of("10"))).isNotEqualTo(one);
        assertThat(variant(Variants.metadata("a"), Variants.of(ByteBuffer.wrap(new byte[] {1}))))
                .isNotEqualTo(variant(Variants.metadata("a"), Variants.of(ByteBuffer.wrap(new byte[] {2}))));
    }

    private static byte[] variant(VariantMetadata metadata, VariantValue field) {
        ShreddedObject object = Variants.object(metadata);
        object.put("a", field);
        return key(Types.VariantType.get(), Variant.of(metadata, object));
    }
}
