package org.apache.nifi.processors.iceberg.sql.operator.pipeline;

import java.util.function.Function;
import org.apache.calcite.rel.RelNode;
import org.apache.nifi.processors.iceberg.memory.MemoryPool;
import org.apache.nifi.processors.iceberg.sql.compile.ExpressionCompiler;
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
