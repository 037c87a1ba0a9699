package org.apache.nifi.processors.iceberg.sql.explain;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.core.Window;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.sql.context.KnownRows;
import org.apache.nifi.processors.iceberg.sql.context.ScanReport;
import org.apache.nifi.processors.iceberg.sql.operator.PlanExecutor;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.StepProfile;
import org.apache.nifi.processors.iceberg.sql.plan.IcebergScan;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.plan.RankLimit;
import org.jspecify.annotations.Nullable;

/** A row for each step of a plan, below the step that reads it. */
public final class PlanListing {
    private static final int LONGEST_NAME = 60;
    private static final int LONGEST_DETAIL = 2_000;
    private static final List<Map.Entry<String, ? extends Type>> PLANNED = List.of(
            Map.entry("step", Types.StringType.get()),
            Map.entry("detail", Types.StringType.get()),
            Map.entry("files", Types.LongType.get()),
            Map.entry("skipped_files", Types.LongType.get()));
    private static final List<Map.Entry<String, ? extends Type>> MEASURED = List.of(
            Map.entry("rows", Types.LongType.get()),
            Map.entry("milliseconds", Types.DoubleType.get()),
            Map.entry("memory_bytes", Types.LongType.get()),
            Map.entry("spilled_bytes", Types.LongType.get()));

    private final Function<RelNode, @Nullable ScanReport> scans;
    private final Function<RelNode, @Nullable StepProfile> profiles;
    private final List<List<@Nullable Object>> rows = new ArrayList<>();

    /** @param columns what to call the step's columns in the steps above */
    private record Words(String step, String detail, List<String> columns) {}

    private PlanListing(
            Function<RelNode, @Nullable ScanReport> scans, Function<RelNode, @Nullable StepProfile> profiles) {
        this.scans = scans;
        this.profiles = profiles;
    }

    public static Types.StructType type(boolean measured) {
        return KnownRows.typeOf(measured ? PlanNodes.concat(PLANNED, MEASURED) : PLANNED);
    }

    public static List<List<@Nullable Object>> of(
            RelNode plan,
            Function<RelNode, @Nullable ScanReport> scans,
            Function<RelNode, @Nullable StepProfile> profiles) {
        PlanListing listing = new PlanListing(scans, profiles);
        listing.add(plan, 0);
        return listing.rows;
    }

    private List<String> add(RelNode node, int depth) {
        List<@Nullable Object> row = new ArrayList<>();
        rows.add(row);
        List<String> inputs = node.getInputs().stream()
                .flatMap(input -> add(input, depth + 1).stream())
                .toList();
        Words words = describe(node, inputs);
        ScanReport scan = scans.apply(node);
        StepProfile profile = profiles.apply(node);
        row.add("  ".repeat(depth) + words.step);
        row.add(StringUtils.abbreviate(words.detail, LONGEST_DETAIL));
        row.add(scan == null ? null : scan.metrics().resultDataFiles());
        row.add(scan == null ? null : scan.metrics().skippedDataFiles());
        row.addAll(
                profile == null
                        ? Collections.nCopies(MEASURED.size(), null)
                        : List.of(profile.rows(), profile.milliseconds(), profile.mostBytes(), profile.spilledBytes()));
        return words.columns.stream()
                .map(name -> StringUtils.abbreviate(name, LONGEST_NAME))
                .toList();
    }

