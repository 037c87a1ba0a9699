package org.apache.nifi.processors.iceberg.sql.scan;

import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexNode;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.filter.ExactValues;
import org.apache.nifi.processors.iceberg.filter.PrunedColumn;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.read.file.RowSelection;
import org.apache.nifi.processors.iceberg.sql.compile.ExpressionCompiler;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.SortLimit;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.plan.ColumnPath;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.jspecify.annotations.Nullable;

/** The exact test of a scan: the query's condition, and then the keys that its joins can match. */
public final class ScanFilter implements RowFilter {
    private final Schema schema;
    private final Expression pruning;
    private final ConditionStages condition;
    private final List<KeyFilter> keys;
    /** Those that the condition reads, and then one for each key. */
    private final List<ColumnPath> paths;

    private final Types.StructType input;
    private final List<FilterStage> keyStages;

    private ScanFilter(
            Schema schema,
            Expression pruning,
            ConditionStages condition,
            List<KeyFilter> keys,
            List<ColumnPath> paths) {
        this.schema = schema;
        this.pruning = pruning;
        this.condition = condition;
        this.keys = keys;
        this.paths = paths;
        this.input = new PathProjection(schema.asStruct(), paths).read();
        int firstKey = paths.size() - keys.size();
        this.keyStages = IntStream.range(0, keys.size())
                .mapToObj(key -> new FilterStage(
                        batch -> keys.get(key).matches(batch.column(0)),
                        new PathProjection(schema.asStruct(), List.of(paths.get(firstKey + key)))))
                .toList();
    }

    /** @param condition over the table's whole row */
    public static ScanFilter of(Schema schema, RexNode condition, ExpressionCompiler compiler, ZoneId zone) {
        if (condition.isAlwaysTrue()) {
            return new ScanFilter(schema, Expressions.alwaysTrue(), ConditionStages.NONE, List.of(), List.of());
        }
        ConditionStages stages = ConditionStages.of(schema.asStruct(), condition, compiler);
        return new ScanFilter(
                schema,
                new PruningTranslator(schema, compiler, zone).mayMatch(condition),
                stages,
                List.of(),
                ConditionStages.pathsOf(condition));
    }

    /** @param scanned the columns by which the filters count */
    ScanFilter withKeys(List<KeyFilter> filters, List<ColumnPath> scanned) {
        List<ColumnPath> keyPaths =
                filters.stream().map(filter -> scanned.get(filter.column())).toList();
        Expression narrower = pruning;
        for (int index = 0; index < filters.size(); index++) {
            PrunedColumn column = PrunedColumn.of(schema, keyPaths.get(index).field(schema.asStruct()));
            narrower = column == null || filters.get(index) instanceof SortLimit
                    ? narrower
                    : Expressions.and(narrower, mayHold(column, filters.get(index)));
        }
        return new ScanFilter(schema, narrower, condition, filters, PlanNodes.concat(paths, keyPaths));
    }

    private static Expression mayHold(PrunedColumn column, KeyFilter filter) {
        Vector keys = filter.keys();
        if (keys != null) {
            return column.in(values(keys));
        }
        Vector bounds = filter.bounds();
        return Expressions.and(
                bounds.isNull(0) ? Expressions.alwaysTrue() : column.compare(Operation.GT_EQ, valueOf(bounds, 0)),
                bounds.isNull(1) ? Expressions.alwaysTrue() : column.compare(Operation.LT_EQ, valueOf(bounds, 1)));
    }

    private static Object valueOf(Vector vector, int row) {
        return ExactValues.of(vector.type(), Objects.requireNonNull(vector.get(row)));
    }

    private static List<Object> values(Vector vector) {
        return IntStream.range(0, vector.size())
                .mapToObj(row -> valueOf(vector, row))
                .toList();
    }

    /** The columns of the whole rows that match, or null if none does. */
    @Nullable
    Batch select(Batch all, PathProjection wanted) {
        int[] rows = matches(all.project(input()));
        return rows.length == 0
                ? null
                : wanted.flatten(all.project(wanted.read())).take(rows, rows.length);
    }

    boolean keepsAll() {
        return condition.isEmpty() && keys.isEmpty();
    }

    @Override
    public Expression pruning() {
        Expression now = pruning;
        for (int index = 0; index < keys.size(); index++) {
            PrunedColumn column = keys.get(index) instanceof SortLimit
                    ? PrunedColumn.of(
                            schema,
                            paths.get(paths.size() - keys.size() + index).field(schema.asStruct()))
                    : null;
            now = column == null ? now : Expressions.and(now, mayHold(column, keys.get(index)));
        }
        return now;
    }

    @Override
    public Types.StructType input() {
        return input;
    }

    @Override
    public int[] matches(Batch batch) {
        DecodedRows rows = new DecodedRows(batch);
        narrow(rows);
        return rows.positions;
    }

    @Override
    public void narrow(Candidates rows) {
        FilterStage.narrow(condition.cheap(), rows);
        FilterStage.narrow(condition.rest(), rows);
        FilterStage.narrow(keyStages, rows);
    }

    private static final class DecodedRows implements Candidates {
        private final Batch all;
        private int[] positions;

        DecodedRows(Batch all) {
            this.all = all;
            this.positions = Vectors.range(0, all.size());
        }

        @Override
        public int size() {
            return positions.length;
        }

        @Override
        public Batch read(Types.StructType columns) {
            return Objects.requireNonNull(Vectors.keep(all.project(columns), positions, positions.length));
        }

        @Override
        public void keep(int[] rows) {
            positions = new RowSelection(rows, rows.length).of(positions);
        }
    }
}
