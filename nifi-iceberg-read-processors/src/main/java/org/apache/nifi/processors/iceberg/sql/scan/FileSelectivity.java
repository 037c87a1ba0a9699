package org.apache.nifi.processors.iceberg.sql.scan;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.filter.FileStatistics;
import org.apache.nifi.processors.iceberg.filter.ValueRange;
import org.apache.nifi.processors.iceberg.sql.compile.ExpressionCompiler;
import org.apache.nifi.processors.iceberg.sql.plan.ColumnPath;
import org.apache.nifi.processors.iceberg.sql.plan.RowExpressions;
import org.apache.nifi.processors.iceberg.sql.plan.Selectivity;
import org.jspecify.annotations.Nullable;

/** Estimates the share of a data file's rows that a condition keeps, taking values to be spread evenly between their bounds. */
final class FileSelectivity {
    /** A longer list of alternatives is judged by its first ones. */
    private static final int MOST_ALTERNATIVES = 32;

    private final Types.StructType columns;
    private final ExpressionCompiler compiler;
    private final ToDoubleFunction<Types.NestedField> knownDistinct;

    /** @param value a number, or null if the column's values have no distance */
    private record Comparison(
            Types.NestedField column,
            SqlKind kind,
            @Nullable Double value) {
        boolean isRange() {
            return value != null && kind != SqlKind.EQUALS && kind != SqlKind.NOT_EQUALS;
        }
    }

    /** The bounds of a column of numbers or times. The upper is raised by one step, so that the width counts the values. */
    record Span(double lower, double upper, double step) {
        static @Nullable Span of(ContentFile<?> file, Types.NestedField column) {
            ValueRange range = stated(file, column);
            if (range == null || !(range.lower() instanceof Number low) || !(range.upper() instanceof Number high)) {
                return null;
            }
            double step = low instanceof Double || low instanceof Float
                    ? 0
                    : low instanceof BigDecimal decimal ? decimal.ulp().doubleValue() : 1;
            return Double.isFinite(high.doubleValue() - low.doubleValue())
                    ? new Span(low.doubleValue(), high.doubleValue() + step, step)
                    : null;
        }

        double values() {
            return step == 0 ? Double.POSITIVE_INFINITY : (upper - lower) / step;
        }
    }

    /** @param knownDistinct infinite where the table does not say */
    FileSelectivity(
            Types.StructType columns, ExpressionCompiler compiler, ToDoubleFunction<Types.NestedField> knownDistinct) {
        this.columns = columns;
        this.compiler = compiler;
        this.knownDistinct = knownDistinct;
    }

    private static @Nullable ValueRange stated(ContentFile<?> file, Types.NestedField column) {
        return ValueRange.asStated(
                column.type(),
                FileStatistics.entry(file.lowerBounds(), column.fieldId()),
                FileStatistics.entry(file.upperBounds(), column.fieldId()));
    }

    ToDoubleFunction<DataFile> of(RexNode condition) {
        List<RexNode> parts = RowExpressions.parts(condition);
        Types.NestedField tested = parts.size() == 1 ? columnOf(parts.getFirst()) : null;
        Comparison comparison = comparison(condition);
        double guess = Selectivity.of(condition);
        if (condition.isA(SqlKind.AND) || (comparison != null && comparison.isRange())) {
            return all(RelOptUtil.conjunctions(condition));
        }
        if (condition.isA(SqlKind.OR)) {
            List<ToDoubleFunction<DataFile>> first =
                    parts.stream().limit(MOST_ALTERNATIVES).map(this::of).toList();
            return file -> Math.min(
                    1,
                    first.stream().mapToDouble(part -> part.applyAsDouble(file)).sum() * parts.size() / first.size());
        }
        if (tested != null && (condition.isA(SqlKind.IS_NULL) || condition.isA(SqlKind.IS_NOT_NULL))) {
            return file -> FileStatistics.nullCount(file, tested) == null
                    ? guess
                    : condition.isA(SqlKind.IS_NULL) ? 1 - present(file, tested) : present(file, tested);
        }
        if (comparison != null && comparison.kind() == SqlKind.EQUALS) {
            return file -> present(file, comparison.column()) * equal(file, comparison);
        }
        if (comparison != null && comparison.kind() == SqlKind.NOT_EQUALS) {
            return file ->
                    present(file, comparison.column()) * Math.max(1 - equal(file, comparison), Selectivity.EQUALITY);
        }
        return file -> guess;
    }

