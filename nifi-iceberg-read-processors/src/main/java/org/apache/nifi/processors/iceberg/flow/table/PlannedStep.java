package org.apache.nifi.processors.iceberg.flow.table;

import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.processors.iceberg.flow.state.Progress;
import org.apache.nifi.processors.iceberg.flow.state.StoredCursor;
import org.apache.nifi.processors.iceberg.plan.scan.ScanPlan;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.work.Source;

/**
 * One step of a table's history, planned and ready to be delivered.
 *
 * @param splits the plan's splits, from the one that {@code progress} stands in
 * @param attributes for each FlowFile of the step
 * @param evenIfEmpty whether a step without rows gives a FlowFile all the same
 */
record PlannedStep(
        TableIdentifier name,
        BoundRead read,
        ScanPlan plan,
        Source<Split> splits,
        Progress progress,
        StoredCursor.Order order,
        Map<String, String> attributes,
        boolean evenIfEmpty) {}
