package org.apache.nifi.processors.iceberg.sql.plan;

import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.AbstractRelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;

/**
 * Reads the rows of a table that match a condition. It names the table and holds no snapshot, so a plan can run again.
 */
public final class IcebergScan extends AbstractRelNode {
    private final TableShape source;
    private final RelDataType tableType;
    private final List<ColumnPath> columns;
    private final RexNode condition;

    public IcebergScan(RelOptCluster cluster, TableShape source, RelDataType tableType) {
        this(
                cluster,
                source,
                tableType,
                ColumnPath.all(tableType.getFieldCount()),
                cluster.getRexBuilder().makeLiteral(true));
    }

    private IcebergScan(
            RelOptCluster cluster,
            TableShape source,
            RelDataType tableType,
            List<ColumnPath> columns,
            RexNode condition) {
        super(cluster, cluster.traitSetOf(Convention.NONE));
        this.source = source;
        this.tableType = tableType;
        this.columns = columns;
        this.condition = condition;
    }

    public TableShape source() {
        return source;
    }

    public List<ColumnPath> columns() {
        return columns;
    }

    /** Over the table's whole row, whichever columns are selected. */
    public RexNode condition() {
        return condition;
    }

    public IcebergScan where(List<RexNode> conjuncts) {
        RexBuilder builder = PlanNodes.builder(this);
        RexNode all = RowExpressions.substitute(
                builder, RexUtil.composeConjunction(builder, conjuncts), column -> RexInputRef.of(column, tableType));
        return new IcebergScan(getCluster(), source, tableType, columns, all);
    }

    /** @param paths within the columns that it has now */
    public IcebergScan select(List<ColumnPath> paths) {
        return new IcebergScan(
                getCluster(),
                source,
                tableType,
                paths.stream().map(path -> path.within(columns)).toList(),
                condition);
    }

    @Override
    protected RelDataType deriveRowType() {
        if (columns.equals(ColumnPath.all(tableType.getFieldCount()))) {
            return tableType;
        }
        RelDataTypeFactory.Builder row = getCluster().getTypeFactory().builder();
        columns.forEach(path -> row.add(
                path.field(source.columns()).name(),
                path.in(PlanNodes.builder(this), tableType).getType()));
        return row.uniquify().build();
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
        return writer.item("table", source.name())
                .item("columns", getRowType().getFieldNames())
                .itemIf("condition", condition, !condition.isAlwaysTrue());
    }
}
