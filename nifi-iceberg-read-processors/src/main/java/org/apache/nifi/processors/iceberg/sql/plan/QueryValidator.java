package org.apache.nifi.processors.iceberg.sql.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.config.NullCollation;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.SelectScope;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.calcite.sql.validate.SqlNameMatchers;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorImpl;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.nifi.processors.iceberg.sql.expression.SqlOperators;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.jspecify.annotations.Nullable;

/** Calcite's validator, which first puts the table's name before columns that it would misread without. */
final class QueryValidator extends SqlValidatorImpl {
    private final Cancellation cancellation;

    QueryValidator(QueryCatalog catalog, Cancellation cancellation) {
        super(
                new AnyCaseOperators(SqlOperators.table()),
                catalog,
                SqlTypes.FACTORY,
                SqlOperators.configure(SqlValidator.Config.DEFAULT
                        .withConformance(new Dialect())
                        .withIdentifierExpansion(true)
                        .withDefaultNullCollation(NullCollation.LAST)));
        this.cancellation = cancellation;
    }

    @Override
    protected void validateSelect(SqlSelect select, RelDataType targetRowType) {
        cancellation.check();
        qualifyFrom(select.getFrom());
        SqlValidatorScope scope = getWhereScope(select);
        Stream.of(
                        select.getSelectList(),
                        select.getWhere(),
                        select.getGroup(),
                        select.getHaving(),
                        select.getWindowList(),
                        select.getQualify(),
                        select.getOrderList())
                .forEach(clause -> forEachName(clause, name -> qualifyStruct(name, scope)));
        // Calcite would prefer an alias of the SELECT list, where the standard knows only the column.
        Set<String> grouped = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        forEachName(select.getGroup(), name -> {
            if (name.isSimple()) {
                qualify(name, scope);
            }
        });
        Stream.ofNullable(select.getGroup()).flatMap(List::stream).forEach(key -> {
            if (key instanceof SqlIdentifier name && name.names.size() == 2) {
                grouped.add(name.names.getLast());
            }
        });
        forEachName(select.getHaving(), name -> {
            if (name.isSimple() && grouped.contains(name.getSimple())) {
                qualify(name, scope);
            }
        });
        super.validateSelect(select, targetRowType);
    }

    /** Numbers a name that a star repeats in the same way as any other. */
    @Override
    protected void addToSelectList(
            List<SqlNode> list,
            Set<String> aliases,
            List<Map.Entry<String, RelDataType>> fields,
            SqlNode column,
            SelectScope scope,
            boolean includeSystemVars) {
        String name = SqlValidatorUtil.alias(column);
        boolean repeated = name != null && aliases.contains(name);
        SqlNode named = repeated
                ? SqlValidatorUtil.addAlias(column, ResultColumns.unused(String.valueOf(name), aliases))
                : column;
        super.addToSelectList(list, aliases, fields, named, scope, includeSystemVars);
    }

    private void qualifyFrom(@Nullable SqlNode from) {
        if (from instanceof SqlJoin join) {
            qualifyFrom(join.getLeft());
            qualifyFrom(join.getRight());
            forEachName(join.getCondition(), name -> qualifyStruct(name, getJoinScope(join)));
        } else if (from instanceof SqlCall call
                && (call.getKind() == SqlKind.AS || call.getKind() == SqlKind.LATERAL)) {
            qualifyFrom(call.operand(0));
        } else if (from != null && from.getKind() == SqlKind.UNNEST) {
            forEachName(from, name -> qualifyStruct(name, getJoinScope(from)));
        }
    }

    /** Reads {@code a.b} as a field of the column {@code a} if there is no such table. */
    private void qualifyStruct(SqlIdentifier name, SqlValidatorScope scope) {
        if (name.names.size() < 2) {
            return;
        }
        for (int length = 1; length < name.names.size(); length++) {
            SqlValidatorScope.ResolvedImpl tables = new SqlValidatorScope.ResolvedImpl();
            scope.resolve(name.names.subList(0, length), getCatalogReader().nameMatcher(), false, tables);
            if (tables.count() > 0) {
                return;
            }
        }
        qualify(name, scope);
    }

    private void qualify(SqlIdentifier name, SqlValidatorScope scope) {
        Set<String> tables = scope.findQualifyingTableNames(
                        name.names.getFirst(), name, getCatalogReader().nameMatcher())
                .keySet();
        if (tables.size() == 1) {
            List<SqlParserPos> positions = new ArrayList<>(List.of(name.getParserPosition()));
            IntStream.range(0, name.names.size()).forEach(part -> positions.add(name.getComponentParserPosition(part)));
            name.setNames(Nodes.concat(List.copyOf(tables), name.names), positions);
        }
    }

    /** Subqueries are left for their own turn. */
    private static void forEachName(@Nullable SqlNode node, Consumer<SqlIdentifier> action) {
        if (node instanceof SqlIdentifier name) {
            action.accept(name);
        } else if (node instanceof SqlNodeList list) {
            list.forEach(item -> forEachName(item, action));
        } else if (node instanceof SqlCall call && !call.isA(SqlKind.QUERY)) {
            List<SqlNode> operands = call.getOperandList();
            boolean secondIsLabel = call.getKind() == SqlKind.AS || call.getKind() == SqlKind.DOT;
            (secondIsLabel ? operands.subList(0, 1) : operands).forEach(operand -> forEachName(operand, action));
        }
    }

    private record AnyCaseOperators(SqlOperatorTable operators) implements SqlOperatorTable {
        @Override
        public void lookupOperatorOverloads(
                SqlIdentifier name,
                @Nullable SqlFunctionCategory category,
                SqlSyntax syntax,
                List<SqlOperator> found,
                SqlNameMatcher matcher) {
            operators.lookupOperatorOverloads(name, category, syntax, found, SqlNameMatchers.withCaseSensitive(false));
        }

        @Override
        public List<SqlOperator> getOperatorList() {
            return operators.getOperatorList();
        }
    }
}
