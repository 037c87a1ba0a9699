package org.apache.nifi.processors.iceberg.sql.plan;

import java.util.List;
import java.util.Objects;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.BiRel;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;

/** WITH RECURSIVE: the rows of the left input, and then those of the right, again and again until it gives none. */
public final class Recursion extends BiRel {
    private final String name;
    private final boolean all;
    private final RelDataType workType;

    /** @param all false to leave out the rows that have come before */
    public Recursion(RelNode seed, RelNode step, String name, boolean all, RelDataType workType) {
        super(seed.getCluster(), seed.getTraitSet(), seed, step);
        this.name = name;
        this.all = all;
        this.workType = workType;
    }

    public String name() {
        return name;
    }

    public boolean keepsRepeats() {
        return all;
    }

    public RelDataType workType() {
        return workType;
    }

    @Override
    protected RelDataType deriveRowType() {
        return Objects.requireNonNull(
                getCluster().getTypeFactory().leastRestrictive(List.of(left.getRowType(), right.getRowType())));
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
        return new Recursion(inputs.getFirst(), inputs.getLast(), name, all, workType);
    }
}
