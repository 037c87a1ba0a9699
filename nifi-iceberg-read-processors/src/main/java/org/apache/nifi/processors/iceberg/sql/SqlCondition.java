package org.apache.nifi.processors.iceberg.sql;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.dialect.CalciteSqlDialect;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.iceberg.Schema;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.sql.analyse.AnalysedQuery;
import org.apache.nifi.processors.iceberg.sql.analyse.SqlOperators;
import org.apache.nifi.processors.iceberg.sql.compile.ExpressionCompiler;
import org.apache.nifi.processors.iceberg.sql.context.SqlClock;
import org.apache.nifi.processors.iceberg.sql.parse.SqlText;
import org.apache.nifi.processors.iceberg.sql.plan.RowExpressions;
import org.apache.nifi.processors.iceberg.sql.plan.TableShape;
import org.apache.nifi.processors.iceberg.sql.scan.ScanFilter;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.jspecify.annotations.Nullable;

/** A condition that is planned as the WHERE clause of a query on one table. */
public final class SqlCondition {
    /** With a space, so that no struct column is mistaken for it. */
    private static final String TABLE = "the table";

    private final String text;
    private final boolean readsClock;

    /** Refuses text that is not one condition, with the line, the column and the cause. */
    public static SqlCondition parse(String text) {
        return new SqlCondition(text);
    }

    private SqlCondition(String text) {
        this.text = text;
        SqlNode condition = new SqlText(text).condition();
        readsClock = readsClock(SqlErrors.explained(() -> SqlOperators.prepare(condition)));
    }

    /**
     * The same text whatever the condition's spaces, comments, quotes and needless brackets.
     *
     * @param anyCase whether the table has no names that differ only in letter case
     */
    public String meaning(boolean anyCase) {
        SqlNode condition = new SqlText(text).condition().accept(new SqlShuttle() {
            @Override
            public SqlNode visit(SqlIdentifier identifier) {
                return new SqlIdentifier(
                        identifier.names.stream()
                                .map(name -> anyCase ? name.toLowerCase(Locale.ROOT) : name)
                                .toList(),
                        SqlParserPos.ZERO);
            }
        });
        return Objects.requireNonNull(condition)
                .toSqlString(CalciteSqlDialect.DEFAULT, true)
                .getSql();
    }

    public static String meaningOf(String text, boolean anyCase) {
        return parse(text).meaning(anyCase);
    }

    /** Whether it names the current time. */
    public boolean readsClock() {
        return readsClock;
    }

    private static boolean readsClock(@Nullable SqlNode node) {
        return switch (node) {
            case SqlCall call ->
                call.getOperator().isDynamicFunction()
                        || call.getOperandList().stream().anyMatch(SqlCondition::readsClock);
            case SqlNodeList list -> list.stream().anyMatch(SqlCondition::readsClock);
            case null, default -> false;
        };
    }

    public RowFilter bind(Schema schema, SqlClock clock) {
        RexNode condition = SqlErrors.explained(() -> convert(schema));
        return ScanFilter.of(
                schema, condition, new ExpressionCompiler(clock, List.of(), Cancellation.NEVER), clock.zone());
    }

    private RexNode convert(Schema schema) {
        SqlParserPos nowhere = SqlParserPos.ZERO;
        SqlNode select = SqlNodes.select(
                SqlLiteral.createBoolean(true, nowhere),
                new SqlIdentifier(TABLE, nowhere),
                new SqlText(text).condition());
        RelNode filtered = AnalysedQuery.of(
                        select,
                        List.of(new TableShape(List.of(TABLE), schema.asStruct(), 0, Set.of())),
                        Cancellation.NEVER)
                .plan()
                .getInput(0);
        RexNode condition =
                filtered instanceof Filter filter ? filter.getCondition() : SqlTypes.REX_BUILDER.makeLiteral(true);
        if (RowExpressions.hasSubquery(condition)) {
            throw IcebergReadException.configuration("A filter cannot have subqueries");
        }
        if (!RowExpressions.isMovable(condition)) {
            // A resumed read skips by count, and changes are compared, so each row must always match alike.
            throw IcebergReadException.configuration(
                    "A filter must give the same rows each time, so it cannot use RAND");
        }
        return condition;
    }
}
