package org.apache.nifi.processors.iceberg.sql.function;

import static org.apache.nifi.processors.iceberg.sql.function.definition.FunctionDefinition.function;
import static org.apache.nifi.processors.iceberg.sql.function.definition.Macro.macro;

import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlNode;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.sql.expression.Call;
import org.apache.nifi.processors.iceberg.sql.expression.Constant;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.function.definition.MacroCall;
import org.apache.nifi.processors.iceberg.sql.function.definition.NamedFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.OperandKind;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** Iceberg's partition transforms, under the names that Spark and Trino give them. */
final class TransformFunctions {
    private TransformFunctions() {}

    static List<NamedFunction> all() {
        return List.of(
                macro(
                        "BUCKET SYSTEM.BUCKET(count, x)",
                        call -> sizeFirst(call, "ICEBERG_BUCKET"),
                        "The value's bucket. Trino's order of the operands works too."),
                macro(
                        "SYSTEM.TRUNCATE(width, x)",
                        "ICEBERG_TRUNCATE(:width, :x)",
                        "The value cut to a width. `TRUNCATE(10, column)` is the same."),
                macro(
                        "TRUNCATE(width, x)",
                        call -> isSize(call.operand(0)) && SqlNodes.numberOf(call.operand(1)) == null
                                ? sizeFirst(call, "ICEBERG_TRUNCATE")
                                : null,
                        null),
                sized("ICEBERG_BUCKET", Transforms::bucket).described("count, x", "As `BUCKET`."),
                sized("ICEBERG_TRUNCATE", Transforms::truncate).described("width, x", "As `SYSTEM.TRUNCATE`."),
                temporal("SYSTEM.YEARS", Transforms.year(), "The years since 1970, in UTC."),
                temporal("SYSTEM.MONTHS", Transforms.month(), "The months since 1970."),
                temporal("SYSTEM.DAYS", Transforms.day(), "The date."),
                temporal("SYSTEM.HOURS", Transforms.hour(), "The hours since 1970."));
    }

    private static boolean isSize(SqlNode node) {
        BigDecimal number = SqlNodes.numberOf(node);
        return number != null && number.scale() == 0 && number.signum() > 0;
    }

    private static SqlNode sizeFirst(MacroCall call, String name) {
        return SqlNodes.function(
                name,
                call.position(),
                isSize(call.operand(0)) ? call.operands() : call.operands().reversed());
    }

    private static ScalarFunction sized(String name, IntFunction<Transform<Object, ?>> transform) {
        return function(name)
                .takes(OperandKind.INTEGER, OperandKind.ANY)
                .returns(operands -> {
                    BigDecimal size = operands.literalNumber(0);
                    if (size == null
                            || size.signum() <= 0
                            || size.toBigInteger().bitLength() >= Integer.SIZE) {
                        throw operands.refusal(name + " takes a literal number above 0");
                    }
                    return typeOf(transform.apply(size.intValue()), operands.get(1));
                })
                .as(call -> apply(
                        call.with(List.of(call.operand(1))),
                        transform.apply(((Number) Objects.requireNonNull(
                                        ((Constant) call.operand(0)).value().get(0)))
                                .intValue())));
    }

    private static ScalarFunction temporal(String name, Transform<Object, ?> transform, String result) {
        return function(name)
                .takes(OperandKind.DATETIME)
                .returns(operands -> typeOf(transform, operands.get(0)))
                .as(call -> apply(call, transform))
                .described("x", result);
    }

    private static @Nullable RelDataType typeOf(Transform<Object, ?> transform, RelDataType operand) {
        Type source = SqlTypes.toIceberg(operand);
        return transform.canTransform(source) ? SqlTypes.toSql(transform.getResultType(source), true) : null;
    }

    private static Expression apply(Call call, Transform<Object, ?> transform) {
        Function<Object, ?> bound = transform.bind(call.operand(0).type);
        return call.rows(row -> bound.apply(Objects.requireNonNull(row.value(0))));
    }
}
