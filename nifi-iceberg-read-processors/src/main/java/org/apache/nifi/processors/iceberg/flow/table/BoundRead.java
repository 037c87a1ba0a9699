package org.apache.nifi.processors.iceberg.flow.table;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.change.SplitReader;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.flow.output.ScanAttributes;
import org.apache.nifi.processors.iceberg.flow.run.Attributes;
import org.apache.nifi.processors.iceberg.name.Columns;
import org.apache.nifi.processors.iceberg.plan.scan.ScanPlan;
import org.apache.nifi.processors.iceberg.plan.scan.StepColumns;
import org.apache.nifi.processors.iceberg.plan.scan.StepPlanner;
import org.apache.nifi.processors.iceberg.read.SliceReader;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.split.ReadSpec;
import org.apache.nifi.processors.iceberg.split.RowKind;
import org.apache.nifi.processors.iceberg.sql.SqlCondition;
import org.apache.nifi.processors.iceberg.sql.context.ScanReport;
import org.apache.nifi.processors.iceberg.sql.context.SqlClock;
import org.jspecify.annotations.Nullable;

/** A {@link ReadSpec} whose columns and filter are bound to its table. */
public record BoundRead(
        PinnedTable table,
        ReadSpec spec,
        Types.StructType columns,
        @Nullable RowFilter filter) {
    public static BoundRead of(Table table, ReadSpec spec) {
        Schema schema = table.schemas().get(spec.step().schemaId());
        if (schema == null) {
            throw IcebergReadException.data(
                    "The table no longer has schema " + spec.step().schemaId());
        }

        RowFilter filter = spec.filter().isEmpty()
                ? null
                : SqlCondition.parse(spec.filter()).bind(schema, new SqlClock(spec.zone(), spec.now()));
        return new BoundRead(
                new PinnedTable(table, spec.step().to(table), schema),
                spec,
                Columns.parse(spec.columns()).select(schema),
                filter);
    }

    /** Whether the read gives every row of its splits, and adds nothing to them. */
    boolean keepsRowsAsStored() {
        return filter == null && spec.kind() == RowKind.INSERTED;
    }

    ScanPlan plan(long splitBytes, Resources resources) {
        return StepPlanner.plan(table.table(), spec, pruning(), splitBytes, resources);
    }

    public SplitReader reader(SliceReader slices, Resources resources) {
        return new SplitReader(table.table(), spec, columns, filter, slices, resources);
    }

    Map<String, String> attributesOf(ScanPlan plan) {
        Map<String, String> attributes =
                new HashMap<>(ScanAttributes.of(List.of(new ScanReport(table, pruning(), columns, plan.metrics()))));
        attributes.put(Attributes.SCHEMA_ID, Integer.toString(spec.step().schemaId()));
        Types.StructType key = StepColumns.key(table.table(), spec);
        if (key != null && key.field(MetadataColumns.ROW_ID.fieldId()) == null) {
            attributes.put(
                    Attributes.KEY_COLUMNS,
                    key.fields().stream().map(Types.NestedField::name).collect(Collectors.joining(",")));
        }
        return attributes;
    }

    private Expression pruning() {
        return filter == null ? Expressions.alwaysTrue() : filter.pruning();
    }
}
