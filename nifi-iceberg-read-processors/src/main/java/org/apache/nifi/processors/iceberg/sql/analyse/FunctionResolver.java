package org.apache.nifi.processors.iceberg.sql.analyse;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlJsonEmptyOrError;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlPivot;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.fun.SqlLikeOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.fun.SqlTrimFunction;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.nifi.processors.iceberg.sql.expression.DatePart;
import org.apache.nifi.processors.iceberg.sql.expression.ValueErrors;
import org.apache.nifi.processors.iceberg.sql.function.Functions;
import org.apache.nifi.processors.iceberg.sql.function.definition.Macro;
import org.apache.nifi.processors.iceberg.sql.function.definition.OperandKind;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.jspecify.annotations.Nullable;

/** Copies a parsed query, and puts this package's functions in the place of the calls that the parser made. */
final class FunctionResolver {
    /** CASE x WHEN repeats x for each WHEN, so a short text can stand for a huge tree. */
    private static final int MOST_NODES = 500_000;

    private static final Set<String> CLOCK_WORDS =
            Set.of("CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP");
    /** Their second operand is a label, and no column or parameter. */
    private static final Set<SqlKind> LABELLED = Set.of(SqlKind.AS, SqlKind.DOT);

    private int nodes;

    SqlNode rewrite(SqlNode node) {
        return rewrite(node, LambdaScope.NONE);
    }

    private SqlNode rewrite(SqlNode node, LambdaScope scope) {
        SqlParserPos position = node.getParserPosition();
        if (++nodes > MOST_NODES) {
            throw SqlErrors.refusal(position, "The query is too complex");
        }
        return switch (node) {
            case SqlNodeList list -> SqlNodeList.of(position, rewriteAll(list, scope));
            case SqlIdentifier name
            when name.isSimple() && !name.isComponentQuoted(0) && CLOCK_WORDS.contains(upper(name.getSimple())) ->
                call(upper(name.getSimple()), position, List.of());
            case SqlIdentifier name -> Objects.requireNonNullElseGet(scope.resolve(name), () -> name.clone(position));
            case SqlDynamicParam parameter -> parameter.clone(position);
            case SqlLiteral literal -> LiteralSyntax.rewrite(literal);
            case SqlDataTypeSpec type -> TypeSyntax.resolve(type);
            case SqlCall call -> expand(call, scope);
            default -> node;
        };
    }

    private SqlNode expand(SqlCall call, LambdaScope scope) {
        if (scope.depth() > 0 && call.isA(SqlKind.QUERY) && scope.isUsedIn(call)) {
            return refuse(call.getParserPosition(), "A subquery cannot use the parameter of a lambda");
        }
        if (call instanceof SqlOrderBy ordered) {
            DistinctOn.expand(ordered.query, ordered.orderList);
        } else if (call instanceof SqlSelect select) {
            DistinctOn.expand(select, List.of());
            SemiJoins.expand(select);
        } else if (call instanceof SqlPivot pivot) {
            Pivots.nameValues(pivot);
        }
        SqlNode longhand = Stream.<Function<SqlCall, @Nullable SqlNode>>of(
                        Macros::expand, Shorthands::expand, TypeSyntax::expandCast)
                .map(expansion -> expansion.apply(call))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        if (longhand != null) {
            return rewrite(longhand, scope);
        }
        ScalarFunction function = Functions.find(SqlNodes.functionName(call));
        if (function != null && !function.definition().lambdaParameters.isEmpty()) {
            return scope.call(function, call, this::rewrite);
        }
        List<SqlNode> operands = call.getOperandList();
        return rewriteCall(
                call,
                call.isA(LABELLED)
                        ? PlanNodes.concat(
                                List.of(rewrite(operands.getFirst(), scope)),
                                rewriteAll(operands.subList(1, operands.size()), LambdaScope.NONE))
                        : rewriteAll(operands, scope));
    }

    /** A clause that is absent is null, and stays so. */
    private List<SqlNode> rewriteAll(List<SqlNode> originals, LambdaScope scope) {
        List<SqlNode> copies = new ArrayList<>(originals);
        for (int i = 0; i < copies.size(); i++) {
            if (copies.get(i) != null) {
                copies.set(i, rewrite(copies.get(i), scope));
            }
        }
        return copies;
    }

    private static SqlNode rewriteCall(SqlCall call, List<SqlNode> operands) {
        Ambiguities.check(call);
        SqlOperator operator = call.getOperator();
        SqlParserPos position = call.getParserPosition();
        SqlNode rewritten =
                switch (call.getKind()) {
                    case CAST, SAFE_CAST -> LiteralSyntax.cast(call, operands);
                    case PLUS, MINUS, TIMES, DIVIDE ->
                        operands.size() == 2
                                ? call(operator.getName(), position, operands)
                                : refuse(position, "(a - b) unit is not supported. Use TIMESTAMPDIFF(unit, b, a)");
                    case ARGUMENT_ASSIGNMENT, DEFAULT -> refuse(position, "Arguments are given by position");
                    case LAMBDA ->
                        refuse(position, "A lambda is the last operand of a function such as TRANSFORM or FILTER");
                    case MOD -> call("MOD", position, operands);
                    case INTERVAL ->
                        call(
                                "*",
                                position,
                                List.of(
                                        operands.get(0),
                                        SqlLiteral.createInterval(
                                                1, "1", (SqlIntervalQualifier) operands.get(1), position)));
                    case LIKE, RLIKE -> rewriteMatch((SqlLikeOperator) operator, position, operands);
                    default ->
                        operator instanceof SqlFunction || operator.getName().equals("||")
                                ? rewriteFunction(call, operands)
                                : null;
                };
        return rewritten == null
                ? operator.createCall(call.getFunctionQuantifier(), position, operands.toArray(SqlNode[]::new))
                : rewritten;
    }

