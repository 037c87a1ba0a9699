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
final class Frame {
    private final int size;
    private final Function<Node, @Nullable Vector> source;
    private final Map<Node, Vector> known = new HashMap<>();

    private Frame(int size, Function<Node, @Nullable Vector> source) {
        this.size = size;
        this.source = source;
    }

    static Frame of(Batch batch) {
        return new Frame(
                batch.size(), node -> node instanceof Node.Column column ? batch.column(column.position) : null);
    }

    /** One row and no column, for constants. */
    static Frame single() {
        return new Frame(1, node -> null);
    }

    int size() {
        return size;
    }

    Frame narrow(Selection rows) {
        if (rows.count() == size) {
            return this;
        }
        return new Frame(rows.count(), node -> {
            Vector whole = find(node);
            return whole == null ? null : whole.take(rows.rows(), rows.count());
        });
    }

    Vector get(Node node) {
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

    List<Vector> get(List<Node> nodes) {
        List<Vector> vectors = new ArrayList<>(nodes.size());
        long bytes = 0;
        for (Node node : nodes) {
            Vector vector = get(node);
            boolean grows = vector instanceof BytesVector strings
                    ? strings.dictionary() == null
                    : vector.type().isNestedType();
            if (grows && nodes.size() > 1 && !(node instanceof Node.Column)) {
                bytes += vector.bytes();
                ValueErrors.checkTotalBytes(bytes);
            }
            vectors.add(vector);
        }
        return vectors;
    }

    private @Nullable Vector find(Node node) {
        return known.computeIfAbsent(node, source);
    }
}
