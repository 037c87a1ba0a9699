package org.apache.nifi.processors.iceberg.sql;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.view.SQLViewRepresentation;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.analyse.AnalysedQuery;
import org.apache.nifi.processors.iceberg.sql.analyse.LiteralSyntax;
import org.apache.nifi.processors.iceberg.sql.analyse.ViewDialect;
import org.apache.nifi.processors.iceberg.sql.parse.SqlText;
import org.apache.nifi.processors.iceberg.sql.parse.TableReferences;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.syntax.Explanation;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;

/**
 * All that a plan depends on of one view.
 *
 * @param namespace of the tables that its text names without one
 * @param queryColumns the names of the columns in its text, where Spark has noted them
 */
record StoredView(
        String name,
        String dialect,
        String sql,
        List<String> namespace,
        Types.StructType columns,
        List<String> queryColumns) {
    private static final String ALIAS = "the view";

    static StoredView of(List<String> name, List<String> ownNamespace, ViewMetadata metadata) {
        List<SQLViewRepresentation> texts = metadata.currentVersion().representations().stream()
                .filter(SQLViewRepresentation.class::isInstance)
                .map(SQLViewRepresentation.class::cast)
                .toList();
        SQLViewRepresentation text = texts.stream()
                .filter(each -> ViewDialect.KNOWN.contains(each.dialect().toLowerCase(Locale.ROOT)))
                .findFirst()
                .orElseThrow(() -> IcebergReadException.unsupported(
                        "The view %s is written for %s. Only views in Spark's or Trino's SQL can be read"
                                .formatted(
                                        String.join(".", name),
                                        texts.stream()
                                                .map(SQLViewRepresentation::dialect)
                                                .toList())));
        String dialect = text.dialect().toLowerCase(Locale.ROOT);
        Namespace namespace = metadata.currentVersion().defaultNamespace();
        return new StoredView(
                String.join(".", name),
                dialect,
                text.sql(),
                namespace.isEmpty() ? ownNamespace : List.of(namespace.levels()),
                metadata.schema().asStruct(),
                dialect.equals("spark")
                        ? List.of(StringUtils.split(
                                metadata.properties().getOrDefault("spark.query-column-names", ""), ','))
                        : List.of());
    }

    /** Puts each view's query in the place of its name. */
    static void expandAll(
            SqlNode query, Map<List<String>, StoredView> views, Function<SqlNode, AnalysedQuery> analyser) {
        TableReferences.replace(query, table -> {
            StoredView view = views.get(table.names);
            return view == null ? null : view.explaining(() -> view.expand(views, analyser));
        });
    }

    <T> T explaining(Supplier<T> step) {
        try {
            return SqlErrors.explained(step);
        } catch (RuntimeException failure) {
            throw Failures.withContext(
                    "Cannot read the view %s, which is in %s's SQL".formatted(name, StringUtils.capitalize(dialect)),
                    failure);
        }
    }

    List<List<String>> tableNames() {
        return TableReferences.in(parse());
    }

    private SqlNode parse() {
        SqlText text = dialect.equals("spark") ? new SqlText(sql).withSparksStrings() : new SqlText(sql);
        SqlNode query = Objects.requireNonNull(text.query().accept(new ViewDialect(dialect)));
        if (!text.tableCalls().isEmpty() || text.parameterCount() > 0 || text.explanation() != Explanation.NONE) {
            throw IcebergReadException.unsupported(
                    "it uses time travel, changes or parameters, which a view cannot have here");
        }
        TableReferences.replace(query, table -> {
            if (table.isSimple()) {
                table.setNames(PlanNodes.concat(namespace, table.names), null);
            }
            return null;
        });
        return query;
    }

    /** The query, with the names and the types of the view's schema. */
    private SqlNode expand(Map<List<String>, StoredView> views, Function<SqlNode, AnalysedQuery> analyser) {
        SqlNode query = parse();
        expandAll(query, views, analyser);
        AnalysedQuery analysed = analyser.apply(query);
        List<String> aliases = IntStream.range(0, analysed.names().size())
                .mapToObj(position -> "column " + position)
                .toList();
        SqlSelect select = SqlNodes.selectAll(SqlNodes.as(query, PlanNodes.concat(List.of(ALIAS), aliases)), null);
        select.getSelectList().clear();
        for (Types.NestedField column : columns.fields()) {
            int position = positionOf(select.getSelectList().size(), analysed.names());
            Type given = SqlTypes.toIceberg(
                    analysed.plan().getRowType().getFieldList().get(position).getType());
            SqlNode value = new SqlIdentifier(List.of(ALIAS, aliases.get(position)), query.getParserPosition());
            select.getSelectList()
                    .add(SqlNodes.as(
                            column.type().isPrimitiveType() && !column.type().equals(given)
                                    ? LiteralSyntax.cast(value, SqlTypes.toSql(column.type(), true))
                                    : value,
                            List.of(column.name())));
        }
        return select;
    }

    /** A star in the text gives other columns once its table has changed. */
    private int positionOf(int column, List<String> names) {
        if (queryColumns.size() == columns.fields().size()
                && names.contains(queryColumns.get(column))
                && Set.copyOf(names).size() == names.size()) {
            return names.indexOf(queryColumns.get(column));
        }
        if (names.size() != columns.fields().size()
                || (queryColumns.size() == names.size()
                        && queryColumns.get(column).matches("\\w+")
                        && !names.get(column).matches("(?i)EXPR\\$.*|" + queryColumns.get(column) + "(_?\\d+)?"))) {
            throw IcebergReadException.configuration(
                    "its query gives the columns %s, which are no longer those of its schema".formatted(names));
        }
        return column;
    }
}
