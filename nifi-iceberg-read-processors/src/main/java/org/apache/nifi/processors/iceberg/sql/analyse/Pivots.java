package org.apache.nifi.processors.iceberg.sql.analyse;

import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlPivot;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.jspecify.annotations.Nullable;

/** Gives PIVOT and UNPIVOT the names that Spark and DuckDB give them. */
final class Pivots {
    private Pivots() {}

    /** Calcite would keep the quotes of a string in its column's name. */
    static void nameValues(SqlPivot pivot) {
        pivot.inList.replaceAll(values -> values instanceof SqlNodeList tuple
                ? SqlNodes.as(tuple, List.of(tuple.stream().map(Pivots::nameOf).collect(Collectors.joining("_"))))
                : values);
    }

    private static String nameOf(SqlNode value) {
        return value instanceof SqlLiteral literal
                ? Objects.requireNonNullElse(literal.toValue(), "NULL")
                : value.toString();
    }

    /** Calcite tells the columns that are used from the others by their exact spelling. */
    static void respell(SqlNode clause, RelDataType input, SqlNameMatcher matcher) {
        clause.accept(new SqlBasicVisitor<@Nullable Void>() {
            @Override
            public @Nullable Void visit(SqlIdentifier name) {
                RelDataTypeField column = name.isStar() ? null : matcher.field(input, name.names.getLast());
                if (column != null) {
                    name.setNames(
                            PlanNodes.concat(name.names.subList(0, name.names.size() - 1), List.of(column.getName())),
                            null);
                }
                return null;
            }
        });
    }
}
