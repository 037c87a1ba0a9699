package org.apache.nifi.processors.iceberg.sql.plan;

import java.util.stream.Stream;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.AbstractRelNode;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.type.RelDataType;

/** The rows that the last round of a {@link Recursion} gave. */
public final class WorkTable extends AbstractRelNode {
    private final String recursion;

    public WorkTable(RelOptCluster cluster, String recursion, RelDataType columns) {
        super(cluster, cluster.traitSetOf(Convention.NONE));
        this.recursion = recursion;
        this.rowType = columns;
    }

    public String recursion() {
        return recursion;
    }

    /** Those of the plan whose recursions are outside it. */
    public static Stream<WorkTable> readBy(RelNode plan) {
        return plan instanceof WorkTable table
                ? Stream.of(table)
                : plan.getInputs().stream()
                        .flatMap(WorkTable::readBy)
                        .filter(table -> !(plan instanceof Recursion inner
                                && inner.name().equals(table.recursion)));
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
        return writer.item("of", recursion);
    }
}
