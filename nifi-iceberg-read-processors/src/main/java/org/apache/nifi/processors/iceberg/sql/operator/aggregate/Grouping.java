package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BooleanVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Workspace;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates rows by one key. The arguments of a DISTINCT function are first grouped together with the key, and when the
 * input has ended, those groups are the function's rows.
 */
final class Grouping {

    private final List<Integer> keys;
    private final List<AggregateFunction> functions;
    private final Execution run;
    private final PartitionedGroups groups;
    private final Map<DistinctInput, DistinctRows> distinctRows = new LinkedHashMap<>();

    /** Where the functions need their rows in order, there is only this table. */
    private final PartitionedGroups.@Nullable Local only;

    private record DistinctInput(List<Integer> columns, int filter) {
        static DistinctInput of(AggregateFunction function) {
            return new DistinctInput(function.columns(), function.filter());
        }
    }

    /** @param siblings how many groupings are filled at the same time, this one included */
    Grouping(List<Type> input, List<Integer> keys, List<AggregateFunction> functions, int siblings, Workspace space) {
        this.keys = keys;
        this.functions = functions;
        this.run = space.run();
        List<DistinctInput> distinct = functions.stream()
                .filter(AggregateFunction::distinct)
                .map(DistinctInput::of)
                .distinct()
                .toList();
        boolean inOrder = needsOrder(functions);
        long tables = (long) run.parallelism() * siblings * (1 + distinct.size());

        groups = new PartitionedGroups(Vectors.select(input, keys), functions, tables, inOrder, space);
        only = inOrder ? groups.newLocal() : null;
        for (DistinctInput rows : distinct) {
            List<Type> types = Vectors.select(input, Vectors.join(keys, rows.columns()));
            distinctRows.put(rows, new DistinctRows(types, tables, inOrder, space));
        }
    }

    private static boolean needsOrder(List<AggregateFunction> functions) {
        return functions.stream().anyMatch(function -> function.keeps() == AggregateFunction.Keeps.ROWS_IN_ORDER);
    }

    /** Reads the parts into all of the groupings, which have the same functions. */
    static void fill(List<Grouping> groupings, Source<Part> parts, Execution run) {
        run.drain(groupings.getFirst().asRead(parts), () -> {
            List<Execution.Sink> sinks =
                    groupings.stream().map(Grouping::newSink).toList();
            return (Execution.Sink) (batch, part) -> sinks.forEach(sink -> sink.accept(batch, part));
        });
    }

    private Source<Part> asRead(Source<Part> parts) {
        return only == null ? parts : Source.of(List.<Part>of(() -> run.inOrder(parts)));
    }

    private PartitionedGroups.Local newLocal() {
        return only == null ? groups.newLocal() : only;
    }

    private Execution.Sink newSink() {
        PartitionedGroups.Local local = newLocal();
        Map<DistinctInput, DistinctRows.Sink> distinct = new LinkedHashMap<>();
        distinctRows.forEach((input, rows) -> distinct.put(input, rows.new Sink()));
        boolean distinctRowsHaveEveryGroup = !functions.isEmpty()
                && functions.stream().allMatch(function -> function.distinct() && function.filter() < 0);
        return (batch, part) -> {
            if (!distinctRowsHaveEveryGroup) {
                add(local.table(), batch);
            }
            distinct.forEach((input, rows) -> rows.add(distinctColumns(input, batch)));
        };
    }

    private void add(GroupTable table, Batch batch) {
        int[] numbers = table.groups(Vectors.select(batch.columns(), keys), batch.size());
        FewGroups few = FewGroups.areFew(batch.size(), table.size()) ? new FewGroups(numbers, table.size()) : null;
        for (int position = 0; position < functions.size(); position++) {
            AggregateFunction function = functions.get(position);
            if (function.distinct()) {
                continue;
            }
            List<Vector> arguments = Vectors.select(batch.columns(), function.columns());
            if (function.filter() < 0 && few != null) {
                table.accumulator(position).add(few, arguments);
            } else if (function.filter() < 0) {
                table.accumulator(position).add(numbers, arguments, batch.size());
            } else {
                int[] rows = trueRows(batch.column(function.filter()));
                int[] chosen = new int[rows.length];
                Arrays.setAll(chosen, i -> numbers[rows[i]]);
                table.accumulator(position).add(chosen, Vectors.take(arguments, rows, rows.length), rows.length);
            }
        }
    }

    private List<Vector> distinctColumns(DistinctInput input, Batch batch) {
        List<Vector> columns = Vectors.select(batch.columns(), Vectors.join(keys, input.columns()));
        if (input.filter() < 0) {
            return columns;
        }
        int[] rows = trueRows(batch.column(input.filter()));
        return Vectors.take(columns, rows, rows.length);
    }

    private static int[] trueRows(Vector condition) {
        boolean[] values = ((BooleanVector) condition).values();
        int[] rows = new int[condition.size()];
        int count = 0;
        for (int row = 0; row < rows.length; row++) {
            rows[count] = row;
            count += values[row] && !condition.isNull(row) ? 1 : 0;
        }
        return Arrays.copyOf(rows, count);
    }

    /** The keys and then the results of the functions. */
    List<Part> finish() {
        distinctRows.forEach((input, rows) -> run.drain(asRead(Source.of(rows.finish())), () -> {
            PartitionedGroups.Local local = newLocal();
            return (Execution.Sink) (batch, part) -> addFromDistinct(local.table(), input, batch);
        }));
        return groups.finish();
    }

    private void addFromDistinct(GroupTable table, DistinctInput input, Batch rows) {
        int[] numbers = table.groups(rows.columns().subList(0, keys.size()), rows.size());
        List<Vector> arguments =
                rows.columns().subList(keys.size(), rows.columns().size());
        for (int position = 0; position < functions.size(); position++) {
            if (functions.get(position).distinct()
                    && DistinctInput.of(functions.get(position)).equals(input)) {
                table.accumulator(position).add(numbers, arguments, rows.size());
            }
        }
    }
}
