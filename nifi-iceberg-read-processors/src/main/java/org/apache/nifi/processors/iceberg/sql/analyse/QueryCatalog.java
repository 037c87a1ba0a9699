package org.apache.nifi.processors.iceberg.sql.analyse;

import java.util.List;
import java.util.Set;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.TranslatableTable;
import org.apache.calcite.schema.impl.AbstractSchema;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorTable;
import org.apache.nifi.processors.iceberg.sql.plan.IcebergScan;
import org.apache.nifi.processors.iceberg.sql.plan.TableShape;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;

/** Shows Calcite the tables that one query names, and nothing else. */
final class QueryCatalog extends CalciteCatalogReader {
    /** Holds the tables without a namespace, whose names could otherwise clash with a namespace's. */
    private static final String DEFAULT_SCHEMA = "default namespace";

    private final boolean hasHiddenColumns;

    QueryCatalog(List<TableShape> tables) {
        super(
                root(tables),
                new NameMatcher(tables),
                List.of(List.of(DEFAULT_SCHEMA), List.of()),
                SqlTypes.FACTORY,
                CalciteConnectionConfig.DEFAULT);
        hasHiddenColumns = tables.stream().anyMatch(table -> !table.hidden().isEmpty());
    }

    /** The columns that a star leaves out, if it is a table that has some. */
    static Set<String> hiddenIn(SqlValidatorNamespace namespace) {
        // That validates it, which must come first.
        namespace.getRowType();
        SqlValidatorTable table = namespace.resolve().getTable();
        ScannedTable scanned = table == null ? null : table.unwrap(ScannedTable.class);
        return scanned == null ? Set.of() : scanned.shape.hidden();
    }

    boolean hasHiddenColumns() {
        return hasHiddenColumns;
    }

    /** Calcite would take {@code db.t} for the namespace of {@code db.t.snapshots}, so the latter becomes one word. */
    static List<String> nameAmong(List<TableShape> tables, List<String> name) {
        boolean belowTable = tables.stream()
                .map(TableShape::name)
                .anyMatch(other -> other.size() > 1
                        && other.size() < name.size()
                        && name.subList(0, other.size()).equals(other));
        return belowTable ? List.of(String.join(".", name)) : name;
    }

    private static CalciteSchema root(List<TableShape> tables) {
        CalciteSchema root = CalciteSchema.createRootSchema(false, false);
        for (TableShape table : tables) {
            List<String> name = nameAmong(tables, table.name());
            CalciteSchema schema = root;
            for (String level : name.size() == 1 ? List.of(DEFAULT_SCHEMA) : name.subList(0, name.size() - 1)) {
                CalciteSchema existing = schema.getSubSchema(level, true);
                schema = existing == null ? schema.add(level, new AbstractSchema()) : existing;
            }
            schema.add(name.getLast(), new ScannedTable(table));
        }
        return root;
    }

    private static final class ScannedTable extends AbstractTable implements TranslatableTable {
        private final TableShape shape;

        ScannedTable(TableShape shape) {
            this.shape = shape;
        }

        @Override
        public RelDataType getRowType(RelDataTypeFactory factory) {
            return SqlTypes.rowType(shape.columns());
        }

        @Override
        public RelNode toRel(RelOptTable.ToRelContext context, RelOptTable table) {
            return new IcebergScan(context.getCluster(), shape, table.getRowType());
        }
    }
}
