package org.apache.nifi.processors.iceberg.sql.analyse;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlStarExclude;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.validate.SqlValidatorImpl;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;

/** Writes out the stars of a SELECT where Calcite's own way would give the wrong columns. */
final class Stars {
    private final SqlValidatorImpl validator;
    private final SqlSelect select;

    private Stars(SqlValidatorImpl validator, SqlSelect select) {
        this.validator = validator;
        this.select = select;
    }

    /** Calcite knows no hidden columns, and misplaces the shared columns of a join once a star leaves one out. */
    static void expand(SqlValidatorImpl validator, SqlSelect select, boolean hasHiddenColumns, boolean sharesColumns) {
        Stars stars = new Stars(validator, select);
        List<SqlNode> items = select.getSelectList().stream()
                .flatMap(item -> AllColumns.isStar(item)
                                && (hasHiddenColumns || (sharesColumns && item instanceof SqlStarExclude))
                        ? stars.columnsOf(item)
                        : Stream.of(item))
                .toList();
        select.getSelectList().clear();
        select.getSelectList().addAll(items);
    }

    private Stream<SqlNode> columnsOf(SqlNode star) {
        if (!(star instanceof SqlStarExclude excluding)) {
            return validator.expandStar(SqlNodeList.of(star), select, false).stream()
                    .filter(column -> !isHidden(column));
        }
        List<SqlNode> columns =
                new ArrayList<>(columnsOf(excluding.getStarIdentifier()).toList());
        for (SqlNode excluded : excluding.getExcludeList()) {
            if (!columns.removeIf(column -> names((SqlIdentifier) excluded, column))) {
                throw SqlErrors.refusal(
                        excluded.getParserPosition(), "The star has no column " + excluded + " to leave out");
            }
        }
        return columns.stream();
    }

    private boolean names(SqlIdentifier name, SqlNode column) {
        List<String> full = SqlUtil.stripAs(column) instanceof SqlIdentifier qualified
                ? qualified.names
                : List.of(SqlValidatorUtil.alias(column, 0));
        return full.size() >= name.names.size()
                && IntStream.range(0, name.names.size())
                        .allMatch(part -> validator
                                .getCatalogReader()
                                .nameMatcher()
                                .matches(
                                        name.names.reverse().get(part),
                                        full.reversed().get(part)));
    }

    private boolean isHidden(SqlNode column) {
        if (!(SqlUtil.stripAs(column) instanceof SqlIdentifier name) || name.names.size() != 2) {
            return false;
        }
        SqlValidatorNamespace table = validator.getWhereScope(select).fullyQualify(name).namespace;
        return table != null && QueryCatalog.hiddenIn(table).contains(name.names.getLast());
    }
}
