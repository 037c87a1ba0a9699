package org.apache.nifi.processors.iceberg.sql;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.Table;
import org.apache.nifi.processors.iceberg.plan.history.TimeTravel;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.sql.analyse.AnalysedQuery;
import org.apache.nifi.processors.iceberg.sql.compile.ExpressionCompiler;
import org.apache.nifi.processors.iceberg.sql.context.HeldTable;
import org.apache.nifi.processors.iceberg.sql.context.QueryContext;
import org.apache.nifi.processors.iceberg.sql.context.TableResolver;
import org.apache.nifi.processors.iceberg.sql.parse.SqlErrors;
import org.jspecify.annotations.Nullable;

/** Resolves the tables that a query names with AS OF. The parser has put the version's label before each such name. */
final class TableVersions implements TableResolver {
    private final TableResolver current;
    private final Map<String, Function<Table, PinnedTable>> byLabel = new HashMap<>();

    /** @param versions each is cast to a string, for a snapshot, a branch or a tag, or else to an instant */
    TableVersions(Map<String, SqlNode> versions, QueryContext context) {
        this.current = context.tables();
        versions.forEach((label, version) -> byLabel.put(
                label,
                switch (evaluate(version, context)) {
                    case Long micros -> new TimeTravel.AsOf(Instant.EPOCH.plus(micros, ChronoUnit.MICROS))::pin;
                    case String name -> table -> named(name, table).pin(table);
                    case null, default ->
                        throw SqlErrors.at(version.getParserPosition(), "the value after AS OF is NULL");
                }));
    }

    private static TimeTravel named(String name, Table table) {
        Long id = NumberUtils.isDigits(name.replaceFirst("^-", "")) ? NumberUtils.toLong(name) : null;
        return id != null && (table.snapshot(id) != null || !table.refs().containsKey(name))
                ? new TimeTravel.SnapshotId(id)
                : new TimeTravel.Ref(name);
    }

    private static @Nullable Object evaluate(SqlNode version, QueryContext context) {
        SqlNode select = new SqlSelect(
                version.getParserPosition(),
                null,
                SqlNodeList.of(version),
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null);
        RelNode plan = SqlErrors.explained(
                () -> AnalysedQuery.of(select, List.of(), context.read().cancellation())
                        .plan());
        RexNode value = plan instanceof Project project
                ? project.getProjects().getFirst()
                : ((Values) plan).getTuples().getFirst().getFirst();
        return new ExpressionCompiler(
                        context.clock(), context.parameters(), context.read().cancellation())
                .constant(value);
    }

    @Override
    public PinnedTable resolve(List<String> name) {
        Function<Table, PinnedTable> version = name.size() > 1 ? byLabel.get(name.getFirst()) : null;
        return version == null
                ? current.resolve(name)
                : version.apply(current.resolve(name.subList(1, name.size())).table());
    }

    @Override
    public @Nullable HeldTable held(List<String> name) {
        return current.held(name);
    }
}
