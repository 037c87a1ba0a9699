package org.apache.nifi.processors.iceberg.sql.function.calcite;

import static org.apache.nifi.processors.iceberg.sql.function.definition.FunctionDefinition.function;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.sql.expression.Ordering;
import org.apache.nifi.processors.iceberg.sql.function.definition.Macro;
import org.apache.nifi.processors.iceberg.sql.function.definition.NamedFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.OperandKind;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.Signature;
import org.apache.nifi.processors.iceberg.sql.function.math.MathFunctions;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/**
 * The fallback: functions that have no kernel here run row by row in code that Calcite generates. Only those are offered
 * that take no date or time, which Calcite would cut to milliseconds, count no characters, and cannot grow without bound.
 */
public final class CalciteFunctions {
    private static final RelDataType ANY_LIST = SqlTypes.FACTORY.createArrayType(
            SqlTypes.FACTORY.createTypeWithNullability(SqlTypes.FACTORY.createSqlType(SqlTypeName.ANY), true), -1);

    private CalciteFunctions() {}

    public static List<NamedFunction> all() {
        return List.of(
                real(SqlStdOperatorTable.COT, "The cotangent."),
                real(SqlLibraryOperators.SEC, "The secant."),
                real(SqlLibraryOperators.CSC, "The cosecant."),
                real(SqlLibraryOperators.SINH, "The hyperbolic sine."),
                real(SqlLibraryOperators.COSH, "The hyperbolic cosine."),
                real(SqlLibraryOperators.TANH, "The hyperbolic tangent."),
                real(SqlLibraryOperators.COTH, "The hyperbolic cotangent."),
                real(SqlLibraryOperators.SECH, "The hyperbolic secant."),
                real(SqlLibraryOperators.CSCH, "The hyperbolic cosecant."),
                real(SqlLibraryOperators.LOG1P, "The natural logarithm of `1 + x`. It is NULL from -1 down."),
                scalar(SqlLibraryOperators.HYPOT, SqlTypeName.DOUBLE, OperandKind.DOUBLE, OperandKind.DOUBLE)
                        .described("x, y", "The distance of the point from the origin."),
                scalar(SqlLibraryOperators.IS_INF, SqlTypeName.BOOLEAN, OperandKind.DOUBLE)
                        .described("x", "Whether it is infinite."),
                scalar(SqlStdOperatorTable.BITCOUNT, SqlTypeName.BIGINT, OperandKind.INTEGER)
                        .described("n", "How many of its 64 bits are set."),
                scalar(SqlStdOperatorTable.BITNOT, SqlTypeName.BIGINT, OperandKind.INTEGER)
                        .described("n", "The 64 bits, inverted."),
                scalar(SqlLibraryOperators.BIN, SqlTypeName.VARCHAR, OperandKind.INTEGER)
                        .described("n", "Its binary digits."),
                text(SqlLibraryOperators.SOUNDEX, "Its Soundex code. A letter outside ASCII is an error."),
                text(SqlLibraryOperators.SHA512, "The digest of its UTF-8."),
                text(SqlLibraryOperators.TO_BASE32, "Its UTF-8 in Base32."),
                scalar(SqlLibraryOperators.CRC32, SqlTypeName.BIGINT, OperandKind.TEXT)
                        .described("s", "The checksum of its UTF-8."),
                text(SqlLibraryOperators.URL_ENCODE, "As in an HTML form."),
                text(SqlLibraryOperators.URL_DECODE, "The reverse. Text that cannot be decoded stays as it is."),
                scalar(SqlLibraryOperators.PARSE_URL, SqlTypeName.VARCHAR, OperandKind.TEXT, OperandKind.TEXT)
                        .described(
                                "url, part",
                                "The `'PROTOCOL'`, `'AUTHORITY'`, `'USERINFO'`, `'HOST'`, `'FILE'`, `'PATH'`, `'QUERY'` or `'REF'`, or NULL."),
                Macro.macro("URL_EXTRACT_HOST(url)", "PARSE_URL(:url, 'HOST')", "The host."),
                Macro.macro("URL_EXTRACT_PATH(url)", "PARSE_URL(:url, 'PATH')", "The path."),
                onLists(SqlLibraryOperators.ARRAY_COMPACT, 1, Signature::common)
                        .described("list", "The list without its NULLs."),
                onLists(SqlLibraryOperators.ARRAY_REVERSE, 1, Signature::common)
                        .described("list", "The list backwards."),
                Macro.macro("LIST_REVERSE(list)", "ARRAY_REVERSE(:list)", "The same."),
                onLists(SqlLibraryOperators.ARRAY_DISTINCT, 1, CalciteFunctions::asSet)
                        .described(
                                "list",
                                "The list without repeats. Here and below, the elements cannot be nested or floating-point."),
                onLists(SqlLibraryOperators.ARRAY_UNION, 2, CalciteFunctions::asSet)
                        .described("a, b", "The elements of either."),
                onLists(SqlLibraryOperators.ARRAY_INTERSECT, 2, CalciteFunctions::asSet)
                        .described("a, b", "The elements of both."),
                onLists(SqlLibraryOperators.ARRAY_EXCEPT, 2, CalciteFunctions::asSet)
                        .described("a, b", "The elements of `a` alone."));
    }

