package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.sql.SqlKind;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.RowSizes;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.operator.key.OrderedBytes;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Operator;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RunExpressions;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.TrackedParts;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Workspace;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;

/**
 * UNION, INTERSECT and EXCEPT. All but UNION ALL group the rows of every input, count how often each input has a row, and
 * repeat the row as the counts say.
 */
public final class SetOperator implements Operator {
    private final SqlKind kind;
    private final boolean all;
    private final List<Operator> inputs;
    private final List<Type> types;
    private final Execution run;

    /** @param inputs with the columns of the node's own row type */
    public SetOperator(SetOp node, List<Operator> inputs, Execution run) {
        this.kind = node.kind;
        this.all = node.all;
        this.inputs = inputs;
        this.types = Vectors.types(RunExpressions.rowType(node));
        this.run = run;
        if (kind != SqlKind.UNION || !all) {
            types.forEach(OrderedBytes::requireComparable);
        }
    }

    @Override
    public Source<Part> parts(List<KeyFilter> filters) {
        int counted = kind == SqlKind.UNION ? 0 : inputs.size();
        Source<Part> rows = Sources.steps(inputs.size(), 1)
                .flatMap(input ->
                        Operator.eachBatch(inputs.get(input).parts(filters), batch -> marked(batch, input, counted)));
        if (kind == SqlKind.UNION && all) {
            return rows;
        }
        List<AggregateFunction> counts = IntStream.range(types.size(), types.size() + counted)
                .mapToObj(AggregateFunction::countIf)
                .toList();
        Workspace space = run.workspace(kind.name());
        Grouping grouping =
                new Grouping(types, IntStream.range(0, types.size()).boxed().toList(), counts, 1, space);
        Grouping.fill(List.of(grouping), rows, run);
        Source<Part> groups = new TrackedParts(Source.of(grouping.finish()), space);
        return kind == SqlKind.UNION ? groups : Operator.expandEachBatch(groups, this::repeated);
    }

    /** Adds a column for each counted input, which is TRUE for the input that the batch comes from. */
    private static Batch marked(Batch batch, int input, int counted) {
        List<Vector> columns = new ArrayList<>(batch.columns());
        for (int other = 0; other < counted; other++) {
            columns.add(Vector.constant(Types.BooleanType.get(), other == input, batch.size()));
        }
        return Vectors.batch(columns, batch.size());
    }

    private Source<Batch> repeated(Batch groups) {
        Batch values = Vectors.batch(groups.columns().subList(0, types.size()), groups.size());
        RowSizes sizes = new RowSizes(values.columns());
        long[] copies = IntStream.range(0, groups.size())
                .mapToLong(group -> copies(groups, group))
                .toArray();
        int[] group = {0};
        return Sources.generate(() -> {
                    int[] rows = new int[Batch.PREFERRED_ROWS];
                    int count = 0;
                    while (group[0] < copies.length && count < rows.length) {
                        if (copies[group[0]]-- > 0) {
                            rows[count++] = group[0];
                        } else {
                            group[0]++;
                        }
                    }
                    return count == 0 ? null : Arrays.copyOf(rows, count);
                })
                .flatMap(rows -> sizes.gather(values, position -> rows[position], 0, rows.length, run));
    }

    private long copies(Batch groups, int group) {
        long copies = all ? count(groups, 0, group) : Math.min(1, count(groups, 0, group));
        for (int input = 1; input < inputs.size(); input++) {
            long count = count(groups, input, group);
            copies = kind == SqlKind.INTERSECT ? Math.min(copies, count) : copies - count;
        }
        return copies;
    }

    private long count(Batch groups, int input, int group) {
        return ((LongVector) groups.column(types.size() + input)).values()[group];
    }
}
