package org.apache.nifi.processors.iceberg.sql;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUtil;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.name.CatalogEntry;
import org.apache.nifi.processors.iceberg.plan.follow.Start;
import org.apache.nifi.processors.iceberg.plan.history.TimeTravel;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.sql.analyse.AnalysedQuery;
import org.apache.nifi.processors.iceberg.sql.analyse.LiteralSyntax;
import org.apache.nifi.processors.iceberg.sql.compile.ExpressionCompiler;
import org.apache.nifi.processors.iceberg.sql.context.HeldTable;
import org.apache.nifi.processors.iceberg.sql.context.KnownRows;
import org.apache.nifi.processors.iceberg.sql.context.QueryContext;
import org.apache.nifi.processors.iceberg.sql.expression.Casts;
import org.apache.nifi.processors.iceberg.sql.parse.TableFunctions;
import org.apache.nifi.processors.iceberg.sql.scan.ChangesTable;
import org.apache.nifi.processors.iceberg.sql.scan.QueryTable;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** Evaluates what a query asks of the catalog beside a table's name: a version, changes or a listing. */
final class TableCalls {
    private final Map<String, SqlCall> byLabel;
    private final QueryContext context;

    TableCalls(Map<String, SqlCall> byLabel, QueryContext context) {
        this.byLabel = byLabel;
        this.context = context;
    }

    /** Whether the name starts with the label of a call. */
    boolean labels(List<String> name) {
        return name.size() > 1 && byLabel.containsKey(name.getFirst());
    }

    private SqlCall callOf(List<String> name) {
        return Objects.requireNonNull(byLabel.get(name.getFirst()));
    }

    /** Null if the call is not SHOW. */
    @Nullable
    HeldTable listing(List<String> name) {
        if (!SqlNodes.functionName(callOf(name)).equals(TableFunctions.LISTING)) {
            return null;
        }
        CatalogEntry kind = CatalogEntry.valueOf(name.getLast());
        Stream<String> columns =
                kind == CatalogEntry.NAMESPACE ? Stream.of("namespace") : Stream.of("namespace", "name");
        return new KnownRows(
                KnownRows.typeOf(columns.<Map.Entry<String, ? extends Type>>map(
                                column -> Map.entry(column, Types.StringType.get()))
                        .toList()),
                context.tables().list(kind, name.subList(1, name.size() - 1)).stream()
                        .map(entry -> kind == CatalogEntry.NAMESPACE
                                ? Arrays.<@Nullable Object>asList(entry.toString())
                                : Arrays.<@Nullable Object>asList(
                                        entry.namespace().toString(), entry.name()))
                        .toList());
    }

    boolean isChanges(List<String> name) {
        return SqlNodes.functionName(callOf(name)).equals(TableFunctions.CHANGES);
    }

    PinnedTable version(List<String> name, Table table) {
        return versionOf(callOf(name).operand(1), table).pin(table);
    }

    QueryTable changes(List<String> name, Table table) {
        List<SqlNode> ends = callOf(name).getOperandList();
        TimeTravel until = ends.size() > 2 ? versionOf(ends.get(2), table) : new TimeTravel.Current();
        Start start =
                switch (ends.size() > 1 && !SqlUtil.isNullLiteral(ends.get(1), false)
                        ? versionOf(ends.get(1), table)
                        : null) {
                    case null -> new Start.Earliest();
                    case TimeTravel.SnapshotId snapshot -> new Start.AfterSnapshot(snapshot.id());
                    case TimeTravel.AsOf past
                    when until instanceof TimeTravel.AsOf end && past.time().isAfter(end.time()) ->
                        throw IcebergReadException.configuration(
                                "The changes start after %s, which is later than their end".formatted(past.time()));
                    case TimeTravel.AsOf past -> new Start.AfterTime(past.time());
                    case TimeTravel ref ->
                        Optional.ofNullable(ref.pin(table).snapshot())
                                .<Start>map(snapshot -> new Start.AfterSnapshot(snapshot.snapshotId()))
                                .orElseGet(Start.Earliest::new);
                };
        return new ChangesTable(table, start, until, context);
    }

    /** A date or a timestamp is a time. Anything else names a snapshot, a branch or a tag. */
    private TimeTravel versionOf(SqlNode version, Table table) {
        RexNode value = analyse(
                version instanceof SqlDynamicParam
                        ? LiteralSyntax.cast(version, SqlTypes.toSql(Types.StringType.get(), true))
                        : version);
        RelDataType type = SqlTypes.toSql(
                SqlTypes.hasDate(value.getType()) ? Types.TimestampType.withZone() : Types.StringType.get(), true);
        Object evaluated = new ExpressionCompiler(
                        context.clock(), context.parameters(), context.read().cancellation())
                .constant(Casts.inPlan(SqlTypes.REX_BUILDER, type, value));
        return switch (evaluated) {
            case Long micros -> new TimeTravel.AsOf(Instant.EPOCH.plus(micros, ChronoUnit.MICROS));
            case String name -> {
                Long id = NumberUtils.isDigits(name.replaceFirst("^-", "")) ? NumberUtils.toLong(name) : null;
                yield id != null && (table.snapshot(id) != null || !table.refs().containsKey(name))
                        ? new TimeTravel.SnapshotId(id)
                        : new TimeTravel.Ref(name);
            }
            case null, default -> throw SqlErrors.at(version.getParserPosition(), "the version of the table is NULL");
        };
    }

    private RexNode analyse(SqlNode value) {
        RelNode plan = SqlErrors.explained(() -> AnalysedQuery.of(
                        SqlNodes.select(value, null, null),
                        List.of(),
                        context.read().cancellation())
                .plan());
        return plan instanceof Project project
                ? project.getProjects().getFirst()
                : ((Values) plan).getTuples().getFirst().getFirst();
    }
}
