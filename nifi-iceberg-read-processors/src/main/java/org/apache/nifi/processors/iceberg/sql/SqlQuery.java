package org.apache.nifi.processors.iceberg.sql;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.sql.SqlNode;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.analyse.AnalysedQuery;
import org.apache.nifi.processors.iceberg.sql.analyse.ResultColumns;
import org.apache.nifi.processors.iceberg.sql.analyse.SqlOperators;
import org.apache.nifi.processors.iceberg.sql.context.QueryContext;
import org.apache.nifi.processors.iceberg.sql.context.QueryResult;
import org.apache.nifi.processors.iceberg.sql.context.TableResolver;
import org.apache.nifi.processors.iceberg.sql.optimise.Optimizer;
import org.apache.nifi.processors.iceberg.sql.parse.ListParameters;
import org.apache.nifi.processors.iceberg.sql.parse.SqlErrors;
import org.apache.nifi.processors.iceberg.sql.parse.SqlText;
import org.apache.nifi.processors.iceberg.sql.parse.TableReferences;
import org.apache.nifi.processors.iceberg.sql.plan.ScanStatistics;
import org.apache.nifi.processors.iceberg.sql.plan.TableShape;
import org.apache.nifi.processors.iceberg.sql.scan.QueryTable;
import org.apache.nifi.processors.iceberg.sql.scan.TableStatistics;
import org.jspecify.annotations.Nullable;

/** A SELECT, with the plan that it had for the tables of its last run. Safe for several threads. */
public final class SqlQuery {
    private static final long PLANNING_BYTES_PER_CHARACTER = 150;

    private final String text;
    private final List<List<String>> tableNames;
    private final Map<String, SqlNode> versions;
    private final int parameterCount;
    private final Set<Integer> listParameters;
    private volatile @Nullable Plan last;

    /** Parameters, the clock and snapshots are no part of a plan: each run binds its own. */
    private record Plan(
            List<TableShape> tables,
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
        this.versions = parsed.versions();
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
        Map<List<String>, QueryTable> tables = new LinkedHashMap<>();
        TableResolver resolver = new TableVersions(versions, context);
        tableNames.forEach(name -> tables.put(name, QueryTable.resolve(name, resolver)));
        List<TableShape> shapes =
                tables.values().stream().map(QueryTable::shape).toList();
        Plan plan = last;
        if (plan == null
                || plan.pushdown != context.pushdown()
                || !plan.tables.equals(shapes)
                || !plan.lists.equals(lists.shape())) {
            try (MemoryAccount trees = context.read().memory().essential("planning the query")) {
                trees.reserve(Math.min(
                        PLANNING_BYTES_PER_CHARACTER
                                * (text.length() + 4L * lists.values().size()),
                        context.read().memory().limit() / 2));
                plan = SqlErrors.explained(() -> plan(shapes, lists, new TableStatistics(tables, context), context));
            }
            last = plan;
        }
        return QueryRun.open(plan.root, plan.type, tables, context);
    }

    /** The plan of the last run, for diagnosis. */
    @Override
    public String toString() {
        Plan plan = last;
        return plan == null ? text : RelOptUtil.toString(plan.root);
    }

    private Plan plan(List<TableShape> shapes, ListParameters lists, ScanStatistics statistics, QueryContext context) {
        // Validation changes the tree, so each plan starts from the text.
        SqlNode query = lists.expand(new SqlText(text).query());
        TableReferences.in(query);
        AnalysedQuery converted = AnalysedQuery.of(query, shapes, context.read().cancellation());
        RelNode root = Optimizer.optimize(
                converted.plan(),
                converted.names().size(),
                context.pushdown(),
                statistics,
                context.read().cancellation());
        return new Plan(
                shapes,
                lists.shape(),
                context.pushdown(),
                root,
                ResultColumns.type(root.getRowType(), converted.names()));
    }
}
