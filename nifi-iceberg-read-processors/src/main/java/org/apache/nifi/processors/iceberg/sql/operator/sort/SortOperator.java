package org.apache.nifi.processors.iceberg.sql.operator.sort;

import java.util.List;
import java.util.function.Supplier;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.sql.operator.key.OrderedLongs;
import org.apache.nifi.processors.iceberg.sql.operator.key.SortKey;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Operator;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RunExpressions;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.TrackedParts;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Workspace;
import org.apache.nifi.processors.iceberg.sql.plan.IcebergScan;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;

/** Sorts rows, leaving those that tie in the order of the input. With a limit it keeps only the rows that can be in it. */
public final class SortOperator implements Operator {

    private final Operator input;
    private final List<Type> types;
    private final List<SortKey> keys;
    private final Supplier<RowRange> range;
    private final boolean readsScan;
    private final Execution run;

    private SortOperator(
            Operator input,
            List<Type> types,
            List<SortKey> keys,
            Supplier<RowRange> range,
            boolean readsScan,
            Execution run) {
        this.input = input;
        this.readsScan = readsScan;
        this.types = types;
        this.keys = keys;
        this.range = range;
        this.run = run;
    }

    public static Operator of(Sort sort, Operator input, RunExpressions expressions, Execution run) {
        List<Type> types = Vectors.types(RunExpressions.rowType(sort));
        List<SortKey> keys = SortKey.of(sort.getCollation(), types);
        Supplier<RowRange> range = () -> RowRange.of(sort, expressions);
        return keys.isEmpty()
                ? new LimitOperator(input, range, run)
                : new SortOperator(input, types, keys, range, isScan(sort.getInput()), run);
    }

    private static boolean isScan(RelNode node) {
        return node instanceof Project project ? isScan(project.getInput()) : node instanceof IcebergScan;
    }

    private List<KeyFilter> threshold(long limit) {
        SortKey first = keys.getFirst();
        Type type = types.get(first.column());
        return readsScan && limit <= TopValues.MOST_VALUES && !first.nullsFirst() && OrderedLongs.fit(type)
                ? List.of(new TopValues(first, type, (int) limit).at(first.column()))
                : List.of();
    }

    @Override
    public Source<Part> parts(List<KeyFilter> filters) {
        RowRange wanted = range.get();
        if (wanted.isEmpty()) {
            return Sources.empty();
        }
        Source<Part> parts = input.parts(wanted.isEverything() ? filters : threshold(wanted.to()));
        Workspace space = run.workspace("a sort");
        return new TrackedParts(
                SortedRows.of(parts, types, keys, wanted.to(), space).parts(wanted.from(), wanted.to()), space);
    }
}
