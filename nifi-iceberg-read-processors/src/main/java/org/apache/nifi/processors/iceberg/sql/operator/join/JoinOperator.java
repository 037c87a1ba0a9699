package org.apache.nifi.processors.iceberg.sql.operator.join;

import java.util.List;
import java.util.function.Supplier;
import org.apache.calcite.rel.core.Join;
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
 * Joins two inputs. It builds on the one that the plan took for the smaller. If that does not fit the memory it changes sides,
 * and if the other does not fit either, both go to disk.
 */
public final class JoinOperator implements Operator {
    private final Operator probe;
    private final Operator build;
    private final HashJoin planned;
    private final Supplier<HashJoin> reversed;
    private final Execution run;

    /** @param columns those of the node's row type that the operator gives */
    public JoinOperator(
            Join node,
            boolean buildLeft,
            List<Operator> inputs,
            List<Integer> columns,
            RunExpressions expressions,
            Execution run) {
        this.run = run;
        probe = inputs.get(buildLeft ? 1 : 0);
        build = inputs.get(buildLeft ? 0 : 1);
        planned = new HashJoin(node, buildLeft, columns, expressions, run);
        reversed = () -> new HashJoin(node, !buildLeft, columns, expressions, run);
    }

    @Override
    public Source<Part> parts(List<KeyFilter> filters) {
        Workspace space = run.workspace("a join");
        List<KeyFilter> probeFilters = planned.forProbe(filters);
        BuildAttempt first = new BuildAttempt(planned, build.parts(planned.forBuild(filters)), space);
        HashJoin.Built built = first.built();
        if (built != null) {
            return stream(
                    planned,
                    built,
                    built.needsProbe() ? probe.parts(Vectors.join(probeFilters, built.filters())) : Sources.empty(),
                    space);
        }
        try {
            HashJoin other = reversed.get();
            BuildAttempt second = new BuildAttempt(other, probe.parts(probeFilters), space);
            built = second.built();
            if (built != null) {
                return stream(
                        other,
                        built,
                        built.needsProbe() ? first.parts() : Sources.whenClosed(Sources.empty(), first::close),
                        space);
            }
            try (second) {
                return new TrackedParts(
                        PartitionedJoin.of(List.of(other, planned), List.of(first.parts(), second.parts()), space),
                        space);
            }
        } catch (RuntimeException | Error failure) {
            first.close();
            throw failure;
        }
    }

    private static Source<Part> stream(HashJoin join, HashJoin.Built built, Source<Part> probe, Workspace space) {
        JoinProbe.Pass only = new JoinProbe.Pass(null, true);
        TrackedParts parts =
                new TrackedParts(Operator.expandEachBatch(probe, batch -> built.probe(batch, only)), space);
        return join.shape().build() == JoinShape.Alone.NONE ? parts : parts.endingWith(built::rowsAlone);
    }
}
