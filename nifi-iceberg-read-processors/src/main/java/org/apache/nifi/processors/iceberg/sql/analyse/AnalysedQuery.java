package org.apache.nifi.processors.iceberg.sql.analyse;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptPredicateList;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rel.metadata.RelMetadataQueryBase;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.SqlExplainLevel;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.function.Functions;
import org.apache.nifi.processors.iceberg.sql.parse.TableReferences;
import org.apache.nifi.processors.iceberg.sql.plan.TableShape;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.jspecify.annotations.Nullable;

/**
 * A validated query as Calcite's logical plan.
 *
 * @param names of the result's columns
 */
public record AnalysedQuery(RelNode plan, List<String> names) {
    private static final int MOST_COLUMNS_NAMED = 100;
    private static final Pattern UNKNOWN_FUNCTION = Pattern.compile("No match found for function signature (\\w+)\\(");

    public static AnalysedQuery of(SqlNode parsed, List<TableShape> tables, Cancellation cancellation) {
        TableReferences.replace(parsed, table -> {
            List<String> name = QueryCatalog.nameAmong(tables, table.names);
            return name.equals(table.names) ? null : new SqlIdentifier(name, table.getParserPosition());
        });
        QueryCatalog catalog = new QueryCatalog(tables);
        QueryValidator validator = new QueryValidator(catalog, cancellation);
        SqlNode validated;
        try {
            validated = validator.validate(SqlOperators.prepare(parsed));
        } catch (CalciteContextException failure) {
            throw withFunctions(withColumns(SqlErrors.explain(failure), tables));
        }
        return new AnalysedQuery(
                new QueryConverter(validator, catalog, cluster(), cancellation).convert(validated),
                validator.getValidatedNodeType(validated).getFieldNames());
    }

    private static RuntimeException withFunctions(RuntimeException failure) {
        Matcher unknown = UNKNOWN_FUNCTION.matcher(String.valueOf(failure.getMessage()));
        if (!unknown.find()) {
            return failure;
        }
        String name = unknown.group(1).toUpperCase(Locale.ROOT);
        ToIntFunction<String> distance =
                known -> LevenshteinDistance.getDefaultInstance().apply(name, known);
        List<String> near = Stream.concat(
                        Functions.names(),
                        SqlOperators.table().getOperatorList().stream()
                                .filter(SqlOperator::isAggregator)
                                .map(SqlOperator::getName))
                .filter(known -> !known.startsWith("$"))
                .filter(known -> distance.applyAsInt(known) <= Math.min(2, name.length() / 3))
                .sorted(Comparator.comparingInt(distance).thenComparing(Comparator.naturalOrder()))
                .distinct()
                .limit(3)
                .toList();
        return near.isEmpty() || near.contains(name)
                ? failure
                : new IcebergReadException(
                        ErrorKind.CONFIGURATION,
                        failure.getMessage() + ". Did you mean " + String.join(" or ", near) + "?",
                        failure);
    }

    private static RuntimeException withColumns(RuntimeException failure, List<TableShape> tables) {
        String message = String.valueOf(failure.getMessage());
        if (!message.matches("(?s).*Column '.*' not found in (any )?table[^;]*")) {
            return failure;
        }
        String columns = tables.stream()
                .map(table -> ". The columns of " + String.join(".", table.name()) + " are: "
                        + table.columns().fields().stream()
                                .limit(MOST_COLUMNS_NAMED)
                                .map(Types.NestedField::name)
                                .collect(Collectors.joining(", ")))
                .collect(Collectors.joining());
        return new IcebergReadException(ErrorKind.CONFIGURATION, message + columns, failure);
    }

    private static RelOptCluster cluster() {
        HepPlanner planner = new HepPlanner(HepProgram.builder().build());
        planner.setExecutor(SqlOperators.executor());
        try {
            RelOptCluster cluster = RelOptCluster.create(planner, SqlTypes.REX_BUILDER);
            RelMetadataQuery metadata = new NoInference();
            cluster.setMetadataQuerySupplier(() -> metadata);
            return cluster;
        } finally {
            // Left on one of NiFi's threads, it would keep the NAR's classes loaded.
            RelMetadataQueryBase.THREAD_PROVIDERS.remove();
        }
    }

    /** Calcite's own answers simplify conditions on the way, and first compile their handlers, which takes seconds. */
    private static final class NoInference extends RelMetadataQuery {
        @Override
        public @Nullable Boolean areColumnsUnique(RelNode node, ImmutableBitSet columns, boolean ignoreNulls) {
            return null;
        }

        @Override
        public @Nullable Set<ImmutableBitSet> getUniqueKeys(RelNode node, boolean ignoreNulls) {
            return null;
        }

        @Override
        public @Nullable Double getMaxRowCount(RelNode node) {
            return null;
        }

        @Override
        public @Nullable Double getMinRowCount(RelNode node) {
            return null;
        }

        @Override
        public RelOptPredicateList getPulledUpPredicates(RelNode node) {
            return RelOptPredicateList.EMPTY;
        }

        @Override
        public Boolean isVisibleInExplain(RelNode node, SqlExplainLevel level) {
            return true;
        }
    }
}
