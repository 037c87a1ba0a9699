package org.apache.nifi.processors.iceberg.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.nifi.processors.iceberg.plan.history.History;
import org.apache.nifi.processors.iceberg.plan.scan.ScanPlan;
import org.apache.nifi.processors.iceberg.plan.scan.SplitResolver;
import org.apache.nifi.processors.iceberg.plan.scan.StepPlanner;
import org.apache.nifi.processors.iceberg.split.ReadSpec;
import org.apache.nifi.processors.iceberg.split.RowKind;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.split.SplitDocument;
import org.apache.nifi.processors.iceberg.split.SplitJson;
import org.apache.nifi.processors.iceberg.split.Step;
import org.apache.nifi.processors.iceberg.split.UpdateStyle;

/** Plans steps of a table's history. */
public final class Steps {
    public static final long SPLIT_BYTES = 128 << 20;

    private Steps() {}

    /** The step that applies a commit, in the commit's schema. */
    public static Step of(Table table, Snapshot commit) {
        return new Step(
                commit.parentId(),
                commit.snapshotId(),
                Objects.requireNonNullElse(commit.schemaId(), table.schema().schemaId()));
    }

    public static Step latest(Table table) {
        return of(table, table.currentSnapshot());
    }

    /** The step that gives all the current rows. */
    public static Step whole(Table table) {
        return new Step(
                null, table.currentSnapshot().snapshotId(), table.schema().schemaId());
    }

    public static ReadSpec spec(Step step, RowKind kind) {
        return spec(step, kind, UpdateStyle.DELETE_AND_INSERT, "");
    }

    public static ReadSpec spec(Step step, RowKind kind, UpdateStyle updates, String keyColumns) {
        return new ReadSpec(step, kind, "", "", ZoneOffset.UTC, Instant.EPOCH, updates, keyColumns);
    }

    public static List<Split> splits(Table table, ReadSpec spec) {
        return splits(table, spec, Expressions.alwaysTrue(), SPLIT_BYTES);
    }

    public static List<Split> splits(Table table, ReadSpec spec, Expression pruning, long splitBytes) {
        try (ScanPlan plan = StepPlanner.plan(table, spec, pruning, splitBytes, TestResources.of(1))) {
            List<Split> splits = Batches.drain(plan.splits());
            assertThat(splits).hasSize((int) plan.metrics().splits());
            assertThat(splits).extracting(Split::key).doesNotHaveDuplicates();
            assertThat(splits).extracting(Split::phase).isSorted();
            return splits;
        }
    }

    /** The split as another node gets it. */
    public static Split stored(Table table, ReadSpec spec, Split split, SplitResolver resolver) {
        byte[] text = SplitJson.write(document(table, spec, split));
        return resolver.resolve(table, SplitJson.read(new ByteArrayInputStream(text)), TestResources.of(1));
    }

    public static SplitDocument document(Table table, ReadSpec spec, Split split) {
        return SplitDocument.of(TableIdentifier.of("db", "t"), History.identityOf(table), spec, split);
    }
}
