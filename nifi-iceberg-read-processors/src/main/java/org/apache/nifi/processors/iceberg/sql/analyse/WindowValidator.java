package org.apache.nifi.processors.iceberg.sql.analyse;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlRankFunction;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.fun.SqlLeadLagAggFunction;
import org.apache.calcite.sql.validate.SqlValidatorImpl;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.nifi.processors.iceberg.sql.syntax.FunctionCall;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.jspecify.annotations.Nullable;

/** Corrects what Calcite's validator does with windows. */
abstract class WindowValidator extends SqlValidatorImpl {
    /** SqlWindow has no getter for it. */
    private static final int ALLOW_PARTIAL_OPERAND = 7;

    WindowValidator(SqlOperatorTable operators, QueryCatalog catalog, RelDataTypeFactory types, Config config) {
        super(operators, catalog, types, config);
    }

    /** The calls with OVER that belong to this query and to no subquery. */
    static List<SqlCall> windowCalls(Stream<? extends @Nullable SqlNode> clauses) {
        return clauses.flatMap(clause -> SqlNodes.find(clause, node -> node.getKind() == SqlKind.OVER).stream())
                .map(SqlCall.class::cast)
                .toList();
    }

    private static List<SqlCall> windowCalls(SqlSelect select) {
        return windowCalls(Stream.of(select.getSelectList(), select.getQualify(), select.getOrderList()));
    }

    /** Calcite misses some aggregates that a window is over, as in {@code LAG(SUM(x)) OVER ()}. */
    @Override
    public boolean isAggregate(SqlSelect select) {
        return super.isAggregate(select)
                || isAggregate(select.getWindowList())
                || windowCalls(select).stream()
                        .map(FunctionCall::of)
                        .flatMap(FunctionCall::inputs)
                        .anyMatch(this::isAggregate);
    }

    /** Calcite's own handling of named windows loses frames and aggregates, and confuses their names. */
    @Override
    protected void validateWindowClause(SqlSelect select) {
        for (SqlNode node : select.getWindowList()) {
            SqlWindow window = (SqlWindow) node;
            if (SqlNodes.contains(window, part -> part.isA(SqlKind.QUERY))) {
                throw SqlErrors.refusal(
                        window.getParserPosition(),
                        "A named window cannot hold a subquery. Write the window out after OVER");
            }
            // With its table's name before each column, no alias can take a column's place where the window is used.
            window.setPartitionList((SqlNodeList) expand(window.getPartitionList(), getFromScope(select)));
            window.setOrderList((SqlNodeList) expand(window.getOrderList(), getFromScope(select)));
        }
        for (SqlCall over : windowCalls(select)) {
            SqlWindow window = writeOut(over.operand(1), select.getWindowList());
            // Other engines ignore a frame that the function has no use for, so that RANK and SUM can share a window.
            over.setOperand(
                    1,
                    ignoresFrame(over)
                            ? SqlNodes.window(
                                    window.getPartitionList(), window.getOrderList(), window.getParserPosition())
                            : window);
        }
    }

    private static boolean ignoresFrame(SqlCall over) {
        SqlOperator function = FunctionCall.of(over).function().getOperator();
        return function instanceof SqlRankFunction || function instanceof SqlLeadLagAggFunction;
    }

    private SqlWindow writeOut(SqlNode windowOrName, List<SqlNode> named) {
        SqlWindow own = windowOrName instanceof SqlIdentifier name ? find(name, named) : (SqlWindow) windowOrName;
        SqlIdentifier baseName = own.getRefName();
        SqlWindow keys = baseName == null
                ? own
                : own.overlay(
                        writeOut(
                                baseName,
                                named.stream().filter(other -> other != own).toList()),
                        this);
        return SqlWindow.create(
                null,
                null,
                keys.getPartitionList(),
                keys.getOrderList(),
                SqlLiteral.createBoolean(own.isRows(), own.getParserPosition()),
                own.getLowerBound(),
                own.getUpperBound(),
                own.operand(ALLOW_PARTIAL_OPERAND),
                own.getExclude(),
                own.getParserPosition());
    }

    private SqlWindow find(SqlIdentifier name, List<SqlNode> named) {
        Map<Boolean, List<SqlWindow>> byExactness = named.stream()
                .map(SqlWindow.class::cast)
                .filter(window -> name.toString().equalsIgnoreCase(String.valueOf(window.getDeclName())))
                .collect(Collectors.groupingBy(window -> name.toString().equals(String.valueOf(window.getDeclName()))));
        List<SqlWindow> found = byExactness.getOrDefault(true, byExactness.getOrDefault(false, List.of()));
        if (found.size() != 1) {
            throw SqlErrors.refusal(
                    name.getParserPosition(),
                    "Window '" + name + (found.isEmpty() ? "' not found" : "' is defined more than once"));
        }
        return found.getFirst();
    }

    /** Calcite overlooks that a window's frame can lack the row that a function asks for. */
    @Override
    public RelDataType deriveType(SqlValidatorScope scope, SqlNode expression) {
        RelDataType type = super.deriveType(scope, expression);
        if (expression instanceof SqlCall over
                && over.getKind() == SqlKind.OVER
                && !type.isNullable()
                && !(over.operand(0) instanceof SqlCall call
                        && (call.getKind() == SqlKind.COUNT || call.getOperator() instanceof SqlRankFunction))) {
            type = typeFactory.createTypeWithNullability(type, true);
            setValidatedNodeType(expression, type);
        }
        return type;
    }
}
