package org.apache.nifi.processors.iceberg.sql.analyse;

import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.expression.ValueErrors;
import org.apache.nifi.processors.iceberg.sql.function.Functions;
import org.apache.nifi.processors.iceberg.sql.function.definition.Macro;
import org.apache.nifi.processors.iceberg.sql.function.definition.MacroCall;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;
import org.apache.nifi.processors.iceberg.sql.parse.SqlText;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.syntax.FunctionCall;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.jspecify.annotations.Nullable;

/** Expands one call of a {@link Macro}, with the clauses around it. */
final class Macros implements MacroCall {
    private final SqlCall function;

    /** The innermost first. */
    private final List<SqlCall> clauses;

    private boolean tookClauses;

    private Macros(SqlCall function, List<SqlCall> clauses) {
        this.function = function;
        this.clauses = clauses;
    }

    /** Null if it is no macro's call. The result is still to be resolved, and may hold an operand several times. */
    static @Nullable SqlNode expand(SqlCall call) {
        FunctionCall whole = FunctionCall.of(call);
        SqlCall function = whole.function();
        List<SqlCall> clauses = whole.clauses();
        for (Macro macro : function.getOperator() instanceof ScalarFunction
                ? List.<Macro>of()
                : Functions.macros(SqlNodes.functionName(function))) {
            Macros expander = new Macros(function, clauses);
            SqlNode expanded = macro.count() < 0 || macro.count() == function.operandCount()
                    ? macro.expansion().apply(expander)
                    : null;
            if (expanded != null) {
                if (!expander.tookClauses && (!clauses.isEmpty() || function.getFunctionQuantifier() != null)) {
                    throw expander.refusal(SqlNodes.functionName(function) + " is not an aggregate");
                }
                return expanded;
            }
        }
        return null;
    }

    @Override
    public List<SqlNode> operands() {
        return function.getOperandList();
    }

    @Override
    public SqlParserPos position() {
        return function.getParserPosition();
    }

    @Override
    public boolean isWindowed() {
        return clauses.stream().anyMatch(clause -> clause.getKind() == SqlKind.OVER);
    }

    @Override
    public SqlNode sql(String template, SqlNode... values) {
        return instance(new SqlText(template).expression(), List.of(values), true);
    }

    /** For what is short for an expression, and is no function. */
    static SqlNode sql(SqlCall shorthand, String template, SqlNode... values) {
        return new Macros(shorthand, List.of()).instance(new SqlText(template).expression(), List.of(values), false);
    }

    @Override
    public SqlDataTypeSpec type(String spelling) {
        try {
            return new SqlText(spelling).schema();
        } catch (IcebergReadException unreadable) {
            throw refusal(
                    ValueErrors.quote(spelling) + " is not a schema. Write one like 'id INT, tags ARRAY<STRING>'");
        }
    }

    /** A copy at the place of the call, so that errors point there. */
    private SqlNode instance(SqlNode template, List<SqlNode> values, boolean outsideAggregates) {
        return switch (template) {
            case SqlDynamicParam parameter -> values.get(parameter.getIndex());
            // No name in an operand can mean a parameter of the template's lambdas.
            case SqlIdentifier name
            when name.isSimple() && name.getSimple().startsWith("_") ->
                new SqlIdentifier("the " + name.getSimple().substring(1), position());
            case SqlNodeList list ->
                SqlNodeList.of(
                        position(),
                        list.stream()
                                .map(item -> instance(item, values, outsideAggregates))
                                .toList());
            case SqlCall call
            when outsideAggregates && isAggregate(call) -> withClauses((SqlCall) instance(call, values, false));
            case SqlCall call ->
                SqlNodes.mapOperands(call, position(), operand -> instance(operand, values, outsideAggregates));
            case SqlLiteral literal -> literal.clone(position());
            default -> template;
        };
    }

    private static boolean isAggregate(SqlCall call) {
        String name = SqlNodes.functionName(call);
        return call.isA(FunctionCall.CLAUSES) || Functions.isAggregate(name) || SqlOperators.isAggregate(name);
    }

    private SqlNode withClauses(SqlCall aggregate) {
        tookClauses = true;
        SqlNode result = function.getFunctionQuantifier() == null || aggregate.isA(FunctionCall.CLAUSES)
                ? aggregate
                : aggregate
                        .getOperator()
                        .createCall(function.getFunctionQuantifier(), position(), aggregate.getOperandList());
        if (function.getFunctionQuantifier() != null && aggregate.isA(FunctionCall.CLAUSES)) {
            throw refusal(SqlNodes.functionName(function) + " does not take DISTINCT here");
        }
        for (SqlCall clause : clauses) {
            result = clause.getOperator()
                    .createCall(
                            clause.getParserPosition(),
                            PlanNodes.concat(
                                    List.of(result), clause.getOperandList().subList(1, clause.operandCount())));
        }
        return result;
    }
}
