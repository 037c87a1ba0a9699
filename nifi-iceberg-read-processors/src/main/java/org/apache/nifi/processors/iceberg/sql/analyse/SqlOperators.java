package org.apache.nifi.processors.iceberg.sql.analyse;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.rex.RexExecutor;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.fun.SqlBasicAggFunction;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.type.SqlSingleOperandTypeChecker;
import org.apache.calcite.sql.type.SqlTypeTransforms;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql2rel.SqlRexConvertletTable;
import org.apache.calcite.util.Optionality;
import org.apache.nifi.processors.iceberg.sql.function.ConditionalFunctions;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** What Calcite needs to know of the operators and functions. */
public final class SqlOperators {
    /** Calcite's has the type of the ordered value, which cannot hold what lies between two of them. */
    static final SqlOperator PERCENTILE_CONT = SqlBasicAggFunction.create(
                    SqlKind.PERCENTILE_CONT,
                    binding -> SqlTypes.FACTORY.createTypeWithNullability(
                            SqlTypes.FACTORY
                                    .getTypeSystem()
                                    .deriveAvgAggType(SqlTypes.FACTORY, binding.getCollationType()),
                            true),
                    OperandTypes.UNIT_INTERVAL_NUMERIC_LITERAL)
            .withFunctionType(SqlFunctionCategory.SYSTEM)
            .withGroupOrder(Optionality.MANDATORY)
            .withPercentile(true)
            .withAllowsFraming(false);

    private static final SqlSingleOperandTypeChecker FRACTION = OperandTypes.UNIT_INTERVAL_NUMERIC_LITERAL;

    private static final SqlOperatorTable TABLE = SqlOperatorTables.chain(
            new StandardOperators(),
            SqlOperatorTables.of(
                    PERCENTILE_CONT,
                    windowedPercentile(
                            "$PERCENTILE_CONT",
                            binding -> SqlTypes.FACTORY
                                    .getTypeSystem()
                                    .deriveAvgAggType(SqlTypes.FACTORY, binding.getOperandType(1))),
                    windowedPercentile("$PERCENTILE_DISC", ReturnTypes.ARG1),
                    edge("$FIRST"),
                    edge("$LAST"),
                    SqlLibraryOperators.BOOL_AND,
                    SqlLibraryOperators.BOOL_OR,
                    SqlLibraryOperators.ARRAY_AGG,
                    SqlLibraryOperators.STRING_AGG,
                    SqlLibraryOperators.COUNTIF,
                    SqlLibraryOperators.MAX_BY,
                    SqlLibraryOperators.MIN_BY));

    private static final Set<String> AGGREGATES = TABLE.getOperatorList().stream()
            .filter(SqlOperator::isAggregator)
            .map(SqlOperator::getName)
            .collect(Collectors.toUnmodifiableSet());

    private SqlOperators() {}

    /** It takes the fraction and the value, since an aggregate in a window can have no order of its own. */
    private static SqlOperator windowedPercentile(String name, SqlReturnTypeInference type) {
        return SqlBasicAggFunction.create(
                name,
                SqlKind.OTHER_FUNCTION,
                type.andThen(SqlTypeTransforms.FORCE_NULLABLE),
                OperandTypes.sequence("'PERCENTILE(x, fraction)'", FRACTION, OperandTypes.ANY));
    }

    private static SqlOperator edge(String name) {
        return SqlBasicAggFunction.create(
                        name, SqlKind.OTHER_FUNCTION, ReturnTypes.ARG0_FORCE_NULLABLE, OperandTypes.ANY)
                .withGroupOrder(Optionality.OPTIONAL)
                .withAllowsNullTreatment(true);
    }

    /** @param name in upper case */
    static boolean isAggregate(String name) {
        return AGGREGATES.contains(name);
    }

    /** A copy of a parsed query in which literals are exact and calls name this package's functions. Validate that. */
    public static SqlNode prepare(SqlNode parsed) {
        return new FunctionResolver().rewrite(parsed);
    }

    /** The operators and aggregates. Scalar functions are not looked up: {@link #prepare} has put them in. */
    public static SqlOperatorTable table() {
        return TABLE;
    }

    /** The value of a scalar subquery, which fails for a row in which the subquery's row count is above one. */
    public static RexNode onlyValue(RexNode rowCount, RexNode anyValue) {
        return SqlTypes.REX_BUILDER.makeCall(
                anyValue.getType(), ConditionalFunctions.ONLY_VALUE, List.of(rowCount, anyValue));
    }

    public static SqlRexConvertletTable convertlets() {
        return new Convertlets();
    }

    /** Adds the rules for implicit casts. */
    public static SqlValidator.Config configure(SqlValidator.Config config) {
        return config.withTypeCoercionEnabled(true).withTypeCoercionFactory(ImplicitCasts::new);
    }

    /** Keeps Calcite from folding constants, which it does inexactly. The compiler folds them for each run. */
    public static RexExecutor executor() {
        return (builder, expressions, reduced) -> reduced.addAll(expressions);
    }

    /** Calcite's standard table, without its scalar functions but for those that the validator itself calls. */
    private static final class StandardOperators implements SqlOperatorTable {
        private static boolean isOffered(SqlOperator operator) {
            return !(operator instanceof SqlFunction)
                    || (operator.isAggregator() && operator.getKind() != SqlKind.PERCENTILE_CONT)
                    || operator.getKind() == SqlKind.CAST
                    || operator.getKind() == SqlKind.COALESCE;
        }

        @Override
        public void lookupOperatorOverloads(
                SqlIdentifier name,
                @Nullable SqlFunctionCategory category,
                SqlSyntax syntax,
                List<SqlOperator> found,
                SqlNameMatcher matcher) {
            List<SqlOperator> standard = new ArrayList<>();
            SqlStdOperatorTable.instance().lookupOperatorOverloads(name, category, syntax, standard, matcher);
            standard.stream().filter(StandardOperators::isOffered).forEach(found::add);
        }

        @Override
        public List<SqlOperator> getOperatorList() {
            return SqlStdOperatorTable.instance().getOperatorList().stream()
                    .filter(StandardOperators::isOffered)
                    .toList();
        }
    }
}
