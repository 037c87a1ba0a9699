package org.apache.nifi.processors.iceberg.sql.operator;

import java.util.function.Function;
import org.apache.calcite.rel.RelNode;
import org.apache.nifi.processors.iceberg.sql.expression.ExpressionCompiler;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Workers;

/**
 * What one run of a plan works with.
 *
 * @param scans asked once for each node that has no input, other than VALUES
 */
public record ExecutionContext(
        ExpressionCompiler expressions,
        Workers workers,
        Cancellation cancellation,
        MemoryPool memory,
        Function<RelNode, ScanNode> scans) {}
