package org.apache.nifi.processors.iceberg.sql.function.nested;

import static org.apache.nifi.processors.iceberg.sql.function.definition.FunctionDefinition.function;
import static org.apache.nifi.processors.iceberg.sql.function.definition.Macro.macro;
import static org.apache.nifi.processors.iceberg.sql.function.definition.Macro.refused;

import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.function.IntBinaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.commons.collections4.ListUtils;
import org.apache.nifi.processors.iceberg.batch.ListVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.expression.Arguments;
import org.apache.nifi.processors.iceberg.sql.expression.Call;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.expression.Kernel;
import org.apache.nifi.processors.iceberg.sql.expression.Ordering;
import org.apache.nifi.processors.iceberg.sql.function.definition.MacroCall;
import org.apache.nifi.processors.iceberg.sql.function.definition.NamedFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.OperandKind;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.Signature;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** Sorts, slices and joins lists. */
public final class ListFunctions {

    private ListFunctions() {}

    public static List<NamedFunction> all() {
        return ListUtils.union(ofOneList(), ofSeveralLists());
    }

    private static List<NamedFunction> ofOneList() {

        return List.of(
                macro(
                        "LIST_VALUE ARRAY_CONSTRUCT(a, ...)",
                        call -> SqlStdOperatorTable.ARRAY_VALUE_CONSTRUCTOR.createCall(
                                call.position(), call.operands()),
                        "A list of the operands."),
                macro("ARRAY_LENGTH(list, dimension)", ListFunctions::lengthOfDimension, null),
                macro("GET(list, n)", "$FROM_ZERO(:list, :n)", "The element at a position from 0, or a map's value."),
                macro(
                        "ARRAY_SORT LIST_SORT(list)",
                        "$SORT(:list, FALSE, FALSE)",
                        "The elements in ascending order, with NULLs last."),
                macro(
                        "LIST_REVERSE_SORT ARRAY_REVERSE_SORT ARRAY_SORT_DESC(list)",
                        "$SORT(:list, TRUE, FALSE)",
                        "The elements in descending order, with NULLs last."),
                macro(
                        "LIST_SORT(list, order)",
                        "$SORT(:list, UPPER(:order) = 'DESC', FALSE)",
                        "In the order `'ASC'` or `'DESC'`."),
                macro("SORT_ARRAY(list)", "SORT_ARRAY(:list, TRUE)", null),
                macro(
                        "SORT_ARRAY(list, ascending)",
                        "$SORT(:list, NOT :ascending, :ascending)",
                        "As in Spark, where NULL is least. It ascends by default."),
                function("$SORT")
                        .takes(OperandKind.LIST, OperandKind.BOOLEAN, OperandKind.BOOLEAN)
                        .returns(operands ->
                                Ordering.exists(SqlTypes.toIceberg(operands.get(0))) ? operands.get(0) : null)
                        .as(ListFunctions::sort),
                macro(
                        "ARRAY_MIN LIST_MIN(list)",
                        "ELEMENT_AT(ARRAY_SORT(:list), 1)",
                        "The least element that is not NULL."),
                macro("ARRAY_MAX LIST_MAX(list)", "ELEMENT_AT(LIST_REVERSE_SORT(:list), 1)", "The greatest."),
                macro(
                        "LIST_SUM(list)",
                        "CASE WHEN CARDINALITY(ARRAY_COMPACT(:list)) > 0 THEN REDUCE(:list, 0, (_total, _x) -> _total + COALESCE(_x, 0)) END",
                        "The sum of the elements that are not NULL."),
                slicing("SLICE", (start, length) -> start + length)
                        .described(
                                "list, start, length",
                                "So many elements from a position. A negative start counts from the end."),
                slicing("LIST_SLICE", null)
                        .described(
                                "list, first, last",
                                "As `list[first:last]`, with both ends. A negative position counts from the end."),
                refused(
                        "ARRAY_SLICE(list, from, to)",
                        "ARRAY_SLICE counts from 0 in Snowflake and from 1 in DuckDB. Write list[first:last], or SLICE(list, start, length)"),
                macro(
                        "LIST_POSITION LIST_INDEXOF(list, x)",
                        "ARRAY_MIN(LIST_TRANSFORM(:list, (_x, _n) -> CASE WHEN _x IS NOT DISTINCT FROM :x THEN _n END))",
                        "The first position of `x`, from 1, or NULL."),
                refused(
                        "ARRAY_POSITION(list, x)",
                        "For an element that is missing, ARRAY_POSITION gives 0 in Spark and Trino and NULL elsewhere. Write LIST_POSITION for NULL, or COALESCE(LIST_POSITION(list, x), 0)"));
    }

