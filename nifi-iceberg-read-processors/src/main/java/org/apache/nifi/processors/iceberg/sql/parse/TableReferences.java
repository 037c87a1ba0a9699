package org.apache.nifi.processors.iceberg.sql.parse;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlAsofJoin;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.jspecify.annotations.Nullable;

/** Finds the tables that a query names. A name that means a WITH query is given that query's own spelling instead. */
public final class TableReferences {
    private static final Set<SqlKind> AROUND_TABLE =
            EnumSet.of(SqlKind.AS, SqlKind.LATERAL, SqlKind.TABLE_REF, SqlKind.PIVOT, SqlKind.UNPIVOT);
    private static final Set<SqlKind> REFUSED = EnumSet.of(
            SqlKind.TABLESAMPLE,
            SqlKind.MATCH_RECOGNIZE,
            SqlKind.COLLECTION_TABLE,
            SqlKind.EXTEND,
            SqlKind.EXPLICIT_TABLE);

    private final Set<List<String>> found = new LinkedHashSet<>();

    private TableReferences() {}

    public static List<List<String>> in(SqlNode query) {
        TableReferences names = new TableReferences();
        names.visit(query, List.of());
        return List.copyOf(names.found);
    }

    private void visit(@Nullable SqlNode node, List<String> defined) {
        if (node != null && REFUSED.contains(node.getKind())) {
            throw refuse(node, node.getKind().name().replace('_', ' '));
        }
        if (node instanceof SqlWith with) {
            List<String> visible = new ArrayList<>(defined);
            for (SqlNode each : with.withList) {
                SqlWithItem item = (SqlWithItem) each;
                if (item.recursive != null && item.recursive.booleanValue()) {
                    throw refuse(item, "WITH RECURSIVE");
                }
                visit(item.query, visible);
                visible.addFirst(item.name.getSimple());
            }
            visit(with.body, visible);
        } else if (node instanceof SqlCall call) {
            SqlNode from = call instanceof SqlSelect select ? select.getFrom() : null;
            from(from, defined);
            call.getOperandList().stream()
                    .filter(operand -> operand != from)
                    .forEach(operand -> visit(operand, defined));
        } else if (node instanceof SqlNodeList list) {
            list.forEach(item -> visit(item, defined));
        }
    }

    private void from(@Nullable SqlNode node, List<String> defined) {
        if (node instanceof SqlIdentifier table) {
            String name = table.names.getFirst();
            Optional<String> query = Stream.concat(
                            defined.stream().filter(name::equals),
                            defined.stream().filter(name::equalsIgnoreCase))
                    .findFirst();
            if (table.isSimple() && query.isPresent()) {
                table.setNames(List.of(query.get()), null);
            } else {
                found.add(List.copyOf(table.names));
            }
        } else if (node instanceof SqlJoin join) {
            if (join instanceof SqlAsofJoin) {
                throw refuse(join, "ASOF JOIN");
            }
            from(join.getLeft(), defined);
            from(join.getRight(), defined);
            visit(join.getCondition(), defined);
        } else if (node instanceof SqlCall call && AROUND_TABLE.contains(call.getKind())) {
            from(call.operand(0), defined);
        } else {
            visit(node, defined);
        }
    }

    private static IcebergReadException refuse(SqlNode node, String what) {
        return SqlErrors.at(node.getParserPosition(), what + " is not supported");
    }
}
