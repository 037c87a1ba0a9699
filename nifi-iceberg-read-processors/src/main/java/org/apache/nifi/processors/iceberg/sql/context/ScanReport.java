package org.apache.nifi.processors.iceberg.sql.context;

import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.plan.scan.ScanMetrics;
import org.apache.nifi.processors.iceberg.split.PinnedTable;

/** What one table scan of a query was asked for, and what it can skip. */
public record ScanReport(PinnedTable table, Expression pruning, Types.StructType columns, ScanMetrics metrics) {}
