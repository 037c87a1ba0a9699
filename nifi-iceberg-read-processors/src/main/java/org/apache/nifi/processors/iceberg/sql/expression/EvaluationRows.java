package org.apache.nifi.processors.iceberg.sql.expression;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.jspecify.annotations.Nullable;

/** The rows that an expression is being evaluated for: a batch, or those of its rows that a guard has let through. */
public final class EvaluationRows {
    private final int size;
    private final Function<Expression, @Nullable Vector> source;
    private final Map<Expression, Vector> known = new HashMap<>();

    private EvaluationRows(int size, Function<Expression, @Nullable Vector> source) {
        this.size = size;
        this.source = source;
    }

    public static EvaluationRows of(Batch batch) {
        return new EvaluationRows(
                batch.size(), node -> node instanceof Expression.Column column ? batch.column(column.position) : null);
    }

    /** One row and no column, for constants. */
    static EvaluationRows single() {
        return new EvaluationRows(1, node -> null);
    }

    public int size() {
        return size;
    }

    public EvaluationRows narrow(SelectionVector rows) {
        if (rows.count() == size) {
            return this;
        }
        return new EvaluationRows(rows.count(), node -> {
            Vector whole = find(node);
            return whole == null ? null : whole.take(rows.rows(), rows.count());
        });
    }

    public Vector get(Expression node) {
        if (!node.shared || node instanceof Constant) {
            return node.compute(this);
        }
        Vector vector = find(node);
        if (vector == null) {
            vector = node.compute(this);
            known.put(node, vector);
        }
        return vector;
    }

    public List<Vector> get(List<Expression> nodes) {
        List<Vector> vectors = new ArrayList<>(nodes.size());
        long bytes = 0;
        for (Expression node : nodes) {
            Vector vector = get(node);
            boolean grows = vector instanceof BytesVector strings
                    ? strings.dictionary() == null
                    : vector.type().isNestedType();
            if (grows && nodes.size() > 1 && !(node instanceof Expression.Column)) {
                bytes += vector.bytes();
                ValueErrors.checkTotalBytes(bytes);
            }
            vectors.add(vector);
        }
        return vectors;
    }

    private @Nullable Vector find(Expression node) {
        return known.computeIfAbsent(node, source);
    }
}
