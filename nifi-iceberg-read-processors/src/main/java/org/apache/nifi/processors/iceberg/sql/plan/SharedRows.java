package org.apache.nifi.processors.iceberg.sql.plan;

import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.SingleRel;

/** The rows of an input that several places in the plan have, as one and the same node. It is run once. */
public final class SharedRows extends SingleRel {
    private final boolean streams;

    public SharedRows(RelNode input, boolean streams) {
        super(input.getCluster(), input.getTraitSet(), input);
        this.streams = streams;
    }

    /** Whether the input would not hold its rows by itself. It is then run for each place if they are many. */
    public boolean streams() {
        return streams;
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
        return new SharedRows(inputs.getFirst(), streams);
    }
}