    private Words describe(RelNode node, List<String> inputs) {
        List<String> expressions = PlanNodes.expressions(node).stream()
                .map(expression -> ExpressionWords.of(expression, inputs))
                .toList();
        List<String> own = node.getRowType().getFieldNames();
        List<String> passed = inputs.subList(0, Math.min(inputs.size(), own.size()));
        return switch (node) {
            case IcebergScan scan -> scan(scan);
            case Project project -> new Words("Compute", String.join(", ", expressions), expressions);
            case Filter filter -> new Words("Filter", expressions.getFirst(), inputs);
            case Join join ->
                new Words(
                        StringUtils.capitalize(join.getJoinType().lowerName) + " join",
                        expressions.getFirst() + "; holds its "
                                + (join.getHints().contains(PlanExecutor.BUILD_LEFT) ? "first" : "second") + " input",
                        passed);
            case Aggregate aggregate -> aggregate(aggregate, inputs);
            case Sort sort ->
                new Words(
                        sort.getCollation().getKeys().isEmpty() ? "Limit" : "Sort",
                        (order(sort.getCollation(), inputs)
                                        + (sort.fetch == null
                                                ? ""
                                                : " LIMIT " + ExpressionWords.of(sort.fetch, inputs)))
                                .strip(),
                        inputs);
            case Window window -> window(window, inputs);
            case RankLimit limit ->
                new Words("Rank limit", "drops rows that cannot be among the first " + limit.ranks(), inputs);
            case SetOp set ->
                new Words(StringUtils.capitalize(set.kind.lowerName) + (set.all ? " all" : ""), "", passed);
            case Correlate correlate -> new Words("For each row", "", passed);
            case Uncollect unnest -> new Words("Unnest", String.join(", ", inputs), own);
            default ->
                new Words(
                        StringUtils.capitalize(String.join(
                                        " ",
                                        StringUtils.splitByCharacterTypeCamelCase(
                                                node.getRelTypeName().replace("Logical", "")))
                                .toLowerCase(Locale.ROOT)),
                        "",
                        passed.size() == own.size() ? passed : own);
        };
    }

    private Words scan(IcebergScan scan) {
        List<String> columns = scan.getRowType().getFieldNames();
        ScanReport report = scans.apply(scan);
        String detail = "reads " + (columns.isEmpty() ? "no column" : String.join(", ", columns));
        if (!scan.condition().isAlwaysTrue()) {
            detail += "; tests "
                    + ExpressionWords.of(
                            scan.condition(),
                            scan.source().columns().fields().stream()
                                    .map(Types.NestedField::name)
                                    .toList());
        }
        if (report != null && report.pruning().op() != Expression.Operation.TRUE) {
            detail += "; skips files by " + report.pruning();
        }
        return new Words("Scan " + scan.source().name().getLast(), detail, columns);
    }

    private static Words aggregate(Aggregate aggregate, List<String> inputs) {
        List<String> keys = namesOf(aggregate.getGroupSet().asList(), inputs);
        List<String> calls = aggregate.getAggCallList().stream()
                .map(call -> "%s(%s%s)"
                        .formatted(
                                StringUtils.stripStart(call.getAggregation().getName(), "$"),
                                call.isDistinct() ? "DISTINCT " : "",
                                call.getArgList().isEmpty()
                                        ? "*"
                                        : String.join(", ", namesOf(call.getArgList(), inputs))))
                .toList();
        return new Words(
                "Aggregate",
                (String.join(", ", calls) + (keys.isEmpty() ? "" : " by " + String.join(", ", keys))).strip(),
                PlanNodes.concat(keys, calls));
    }

    private static Words window(Window window, List<String> inputs) {
        List<String> columns = new ArrayList<>(inputs);
        List<String> clauses = new ArrayList<>();
        for (Window.Group group : window.groups) {
            List<String> functions = group.aggCalls.stream()
                    .map(call -> call.getOperator().getName())
                    .toList();
            columns.addAll(functions);
            clauses.add("%s by [%s] in the order [%s]"
                    .formatted(
                            String.join(", ", functions),
                            String.join(", ", namesOf(group.keys.asList(), inputs)),
                            order(group.orderKeys, inputs)));
        }
        return new Words("Window", String.join("; ", clauses), columns);
    }

    private static String order(RelCollation collation, List<String> columns) {
        return collation.getFieldCollations().stream()
                .map(key ->
                        columns.get(key.getFieldIndex()) + (key.getDirection().isDescending() ? " DESC" : ""))
                .collect(Collectors.joining(", "));
    }

    private static List<String> namesOf(List<Integer> positions, List<String> columns) {
        return positions.stream().map(columns::get).toList();
    }
}