    private static @Nullable SqlNode rewriteMatch(
            SqlLikeOperator operator, SqlParserPos position, List<SqlNode> operands) {

        if (operator.getKind() == SqlKind.LIKE && operator.isCaseSensitive()) {
            return null;
        }
        SqlNode match = operator.getKind() == SqlKind.RLIKE
                ? call("REGEXP_LIKE", position, operands)
                : SqlStdOperatorTable.LIKE.createCall(
                        position,
                        operands.stream()
                                .map(operand -> call("LOWER", position, List.of(operand)))
                                .toList());
        return operator.isNegated() ? SqlStdOperatorTable.NOT.createCall(position, match) : match;
    }

    /** Null for a function that is not this package's, such as an aggregate. */
    private static @Nullable SqlNode rewriteFunction(SqlCall call, List<SqlNode> operands) {
        if (call.getFunctionQuantifier() != null) {
            return null;
        }
        String name = upper(String.join(".", call.getOperator().getNameAsId().names));
        SqlParserPos position = call.getParserPosition();
        SqlNode special = rewriteSpecialForm(name, position, operands);
        if (special != null) {
            return special;
        }
        if (Functions.find(name) != null) {
            return call(name, position, operands);
        }
        List<String> forms = Functions.macros(name).stream()
                .map(Macro::manual)
                .filter(Objects::nonNull)
                .map(line -> name + "(" + line.arguments() + ")")
                .toList();
        return forms.isEmpty() ? null : refuse(position, "Write " + String.join(" or ", forms));
    }

    private static @Nullable SqlNode rewriteSpecialForm(String name, SqlParserPos position, List<SqlNode> operands) {
        int count = operands.size();
        return switch (name) {
            case "TRIM" ->
                count == 3
                                && operands.getFirst() instanceof SqlLiteral side
                                && side.getValue() instanceof SqlTrimFunction.Flag flag
                        ? call(
                                flag.getRight() == 0 ? "LTRIM" : flag.getLeft() == 0 ? "RTRIM" : "TRIM",
                                position,
                                List.of(operands.get(2), operands.get(1)))
                        : null;
            case "FLOOR" -> count == 2 ? call("DATE_TRUNC", position, operands.reversed()) : null;
            case "CEIL", "CEILING" -> count == 2 ? call("DATE_CEIL", position, operands.reversed()) : null;
            case "DATE_TRUNC", "TIMESTAMP_TRUNC" ->
                call(
                        "DATE_TRUNC",
                        position,
                        count == 2 && !namesUnit(operands.getFirst()) && namesUnit(operands.getLast())
                                ? operands.reversed()
                                : operands);
            case "PERCENTILE_CONT" -> SqlOperators.PERCENTILE_CONT.createCall(position, operands);
            case "TRANSLATE3" -> call("TRANSLATE", position, operands);
            case "ARRAY" -> SqlStdOperatorTable.ARRAY_VALUE_CONSTRUCTOR.createCall(position, operands);
            case "MAP" -> SqlStdOperatorTable.MAP_VALUE_CONSTRUCTOR.createCall(position, operands);
            case "JSON_VALUE", "JSON_QUERY", "JSON_EXISTS" -> rewriteJson(name, position, operands);
            default -> null;
        };
    }

    /** Of the clauses, only RETURNING and those that say what is done anyway. */
    private static SqlNode rewriteJson(String name, SqlParserPos position, List<SqlNode> operands) {
        SqlNode result = call(name, position, operands.subList(0, Math.min(2, operands.size())));
        for (SqlNode clause : operands.stream().skip(2).filter(Objects::nonNull).toList()) {
            if (clause instanceof SqlDataTypeSpec type) {
                result = CastOperator.TRY_CAST.createCall(position, result, type);
            } else if (!(clause instanceof SqlLiteral word
                    && word.getValue() instanceof Enum<?> symbol
                    && Set.of("RETURNING", "NULL", "EMPTY", "ERROR", "WITHOUT_ARRAY")
                            .contains(symbol.name())
                    && (symbol instanceof SqlJsonEmptyOrError || !symbol.name().equals("ERROR")))) {
                return refuse(position, name + " supports no clause but RETURNING");
            }
        }
        return result;
    }

    static SqlNode call(String name, SqlParserPos position, List<SqlNode> operands) {
        ScalarFunction function = Functions.named(name);
        List<SqlNode> arguments = new ArrayList<>(operands);
        for (int i = 0; i < arguments.size(); i++) {
            if (function.operandAt(i) == OperandKind.UNIT) {
                arguments.set(i, unit(arguments.get(i)));
            }
        }
        return function.createCall(position, arguments);
    }

    private static boolean namesUnit(SqlNode node) {
        return DatePart.find(upper(unitName(node))) != null;
    }

    private static String unitName(SqlNode node) {
        return switch (node) {
            case SqlIntervalQualifier qualifier ->
                qualifier.timeFrameName == null ? qualifier.getStartUnit().name() : qualifier.timeFrameName;
            case SqlCharStringLiteral text -> text.getValueAs(String.class);
            default -> node.toString();
        };
    }

    private static SqlNode unit(SqlNode node) {
        String name = unitName(node);
        DatePart part = DatePart.find(upper(name));
        return part == null
                ? refuse(
                        node.getParserPosition(),
                        ValueErrors.quote(name) + " is not a unit of time. The units are "
                                + Arrays.toString(DatePart.values()))
                : SqlLiteral.createCharString(part.name(), node.getParserPosition());
    }

    private static SqlNode refuse(SqlParserPos position, String message) {
        throw SqlErrors.refusal(position, message);
    }

    private static String upper(String name) {
        return name.toUpperCase(Locale.ROOT);
    }
}