    private static ScalarFunction real(SqlOperator operator, String result) {
        return scalar(operator, SqlTypeName.DOUBLE, OperandKind.DOUBLE).described("x", result);
    }

    private static ScalarFunction text(SqlOperator operator, String result) {
        return scalar(operator, SqlTypeName.VARCHAR, OperandKind.TEXT).described("s", result);
    }

    private static ScalarFunction scalar(SqlOperator operator, SqlTypeName result, OperandKind... operands) {
        GeneratedCode code = new GeneratedCode(
                operator,
                Arrays.stream(operands)
                        .map(operand -> operand.standard(ANY_LIST))
                        .toList());
        return function(operator.getName()).takes(operands).returns(result).byRow(row -> {
            Object value = code.apply(
                    IntStream.range(0, row.count()).mapToObj(row::value).toArray());
            if (value instanceof Double real) {
                MathFunctions.checkFinite(operator.getName(), real, row);
            }
            return value;
        });
    }

    /** Calcite only moves and compares the elements, so they keep the form that they have here. */
    private static ScalarFunction onLists(
            SqlOperator operator, int count, Function<Signature, @Nullable RelDataType> result) {
        GeneratedCode code = new GeneratedCode(operator, Collections.nCopies(count, ANY_LIST));
        return function(operator.getName())
                .takes(Collections.nCopies(count, OperandKind.LIST).toArray(OperandKind[]::new))
                .returns(result)
                .as(call -> call.converted(call.sqlType())
                        .rows(row -> code.apply(IntStream.range(0, count)
                                .mapToObj(index -> new SearchedList((List<?>) Objects.requireNonNull(row.value(index))))
                                .toArray())));
    }

    /** Calcite compares as Java does, which tells -0.0 from 0.0 at any depth. */
    private static @Nullable RelDataType asSet(Signature operands) {
        RelDataType list = operands.common();
        if (list == null) {
            return null;
        }
        Type element = SqlTypes.toIceberg(list).asListType().elementType();
        boolean floating = element.typeId() == Type.TypeID.FLOAT || element.typeId() == Type.TypeID.DOUBLE;
        return element.isPrimitiveType() && !floating && Ordering.exists(element) ? list : null;
    }

    /** Calcite searches one list for each element of the other. */
    private static final class SearchedList extends ArrayList<@Nullable Object> {
        private static final long serialVersionUID = 1;

        private transient @Nullable Set<@Nullable Object> index;

        SearchedList(List<?> elements) {
            super(elements);
        }

        @Override
        public boolean contains(@Nullable Object element) {
            if (index == null) {
                index = new HashSet<>(this);
            }
            return index.contains(element);
        }
    }
}
