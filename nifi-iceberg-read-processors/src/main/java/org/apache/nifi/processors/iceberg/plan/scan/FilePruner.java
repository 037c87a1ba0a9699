package org.apache.nifi.processors.iceberg.plan.scan;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Binder;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.apache.iceberg.expressions.ManifestEvaluator;
import org.apache.nifi.processors.iceberg.filter.FileStatistics;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestSlice;
import org.apache.nifi.processors.iceberg.plan.manifest.Partition;
import org.apache.nifi.processors.iceberg.plan.manifest.TableLayout;

/** Skips the manifests and data files in which no row can match, and counts them. Safe for several threads. */
final class FilePruner {
    private final Expression condition;
    private final Schema schema;
    private final TableLayout layout;
    private final InclusiveMetricsEvaluator statistics;
    private final Set<Integer> testedIds;
    private final Map<Integer, PartitionTests> testsBySpec = new ConcurrentHashMap<>();
    private final LongAdder skippedManifests = new LongAdder();
    private final LongAdder skippedFiles = new LongAdder();

    private record PartitionTests(ManifestEvaluator summaries, Evaluator values) {}

    FilePruner(Expression condition, Schema schema, TableLayout layout) {
        this.condition = condition;
        this.schema = schema;
        this.layout = layout;
        Expression tested = PruningPredicates.forStatistics(condition, schema.asStruct());
        this.statistics = new InclusiveMetricsEvaluator(schema, tested);
        this.testedIds = Binder.boundReferences(schema.asStruct(), List.of(tested), true);
    }

    FilePruner withOwnCounts() {
        return new FilePruner(condition, schema, layout);
    }

    boolean needsStatistics() {
        return condition.op() != Expression.Operation.TRUE;
    }

    boolean keeps(ManifestSlice listing) {
        ManifestFile manifest = listing.manifest();
        boolean kept = !listing.isEmpty()
                && (!needsStatistics()
                        || !listing.isSummarized()
                        || !layout.hasSoundSummaries(manifest)
                        || unlessUnreadable(() ->
                                tests(manifest.partitionSpecId()).summaries().eval(manifest)));
        if (!kept) {
            skippedManifests.increment();
        }
        return kept;
    }

    boolean keeps(DataFile file) {
        boolean kept = !needsStatistics()
                || (unlessUnreadable(() -> !layout.knows(Partition.of(file))
                                || tests(file.specId()).values().eval(file.partition()))
                        && unlessUnreadable(() -> statistics.eval(FileStatistics.credible(file, schema, testedIds))));
        if (!kept) {
            skippedFiles.increment();
        }
        return kept;
    }

    long skippedManifests() {
        return skippedManifests.sum();
    }

    long skippedFiles() {
        return skippedFiles.sum();
    }

    private PartitionTests tests(int specId) {
        return testsBySpec.computeIfAbsent(specId, id -> {
            PartitionSpec spec = layout.spec(id);
            Expression projected = PruningPredicates.forPartitions(condition, schema.asStruct(), spec);
            return new PartitionTests(
                    ManifestEvaluator.forPartitionFilter(projected, spec, true),
                    new Evaluator(spec.partitionType(), projected));
        });
    }

    /** A value that cannot be decoded, such as a bound that was cut within a character, proves nothing. */
    private static boolean unlessUnreadable(BooleanSupplier mayMatch) {
        try {
            return mayMatch.getAsBoolean();
        } catch (RuntimeException unreadable) {
            return true;
        }
    }
}
