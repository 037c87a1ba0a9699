package org.apache.nifi.processors.iceberg.sql.plan;

import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.util.ImmutableBitSet;

/** Leaves out rows that cannot be among the first of their partition. It may keep any of them, so the ranks are still tested. */
public final class RankLimit extends SingleRel {
    private final ImmutableBitSet partitionKeys;
    private final RelCollation order;
    private final int ranks;

    public RankLimit(RelNode input, ImmutableBitSet partitionKeys, RelCollation order, int ranks) {
        super(input.getCluster(), input.getTraitSet(), input);
        this.partitionKeys = partitionKeys;
        this.order = order;
        this.ranks = ranks;
    }

    public List<Integer> partitionKeys() {
        return partitionKeys.asList();
    }

    public RelCollation order() {
        return order;
    }

    public int ranks() {
        return ranks;
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
        return new RankLimit(inputs.getFirst(), partitionKeys, order, ranks);
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
        return super.explainTerms(writer)
                .item("partition", partitionKeys)
                .item("order", order)
                .item("ranks", ranks);
    }
}
