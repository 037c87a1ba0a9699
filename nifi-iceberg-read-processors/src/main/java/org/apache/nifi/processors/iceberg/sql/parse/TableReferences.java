package org.apache.nifi.processors.iceberg.sql.parse;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.jspecify.annotations.Nullable;

/** Finds the tables that a query names. A name that means a WITH query is given that query's own spelling instead. */
public final class TableReferences {
    private static final Set<SqlKind> AROUND_TABLE =
            EnumSet.of(SqlKind.AS, SqlKind.LATERAL, SqlKind.TABLE_REF, SqlKind.PIVOT, SqlKind.UNPIVOT);
    private static final Set<SqlKind> REFUSED =
            EnumSet.of(SqlKind.MATCH_RECOGNIZE, SqlKind.EXTEND, SqlKind.EXPLICIT_TABLE);

    private final Function<SqlIdentifier, @Nullable SqlNode> replacement;

    private TableReferences(Function<SqlIdentifier, @Nullable SqlNode> replacement) {
        this.replacement = replacement;
    }

    public static List<List<String>> in(SqlNode query) {
        Set<List<String>> found = new LinkedHashSet<>();
        replace(query, table -> {
            found.add(List.copyOf(table.names));
            return null;
        });
        return List.copyOf(found);
    }

    /** Changes the query in place. What replaces a table goes by the table's name, unless it has an alias. */
    public static void replace(SqlNode query, Function<SqlIdentifier, @Nullable SqlNode> replacement) {
        new TableReferences(replacement).visit(query, List.of());
    }

    private void visit(@Nullable SqlNode node, List<String> defined) {
        if (node != null && REFUSED.contains(node.getKind())) {
            throw SqlErrors.at(node.getParserPosition(), node.getKind().name().replace('_', ' ') + " is not supported");
        }
        if (node instanceof SqlWith with) {
            List<String> visible = new ArrayList<>(defined);
            for (SqlNode each : with.withList) {
                SqlWithItem item = (SqlWithItem) each;
                visit(item.query, visible);
                visible.addFirst(item.name.getSimple());
            }
            visit(with.body, visible);
        } else if (node instanceof SqlCall call) {
            SqlNode from = call instanceof SqlSelect select ? select.getFrom() : null;
            List<SqlNode> others = call.getOperandList().stream()
                    .filter(operand -> operand != from)
                    .toList();
            if (from != null) {
                ((SqlSelect) call).setFrom(from(from, defined, false));
            }
            others.forEach(operand -> visit(operand, defined));
        } else if (node instanceof SqlNodeList list) {
            list.forEach(item -> visit(item, defined));
        }
    }

    private SqlNode from(SqlNode node, List<String> defined, boolean hasAlias) {
        if (node instanceof SqlIdentifier table) {
            String name = table.names.getFirst();
            Optional<String> query = Stream.concat(
                            defined.stream().filter(name::equals),
                            defined.stream().filter(name::equalsIgnoreCase))
                    .findFirst();
            if (table.isSimple() && query.isPresent()) {
                table.setNames(List.of(query.get()), null);
                return table;
            }
            SqlNode replaced = replacement.apply(table);
            return replaced == null
                    ? table
                    : hasAlias ? replaced : SqlNodes.as(replaced, List.of(table.names.getLast()));
        }
        if (node instanceof SqlJoin join) {
            join.setLeft(from(join.getLeft(), defined, false));
            join.setRight(from(join.getRight(), defined, false));
            visit(join.getCondition(), defined);
        } else if (node instanceof SqlCall call && AROUND_TABLE.contains(call.getKind())) {
            call.setOperand(0, from(call.operand(0), defined, call.getKind() == SqlKind.AS));
        } else {
            visit(node, defined);
        }
        return node;
    }
}
