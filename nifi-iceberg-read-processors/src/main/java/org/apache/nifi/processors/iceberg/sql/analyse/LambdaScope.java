package org.apache.nifi.processors.iceberg.sql.analyse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlLambda;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.nifi.processors.iceberg.sql.function.definition.LambdaParameter;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;
import org.apache.nifi.processors.iceberg.sql.function.nested.LambdaFunctions;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.jspecify.annotations.Nullable;

/**
 * The parameters of the lambdas around an expression.
 *
 * @param parameters each gives a resolved node of its own for every use
 */
record LambdaScope(int depth, Map<String, Supplier<SqlNode>> parameters) {
    static final LambdaScope NONE = new LambdaScope(0, Map.of());

    /** The name as a parameter, or a field of one. Null if it is neither. */
    @Nullable
    SqlNode resolve(SqlIdentifier name) {
        Supplier<SqlNode> parameter = parameters.get(name.names.getFirst().toUpperCase(Locale.ROOT));
        if (parameter == null) {
            return null;
        }
        SqlNode value = parameter.get();
        for (String field : name.names.subList(1, name.names.size())) {
            value = SqlStdOperatorTable.DOT.createCall(
                    name.getParserPosition(), value, new SqlIdentifier(field, name.getParserPosition()));
        }
        return value;
    }

    boolean isUsedIn(SqlNode node) {
        return switch (node) {
            case SqlIdentifier name ->
                parameters.containsKey(name.names.getFirst().toUpperCase(Locale.ROOT));
            case SqlNodeList list -> list.stream().anyMatch(this::isUsedIn);
            case SqlCall call ->
                call.getOperandList().stream().filter(Objects::nonNull).anyMatch(this::isUsedIn);
            default -> false;
        };
    }

    /** Resolves the call of a function whose last operand is a lambda. */
    SqlNode call(ScalarFunction function, SqlCall call, BiFunction<SqlNode, LambdaScope, SqlNode> resolver) {
        List<SqlNode> operands = call.getOperandList();
        List<LambdaParameter> offered = function.definition().lambdaParameters;
        SqlParserPos position = call.getParserPosition();
        if (operands.isEmpty()
                || !(operands.getLast() instanceof SqlLambda lambda)
                || lambda.getParameters().size() > offered.size()
                || offered.stream().anyMatch(parameter -> parameter.operand() >= operands.size() - 1)) {
            throw SqlErrors.refusal(
                    position,
                    "The last operand of this function is a lambda of %s, such as x -> x + 1"
                            .formatted(offered.size() == 1 ? "one parameter" : "one or two parameters"));
        }
        Map<String, Supplier<SqlNode>> inner = new HashMap<>(parameters);
        for (int index = 0; index < lambda.getParameters().size(); index++) {
            LambdaParameter parameter = offered.get(index);
            int place = index;
            inner.put(
                    ((SqlIdentifier) lambda.getParameters().get(index))
                            .getSimple()
                            .toUpperCase(Locale.ROOT),
                    () -> LambdaFunctions.PARAMETER.createCall(
                            position,
                            SqlNodes.number(depth, position),
                            SqlNodes.number(place, position),
                            SqlNodes.text(parameter.part().name(), position),
                            resolver.apply(operands.get(parameter.operand()), this)));
        }
        List<SqlNode> resolved = new ArrayList<>();
        operands.subList(0, operands.size() - 1).forEach(operand -> resolved.add(resolver.apply(operand, this)));
        resolved.add(LambdaFunctions.LAMBDA.createCall(
                position,
                SqlNodes.number(depth, position),
                resolver.apply(lambda.getExpression(), new LambdaScope(depth + 1, inner))));
        return function.createCall(position, resolved);
    }
}
