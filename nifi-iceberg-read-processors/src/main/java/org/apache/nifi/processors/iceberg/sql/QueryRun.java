package org.apache.nifi.processors.iceberg.sql;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.rel.AbstractRelNode;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BatchBuilder;
import org.apache.nifi.processors.iceberg.sql.compile.ExpressionCompiler;
import org.apache.nifi.processors.iceberg.sql.context.QueryContext;
import org.apache.nifi.processors.iceberg.sql.context.QueryResult;
import org.apache.nifi.processors.iceberg.sql.context.ScanReport;
import org.apache.nifi.processors.iceberg.sql.explain.ListedResult;
import org.apache.nifi.processors.iceberg.sql.explain.PlanListing;
import org.apache.nifi.processors.iceberg.sql.operator.PlanExecutor;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ExecutionContext;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.StepProfile;
import org.apache.nifi.processors.iceberg.sql.plan.ColumnPath;
import org.apache.nifi.processors.iceberg.sql.plan.IcebergScan;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.plan.SharedRows;
import org.apache.nifi.processors.iceberg.sql.scan.DataScan;
import org.apache.nifi.processors.iceberg.sql.scan.MetadataAggregate;
import org.apache.nifi.processors.iceberg.sql.scan.OpenScan;
import org.apache.nifi.processors.iceberg.sql.scan.PruningTranslator;
import org.apache.nifi.processors.iceberg.sql.scan.QueryTable;
import org.apache.nifi.processors.iceberg.sql.scan.ScanFilter;
import org.apache.nifi.processors.iceberg.sql.syntax.Explanation;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.jspecify.annotations.Nullable;

/** One run of a plan: its scans, planned at the snapshots of this run, and the rows that come of them. */
final class QueryRun implements QueryResult {
    private final Types.StructType type;
    private final Map<List<String>, QueryTable> tables;
    private final QueryContext context;
    private final ExpressionCompiler compiler;
    private final List<IcebergScan> scans = new ArrayList<>();
    private final Map<RelNode, StepProfile> profiles = Collections.synchronizedMap(new IdentityHashMap<>());
    private final Map<RelNode, ScanNode> leaves = Collections.synchronizedMap(new IdentityHashMap<>());
    private final Map<RelNode, RelNode> shared = new IdentityHashMap<>();
    private Source<Batch> rows = Source.of(List.of());
    private boolean closed;

    private QueryRun(Types.StructType type, Map<List<String>, QueryTable> tables, QueryContext context) {
        this.type = type;
        this.tables = tables;
        this.context = context;
        this.compiler = new ExpressionCompiler(
                context.clock(), context.parameters(), context.read().cancellation());
    }

    static QueryResult open(
            RelNode plan,
            Types.StructType type,
            Map<List<String>, QueryTable> tables,
            Explanation explanation,
            QueryContext context) {
        QueryRun run = new QueryRun(type, tables, context);
        try {
            run.openScans(plan);
            RelNode bound = run.bind(plan);
            boolean measured = explanation == Explanation.PROFILE;
            run.rows = PlanExecutor.execute(
                    bound,
                    new ExecutionContext(
                            run.compiler,
                            context.read().resources(),
                            context.memory(),
                            leaf -> Objects.requireNonNull(run.leaves.get(leaf)),
                            step -> measured ? run.profiles.computeIfAbsent(step, unused -> new StepProfile()) : null));
            return explanation == Explanation.NONE
                    ? run
                    : new ListedResult(
                            PlanListing.type(measured), run.scans(), () -> run.explain(bound, measured), run::close);
        } catch (RuntimeException | Error failure) {
            run.close();
            throw failure;
        }
    }

    private List<List<@Nullable Object>> explain(RelNode plan, boolean measured) {
        if (measured) {
            Sources.forEach(rows, batch -> {});
        }
        return PlanListing.of(
                plan, step -> leaves.get(step) instanceof DataScan scan ? scan.report() : null, profiles::get);
    }

    /** What is one node in several places stays one. */
    private RelNode bind(RelNode node) {
        RelNode known = node instanceof SharedRows ? shared.get(node) : null;
        RelNode bound = known == null ? bindAnew(node) : known;
        shared.put(node, bound);
        return bound;
    }

