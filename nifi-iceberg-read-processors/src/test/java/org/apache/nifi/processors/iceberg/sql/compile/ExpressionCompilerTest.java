package org.apache.nifi.processors.iceberg.sql.compile;

import static org.apache.nifi.processors.iceberg.testing.Batches.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.variants.ShreddedObject;
import org.apache.iceberg.variants.ValueArray;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.Variants;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.sql.expression.Environment;
import org.apache.nifi.processors.iceberg.sql.expression.predicate.RangeExpression;
import org.apache.nifi.processors.iceberg.sql.function.Functions;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.junit.jupiter.api.Test;

/** What only hand-made vectors can show: the slots of NULLs, dictionaries, and variants. */
class ExpressionCompilerTest {
    private static final RexBuilder REX = SqlTypes.REX_BUILDER;
    private static final Type LONG = Types.LongType.get();
    private static final Type STRING = Types.StringType.get();

    private final ExpressionCompiler compiler =
            new ExpressionCompiler(Environment.UTC.clock(), List.of(), Cancellation.NEVER);

    @Test
    void theSlotOfANullCannotFail() {
        Vector numbers = new LongVector(LONG, 3, new boolean[] {true, true, false}, new long[] {Long.MAX_VALUE, 0, 3});
        RexNode number = column(LONG);

        assertThat(evaluate(REX.makeCall(SqlStdOperatorTable.MULTIPLY, number, number), numbers))
                .isEqualTo(row(null, null, 9L));
        assertThat(evaluate(REX.makeCall(SqlStdOperatorTable.DIVIDE, number, number), numbers))
                .isEqualTo(row(null, null, 1L));
        assertThat(evaluate(cast(number, Types.IntegerType.get()), numbers)).isEqualTo(row(null, null, 3));
    }

    @Test
    void anEntryThatNoRowUsesCannotFail() {
        Vector strings = encoded(List.of("x", "7"), new boolean[] {false, true}, 1, 0);

        assertThat(evaluate(cast(column(STRING), LONG), strings)).isEqualTo(row(7L, null));
    }

    @Test
    void aFunctionOfADictionaryGivesOneDictionaryForAllBatches() {
        BytesVector first = encoded(List.of("a", "b"), new boolean[] {false, true, false}, 1, 0, 0);
        VectorProjection concat = compiler.compileProjection(
                List.of(REX.makeCall(Functions.named("CONCAT"), column(STRING), REX.makeLiteral("!"))));

        BytesVector one = (BytesVector) concat.evaluate(batch(first)).getFirst();
        BytesVector other = (BytesVector)
                concat.evaluate(batch(first.take(new int[] {2}, 1))).getFirst();

        assertThat(values(one)).containsExactly("b!", "!", "a!");
        assertThat(values(other)).containsExactly("a!");
        assertThat(one.dictionary()).isNotNull().isSameAs(other.dictionary());
    }

    @Test
    void equalExpressionsAreComputedOnce() {
        Supplier<RexNode> square = () -> REX.makeCall(SqlStdOperatorTable.MULTIPLY, column(LONG), column(LONG));

        List<Vector> results = compiler.compileProjection(List.of(square.get(), square.get()))
                .evaluate(batch(Vector.constant(LONG, 3L, 2)));

        assertThat(results.get(0)).isSameAs(results.get(1));
    }

    @Test
    void aBatchOfLargeValuesIsRefused() {
        RexNode repeated = REX.makeCall(Functions.named("REPEAT"), REX.makeLiteral("x"), column(LONG));

        assertThatThrownBy(() -> evaluate(repeated, Vector.constant(LONG, 1_000_000L, Batch.PREFERRED_ROWS)))
                .hasMessage("REPEAT would take more than 32 MB for one batch of rows");
    }