    private static List<NamedFunction> ofSeveralLists() {
        return List.of(
                macro(
                        "ARRAY_APPEND LIST_APPEND(list, x)",
                        "ARRAY_CONCAT(:list, ARRAY[:x])",
                        "The list with one more element."),
                macro("LIST_CONCAT ARRAY_CAT(a, b)", "ARRAY_CONCAT(:a, :b)", "One list after the other, as `a || b`."),
                function("||")
                        .overload()
                        .takes(OperandKind.LIST, OperandKind.LIST)
                        .returns(Signature::common)
                        .as(ListFunctions::concatenate),
                function("ARRAY_CONCAT")
                        .takes(OperandKind.LIST)
                        .andMore()
                        .returns(Signature::common)
                        .as(ListFunctions::concatenate)
                        .described("a, b, ...", "The same, of any number of lists."),
                macro(
                        "ARRAY_REMOVE(list, x)",
                        "FILTER(:list, _x -> _x IS DISTINCT FROM :x)",
                        "The list without the elements that equal `x`."),
                macro(
                        "LIST_DISTINCT(list)",
                        "ARRAY_DISTINCT(ARRAY_COMPACT(:list))",
                        "The list without repeats and NULLs."),
                macro(
                        "LIST_HAS_ANY ARRAYS_OVERLAP(a, b)",
                        "CARDINALITY(ARRAY_INTERSECT(ARRAY_COMPACT(:a), :b)) > 0",
                        "Whether they share an element that is not NULL."),
                macro(
                        "LIST_HAS_ALL(a, b)",
                        "CARDINALITY(ARRAY_EXCEPT(ARRAY_COMPACT(:b), :a)) = 0",
                        "Whether `a` has every element of `b` that is not NULL."),
                function("FLATTEN", "ARRAY_FLATTEN")
                        .takes(OperandKind.LIST)
                        .returns(operands -> OperandKind.LIST.convert(
                                Objects.requireNonNull(operands.get(0).getComponentType())))
                        .as(ListFunctions::flatten)
                        .described("lists", "The elements of a list of lists."),
                function("$OR_EMPTY")
                        .takes(OperandKind.LIST)
                        .as(call -> call.compute((operands, size) -> {
                            ListVector list = (ListVector) operands.getFirst();
                            return new ListVector(
                                    call.type().asListType(), size, null, list.offsets(), list.elements());
                        })));
    }

    /** PostgreSQL gives NULL for an empty list. */
    private static SqlNode lengthOfDimension(MacroCall call) {
        if (!BigDecimal.ONE.equals(SqlNodes.numberOf(call.operand(1)))) {
            throw call.refusal("A list has one dimension");
        }
        return call.sql("NULLIF(CARDINALITY(?), 0)", call.operand(0));
    }

    private static Expression sort(Call call) {
        return call.compute((operands, size) -> {
            ListVector lists = (ListVector) operands.getFirst();
            Vector elements = lists.elements();
            IntBinaryOperator values = Ordering.between(elements, elements);
            return Elements.picking(call.type(), elements, size, Kernel.nullsOf(operands, size), row -> {
                int direction = Boolean.TRUE.equals(operands.get(1).get(row)) ? -1 : 1;
                int nullSide = Boolean.TRUE.equals(operands.get(2).get(row)) ? -1 : 1;
                return IntStream.range(lists.offsets()[row], lists.offsets()[row + 1])
                        .boxed()
                        .sorted((left, right) -> elements.isNull(left) || elements.isNull(right)
                                ? nullSide * Boolean.compare(elements.isNull(left), elements.isNull(right))
                                : direction * Integer.signum(values.applyAsInt(left, right)))
                        .mapToInt(Integer::intValue);
            });
        });
    }

    /** @param byLength gives the end of a slice whose last operand is a length; null if that is a position */
    private static ScalarFunction slicing(String name, @Nullable LongBinaryOperator byLength) {
        return function(name)
                .takes(OperandKind.LIST, OperandKind.INTEGER, OperandKind.INTEGER)
                .as(call -> call.compute((operands, size) -> {
                    ListVector lists = (ListVector) operands.getFirst();
                    Arguments arguments = new Arguments(operands);
                    return Elements.picking(
                            call.type(), lists.elements(), size, Kernel.nullsOf(operands, size), row -> {
                                int base = lists.offsets()[row];
                                int length = lists.offsets()[row + 1] - base;
                                long first =
                                        Math.clamp(arguments.at(row).integer(1), Integer.MIN_VALUE, Integer.MAX_VALUE);
                                long last = Math.clamp(arguments.integer(2), Integer.MIN_VALUE, Integer.MAX_VALUE);
                                if (byLength != null && (first == 0 || last < 0)) {
                                    throw IcebergReadException.data(
                                            "SLICE counts from 1, and takes no negative length");
                                }
                                long start = first < 0 ? length + first : first - 1;
                                long end = byLength == null
                                        ? (last < 0 ? length + last + 1 : last)
                                        : start < 0 ? 0 : byLength.applyAsLong(start, last);
                                return IntStream.range(
                                        base + Math.clamp(start, 0, length), base + Math.clamp(end, 0, length));
                            });
                }));
    }

    private static Expression concatenate(Call call) {
        return call.converted(call.sqlType())
                .rows(row -> IntStream.range(0, row.count())
                        .mapToObj(index -> (List<?>) Objects.requireNonNull(row.value(index)))
                        .flatMap(List::stream)
                        .toList());
    }

    private static Expression flatten(Call call) {
        return call.compute((operands, size) -> {
            ListVector outer = (ListVector) operands.getFirst();
            ListVector inner = (ListVector) outer.elements();
            return Elements.picking(
                    call.type(),
                    inner.elements(),
                    size,
                    outer.nulls(),
                    row -> IntStream.range(
                            inner.offsets()[outer.offsets()[row]], inner.offsets()[outer.offsets()[row + 1]]));
        });
    }
}