    private RelNode bindAnew(RelNode node) {

        List<RelNode> inputs = node.getInputs().stream().map(this::bind).toList();
        RelNode known = node instanceof Aggregate aggregate && context.pushdown() ? fromStatistics(aggregate) : null;
        if (known != null) {
            return known;
        }
        return inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs);
    }

    /** Tables are planned side by side, since that is mostly waiting for storage. The scans of one find its manifests in the cache. */
    private void openScans(RelNode plan) {
        Map<List<String>, List<Runnable>> byTable = new LinkedHashMap<>();
        addScans(plan, Collections.newSetFromMap(new IdentityHashMap<>()));
        for (IcebergScan scan : scans) {
            QueryTable table = Objects.requireNonNull(tables.get(scan.source().name()));
            ScanFilter filter = ScanFilter.of(
                    table.schema(), scan.condition(), compiler, context.clock().zone());
            byTable.computeIfAbsent(scan.source().name(), name -> new ArrayList<>())
                    .add(() -> keep(scan, table.open(scan.columns(), filter, context)));
        }
        context.read()
                .workers()
                .runAll(
                        byTable.values().stream()
                                .<Runnable>map(opens -> () -> opens.forEach(Runnable::run))
                                .toList(),
                        context.read().cancellation());
    }

    /** A stop does not wait for a table that is being planned, so its scan may come when the others have been closed. */
    private void keep(IcebergScan scan, OpenScan opened) {
        synchronized (leaves) {
            if (!closed) {
                leaves.put(scan, opened);
                return;
            }
        }
        opened.close();
    }

    private void addScans(RelNode node, Set<RelNode> seen) {
        if (seen.add(node)) {
            if (node instanceof IcebergScan scan) {
                scans.add(scan);
            }
            node.getInputs().forEach(input -> addScans(input, seen));
        }
    }

    private Stream<OpenScan> opened() {
        return scans.stream()
                .map(leaves::get)
                .filter(OpenScan.class::isInstance)
                .map(OpenScan.class::cast);
    }

    private @Nullable RelNode fromStatistics(Aggregate aggregate) {
        RelNode input = aggregate.getInput();
        if (aggregate.getGroupCount() > 0
                || aggregate.getGroupSets().size() > 1
                || !((input instanceof Project project ? project.getInput() : input) instanceof IcebergScan scan)
                || !(leaves.get(scan) instanceof DataScan data)) {
            return null;
        }
        List<ColumnPath> columns = new ArrayList<>();
        for (RexNode column : input instanceof Project project
                ? project.getProjects()
                : PlanNodes.columns(scan, 0, PlanNodes.width(scan))) {
            if (!(column instanceof RexInputRef reference)) {
                return null;
            }
            columns.add(scan.columns().get(reference.getIndex()));
        }
        PruningTranslator translator =
                new PruningTranslator(data.schema(), compiler, context.clock().zone());
        List<@Nullable Object> row = MetadataAggregate.of(
                aggregate,
                columns,
                data,
                () -> translator.mayNotMatch(scan.condition()),
                context.read().resources());
        if (row == null) {
            return null;
        }
        BatchBuilder builder =
                new BatchBuilder(SqlTypes.toIceberg(aggregate.getRowType()).asStructType(), 1);
        builder.append(row);
        List<Batch> batch = List.of(builder.build());
        RelNode leaf = new AnswerFromMetadata(aggregate);
        leaves.put(leaf, filters -> Source.of(List.<ScanNode.Part>of(() -> Source.of(batch))));
        return leaf;
    }

    /** Stands for an aggregate whose result is known. */
    private static final class AnswerFromMetadata extends AbstractRelNode {
        AnswerFromMetadata(Aggregate aggregate) {
            super(aggregate.getCluster(), aggregate.getTraitSet());
            rowType = aggregate.getRowType();
        }
    }

    @Override
    public Types.StructType type() {
        return type;
    }

    @Override
    public List<ScanReport> scans() {
        return opened().map(OpenScan::report).filter(Objects::nonNull).toList();
    }

    @Override
    public @Nullable Batch next() {
        Batch batch = rows.next();
        return batch == null ? null : batch.relabel(type);
    }

    @Override
    public void close() {
        synchronized (leaves) {
            closed = true;
        }
        try {
            rows.close();
        } finally {
            opened().forEach(OpenScan::close);
        }
    }
}
