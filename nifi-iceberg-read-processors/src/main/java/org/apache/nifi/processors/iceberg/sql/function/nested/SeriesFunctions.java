package org.apache.nifi.processors.iceberg.sql.function.nested;

import static org.apache.nifi.processors.iceberg.sql.function.definition.FunctionDefinition.function;
import static org.apache.nifi.processors.iceberg.sql.function.definition.Macro.macro;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongBinaryOperator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.expression.Arguments;
import org.apache.nifi.processors.iceberg.sql.function.definition.MacroCall;
import org.apache.nifi.processors.iceberg.sql.function.definition.NamedFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.OperandKind;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.Signature;
import org.apache.nifi.processors.iceberg.sql.function.time.TimeFunctions;
import org.apache.nifi.processors.iceberg.sql.syntax.IntervalText;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.apache.nifi.processors.iceberg.sql.type.CommonTypes;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** Makes lists of numbers, dates and times that are a step apart. */
public final class SeriesFunctions {
    private static final int LONGEST_SERIES = 1_000_000;

    private SeriesFunctions() {}

    public static List<NamedFunction> all() {
        return List.of(
                macro(
                        "SEQUENCE(first, last)",
                        "GENERATE_SERIES(:first, :last, IF(:last < :first, -1, 1))",
                        "The integers or days from one to the other, up or down."),
                macro("SEQUENCE(first, last, step)", "GENERATE_SERIES(:first, :last, :step)", null),
                macro("GENERATE_SERIES(first, last)", "GENERATE_SERIES(:first, :last, 1)", null),
                macro("GENERATE_SERIES(first, last, step)", SeriesFunctions::withIntervalStep, null),
                series("GENERATE_SERIES", true)
                        .described(
                                "first, last [, step]",
                                "A list of up to a million integers, dates or timestamps. A step of time is an interval, and counts from `first`."),
                macro("RANGE(end)", "RANGE(0, :end, 1)", null),
                macro("RANGE(first, end)", "RANGE(:first, :end, 1)", null),
                series("RANGE", false)
                        .described("[first,] end [, step]", "The same without the end. It starts at 0 by default."));
    }

    private static @Nullable SqlNode withIntervalStep(MacroCall call) {
        String step = SqlNodes.textOf(call.operand(2));
        return step.isEmpty()
                ? null
                : call.sql(
                        "GENERATE_SERIES(?, ?, ?)",
                        call.operand(0),
                        call.operand(1),
                        IntervalText.parse(step, false, call.position()));
    }

    private static ScalarFunction series(String name, boolean withEnd) {
        return function(name)
                .takes(OperandKind.TERM, OperandKind.TERM, OperandKind.TERM)
                .returns(SeriesFunctions::seriesType)
                .as(call -> {
                    RelDataType type = Objects.requireNonNull(call.sqlType().getComponentType());
                    LongBinaryOperator plus = SqlTypeUtil.isIntType(type)
                            ? Math::addExact
                            : TimeFunctions.adding(type, call.operandType(2), call.environment());
                    return call.with(List.of(call.convert(0, type), call.convert(1, type), call.operand(2)))
                            .rows(row -> series(row, plus, withEnd));
                });
    }

    private static @Nullable RelDataType seriesType(Signature operands) {
        RelDataType ends = CommonTypes.coercingText(operands.get(0), operands.get(1));
        RelDataType step = operands.get(2);
        if (ends != null && SqlTypeUtil.isIntType(ends) && SqlTypeUtil.isIntType(step)) {
            return SqlTypes.listOf(SqlTypes.FACTORY.createSqlType(SqlTypeName.BIGINT));
        }
        boolean steps = ends != null
                && SqlTypes.hasDate(ends)
                && (SqlTypeUtil.isInterval(step) || (SqlTypeUtil.isDate(ends) && SqlTypeUtil.isIntType(step)));
        return ends != null && steps
                ? SqlTypes.listOf(
                        Objects.requireNonNull(TimeFunctions.unitOf(step).typeAfterAdding(ends)))
                : null;
    }

    private static List<Long> series(Arguments row, LongBinaryOperator plus, boolean withEnd) {
        long step = row.integer(2);
        if (step == 0) {
            throw IcebergReadException.data("The step of a series cannot be 0");
        }
        List<Long> values = new ArrayList<>();
        for (long value = row.integer(0);
                value == row.integer(1) ? withEnd : value < row.integer(1) == step > 0;
                value = plus.applyAsLong(row.integer(0), Math.multiplyExact(step, values.size()))) {
            if (values.size() == LONGEST_SERIES) {
                throw IcebergReadException.data("A series has a million values at most");
            }
            values.add(value);
        }
        return values;
    }
}