    /** The comparisons of one column make one range together. */
    private ToDoubleFunction<DataFile> all(List<RexNode> conjuncts) {
        Map<Types.NestedField, List<Comparison>> ranges = new HashMap<>();
        List<ToDoubleFunction<DataFile>> factors = new ArrayList<>();
        for (RexNode conjunct : conjuncts) {
            Comparison comparison = comparison(conjunct);
            if (comparison != null && comparison.isRange()) {
                ranges.computeIfAbsent(comparison.column(), unused -> new ArrayList<>())
                        .add(comparison);
            } else {
                factors.add(of(conjunct));
            }
        }
        ranges.forEach((column, limits) -> factors.add(file -> present(file, column) * within(file, column, limits)));
        return file -> factors.stream()
                .mapToDouble(factor -> factor.applyAsDouble(file))
                .reduce(1, (left, right) -> left * right);
    }

    private static double present(DataFile file, Types.NestedField column) {
        Long nulls = FileStatistics.nullCount(file, column);
        return nulls == null ? 1 : Math.max(0, 1 - (double) nulls / Math.max(1, file.recordCount()));
    }

    private static double within(DataFile file, Types.NestedField column, List<Comparison> limits) {
        Span span = Span.of(file, column);
        if (span == null || span.upper() == span.lower()) {
            return span == null ? Math.pow(1.0 / 3, limits.size()) : 1;
        }
        double from = span.lower();
        double to = span.upper();
        for (Comparison limit : limits) {
            double value = Objects.requireNonNull(limit.value());
            switch (limit.kind()) {
                case GREATER_THAN -> from = Math.max(from, value + span.step());
                case GREATER_THAN_OR_EQUAL -> from = Math.max(from, value);
                case LESS_THAN -> to = Math.min(to, value);
                default -> to = Math.min(to, value + span.step());
            }
        }
        return Math.max(0, to - from) / (span.upper() - span.lower());
    }

    private double equal(DataFile file, Comparison comparison) {
        Span span = Span.of(file, comparison.column());
        Double value = comparison.value();
        if (span != null && value != null && (value < span.lower() || value > span.upper() - span.step() / 2)) {
            return 0;
        }
        ValueRange range = stated(file, comparison.column());
        double distinct = range != null && range.lower().equals(range.upper())
                ? 1
                : Math.min(
                        knownDistinct.applyAsDouble(comparison.column()),
                        span == null ? Double.POSITIVE_INFINITY : span.values());
        return Double.isInfinite(distinct)
                ? Selectivity.EQUALITY
                : 1 / Math.clamp(distinct, 1, Math.max(1, file.recordCount()));
    }

    private @Nullable Comparison comparison(RexNode condition) {
        if (!condition.isA(SqlKind.BINARY_COMPARISON)
                || condition.isA(SqlKind.IS_DISTINCT_FROM)
                || condition.isA(SqlKind.IS_NOT_DISTINCT_FROM)) {
            return null;
        }
        List<RexNode> sides = RowExpressions.parts(condition);
        boolean columnFirst = RowExpressions.isConstant(sides.getLast());
        Types.NestedField column = columnOf(sides.get(columnFirst ? 0 : 1));
        RexNode constant = sides.get(columnFirst ? 1 : 0);
        if (column == null || !RowExpressions.isConstant(constant)) {
            return null;
        }
        SqlKind kind = columnFirst ? condition.getKind() : condition.getKind().reverse();
        try {
            return new Comparison(
                    column,
                    kind,
                    compiler.constant(constant) instanceof Number number && !Double.isNaN(number.doubleValue())
                            ? number.doubleValue()
                            : null);
        } catch (IcebergReadException failsWhenItRuns) {
            return null;
        }
    }

    private Types.@Nullable NestedField columnOf(RexNode expression) {
        if (expression instanceof RexCall cast
                && cast.isA(SqlKind.CAST)
                && SqlTypeUtil.isNumeric(cast.getType())
                && SqlTypeUtil.isNumeric(cast.getOperands().getFirst().getType())) {
            return columnOf(cast.getOperands().getFirst());
        }
        ColumnPath path = ColumnPath.of(expression);
        return path == null || !path.field(columns).type().isPrimitiveType() ? null : path.field(columns);
    }
}
