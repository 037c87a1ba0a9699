package org.apache.nifi.processors.iceberg.sql;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.analyse.AnalysedQuery;
import org.apache.nifi.processors.iceberg.sql.analyse.ResultColumns;
import org.apache.nifi.processors.iceberg.sql.analyse.SqlOperators;
import org.apache.nifi.processors.iceberg.sql.context.QueryContext;
import org.apache.nifi.processors.iceberg.sql.context.QueryResult;
import org.apache.nifi.processors.iceberg.sql.explain.ColumnListing;
import org.apache.nifi.processors.iceberg.sql.explain.ListedResult;
import org.apache.nifi.processors.iceberg.sql.optimise.Optimizer;
import org.apache.nifi.processors.iceberg.sql.parse.ListParameters;
import org.apache.nifi.processors.iceberg.sql.parse.SqlText;
import org.apache.nifi.processors.iceberg.sql.parse.TableReferences;
import org.apache.nifi.processors.iceberg.sql.plan.TableShape;
import org.apache.nifi.processors.iceberg.sql.scan.TableStatistics;
import org.apache.nifi.processors.iceberg.sql.syntax.Explanation;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;
import org.jspecify.annotations.Nullable;

/** A SELECT, with the plan that it had for the tables of its last run. Safe for several threads. */
public final class SqlQuery {
    private static final long PLANNING_BYTES_PER_CHARACTER = 150;

    private final String text;
    private final List<List<String>> tableNames;
    private final Map<String, SqlCall> tableCalls;
    private final Set<String> reservedNames;
    private final Explanation explanation;

    /** Whether it selects all of one table. */
    private final boolean isTable;

    private final int parameterCount;
    private final Set<Integer> listParameters;
    private volatile @Nullable Plan last;

    /** Parameters, the clock and snapshots are no part of a plan: each run binds its own. */
    private record Plan(
            List<TableShape> tables,
            Map<List<String>, StoredView> views,
            Map<Integer, List<Integer>> lists,
            boolean pushdown,
            RelNode root,
            Types.StructType type) {}

    /** Refuses text that is not one query, with the line, the column and the cause. */
    public static SqlQuery parse(String text) {
        return new SqlQuery(text);
    }

    private SqlQuery(String text) {
        this.text = text;
        SqlText parsed = new SqlText(text);
        SqlNode query = parsed.query();
        this.tableNames = TableReferences.in(query);
        this.tableCalls = parsed.tableCalls();
        this.reservedNames = parsed.reservedNames();
        this.explanation = parsed.explanation();
        this.isTable = query instanceof SqlSelect select
                && select.getFrom() instanceof SqlIdentifier
                && select.getSelectList().toString().equals("*");
        this.parameterCount = parsed.parameterCount();
        this.listParameters = ListParameters.in(query);
        SqlErrors.explained(() -> SqlOperators.prepare(query));
    }

    public int parameterCount() {
        return parameterCount;
    }

    public List<List<String>> tableNames() {
        return tableNames;
    }

    /** Binds the query to the tables and plans their scans. */
    public QueryResult open(QueryContext given) {
        if (given.parameters().size() < parameterCount) {
            throw IcebergReadException.configuration("The query has %d parameters, but there is no sql.args.%d.value"
                    .formatted(parameterCount, given.parameters().size() + 1));
        }
        ListParameters lists = new ListParameters(listParameters, given.parameters());
        QueryContext context = new QueryContext(
                given.tables(), lists.values(), given.clock(), given.memory(), given.read(), given.pushdown());
        QueryTables tables = new QueryTables(tableNames, tableCalls, reservedNames::contains, context);
        if (explanation == Explanation.COLUMNS && isTable) {
            StoredView view = tables.views().get(tableNames.getFirst());
            return describe(view == null ? tables.shapes().getFirst().columns() : view.columns());
        }
        List<TableShape> shapes = tables.shapes();
        Plan plan = last;
        if (plan == null
                || plan.pushdown != context.pushdown()
                || !plan.tables.equals(shapes)
                || !plan.views.equals(tables.views())
                || !plan.lists.equals(lists.shape())) {
            try (MemoryAccount trees = context.read().memory().essential("planning the query")) {
                trees.reserve(Math.min(
                        PLANNING_BYTES_PER_CHARACTER
                                * (text.length() + 4L * lists.values().size()),
                        context.read().memory().limit() / 2));
                plan = SqlErrors.explained(() -> plan(tables, lists, context));
            }
            last = plan;
        }
        return explanation == Explanation.COLUMNS
                ? describe(plan.type)
                : QueryRun.open(plan.root, plan.type, tables.tables(), explanation, context);
    }

    private static QueryResult describe(Types.StructType columns) {
        return new ListedResult(ColumnListing.TYPE, List.of(), () -> ColumnListing.of(columns), () -> {});
    }

    /** The plan of the last run, for diagnosis. */
    @Override
    public String toString() {
        Plan plan = last;
        return plan == null ? text : RelOptUtil.toString(plan.root);
    }

    private Plan plan(QueryTables tables, ListParameters lists, QueryContext context) {
        List<TableShape> shapes = tables.shapes();
        Function<SqlNode, AnalysedQuery> analyser =
                parsed -> AnalysedQuery.of(parsed, shapes, context.read().cancellation());
        // Validation changes the tree, so each plan starts from the text.
        SqlNode query = lists.expand(new SqlText(text).query());
        StoredView.expandAll(query, tables.views(), analyser);
        AnalysedQuery converted = analyser.apply(query);
        RelNode root = Optimizer.optimize(
                converted.plan(),
                converted.names().size(),
                context.pushdown(),
                new TableStatistics(tables.tables(), context),
                context.read().cancellation());
        return new Plan(
                shapes,
                tables.views(),
                lists.shape(),
                context.pushdown(),
                root,
                ResultColumns.type(root.getRowType(), converted.names()));
    }
}
