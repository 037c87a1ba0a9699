package org.apache.nifi.processors.iceberg.sql.operator.pipeline;

import java.util.function.Function;
import org.apache.calcite.rel.RelNode;
import org.apache.nifi.processors.iceberg.memory.MemoryPool;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.sql.compile.ExpressionCompiler;
import org.jspecify.annotations.Nullable;

/**
 * What one run of a plan works with.
 *
 * @param scans asked once for each node that has no input, other than VALUES
 * @param profiles gives null for a step that is not to be measured
 */
public record ExecutionContext(
        ExpressionCompiler expressions,
        Resources resources,
        MemoryPool memory,
        Function<RelNode, ScanNode> scans,
        Function<RelNode, @Nullable StepProfile> profiles) {}