    @Test
    void manyLargeValuesAreRefusedTogether() {
        Function<Function<RexNode, RexNode>, List<RexNode>> tenOf = count -> IntStream.range(0, 10)
                .mapToObj(i -> REX.makeCall(
                        Functions.named("REPEAT"), REX.makeLiteral(String.valueOf(i)), count.apply(column(LONG))))
                .toList();
        Batch counts = batch(Vector.constant(LONG, 8_000_000L, 1));

        assertThatThrownBy(() ->
                        compiler.compileProjection(tenOf.apply(count -> count)).evaluate(counts))
                .hasMessageContaining("together take more than 64 MB");
        assertThatThrownBy(() -> compiler.compileProjection(
                        tenOf.apply(count -> REX.makeBigintLiteral(BigDecimal.valueOf(8_000_000)))))
                .hasMessageContaining("together take more than 64 MB");
    }

    @Test
    void aLongListOfValuesIsOneSearch() {
        List<RexNode> terms = LongStream.range(0, 50_000)
                .mapToObj(i -> REX.makeCall(
                        SqlStdOperatorTable.EQUALS,
                        column(LONG),
                        REX.makeBigintLiteral(BigDecimal.valueOf((25_000 - i) * 1000))))
                .toList();
        RexNode anyOf = REX.makeCall(SqlStdOperatorTable.OR, terms);
        Vector numbers =
                new LongVector(LONG, 5, null, new long[] {Long.MIN_VALUE, -24_999_000, 1, 25_000_000, 25_001_000});

        assertThat(new RexTranslator(Environment.UTC, new Parameters(List.of(), Environment.UTC)).translate(anyOf))
                .isInstanceOf(RangeExpression.class);
        assertThat(compiler.compileCondition(anyOf).matches(batch(numbers))).containsExactly(1, 3);
    }

    @Test
    void variantsAreSubscriptedAndCast() {
        VariantMetadata names = Variants.metadata("list", "when");
        ValueArray list = Variants.array();
        Stream.of(Variants.of(new BigDecimal("1.50")), Variants.ofNull(), Variants.of("a\""))
                .forEach(list::add);
        ShreddedObject object = Variants.object(names);
        object.put("list", list);
        object.put("when", Variants.ofIsoTimestampntzNanos("2024-01-02T03:04:05.000000006"));
        Vector variants = Vector.constant(Types.VariantType.get(), Variant.of(names, object), 1);
        RexNode variant = column(Types.VariantType.get());
        IntFunction<RexNode> element = position ->
                item(item(variant, REX.makeLiteral("list")), REX.makeBigintLiteral(BigDecimal.valueOf(position)));

        assertThat(evaluate(cast(variant, STRING), variants))
                .containsExactly("{\"list\":[1.50,null,\"a\\\"\"],\"when\":\"2024-01-02T03:04:05.000000006\"}");
        assertThat(evaluate(cast(element.apply(1), Types.DoubleType.get()), variants))
                .containsExactly(1.5);
        assertThat(evaluate(cast(element.apply(2), LONG), variants)).containsOnlyNulls();
        assertThat(evaluate(element.apply(4), variants)).containsOnlyNulls();
        assertThat(evaluate(
                        cast(item(variant, REX.makeLiteral("when")), Types.TimestampNanoType.withoutZone()), variants))
                .containsExactly(1_704_164_645_000_000_006L);
    }

    private static RexNode column(Type type) {
        return REX.makeInputRef(SqlTypes.toSql(type, true), 0);
    }

    private static RexNode cast(RexNode value, Type type) {
        return REX.makeCast(SqlTypes.toSql(type, true), value);
    }

    private static RexNode item(RexNode container, RexNode subscript) {
        return REX.makeCall(SqlStdOperatorTable.ITEM, container, subscript);
    }

    private static BytesVector encoded(List<String> entries, boolean[] nulls, int... codes) {
        VectorBuilder dictionary = VectorBuilder.of(STRING, entries.size());
        entries.forEach(dictionary::append);
        return new BytesVector(STRING, codes.length, nulls, (BytesVector) dictionary.build(), codes);
    }

    private static Batch batch(Vector vector) {
        return new Batch(
                Types.StructType.of(Types.NestedField.optional(1, "c", vector.type())), List.of(vector), vector.size());
    }

    private List<Object> evaluate(RexNode expression, Vector vector) {
        return values(compiler.compileProjection(List.of(expression))
                .evaluate(batch(vector))
                .getFirst());
    }

    private static List<Object> values(Vector vector) {
        return IntStream.range(0, vector.size()).mapToObj(vector::get).toList();
    }
}
