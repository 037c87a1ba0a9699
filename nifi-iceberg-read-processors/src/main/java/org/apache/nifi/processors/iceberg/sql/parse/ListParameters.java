package org.apache.nifi.processors.iceberg.sql.parse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.sql.JDBCType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.context.QueryParameter;
import org.jspecify.annotations.Nullable;

/**
 * The question marks that stand for a list, as in {@code IN (?)} and {@code = ANY(?)}. Each element becomes a parameter of its own,
 * so that it is typed and pushed down like any other.
 */
public final class ListParameters {
    private static final ObjectReader JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build()
            .reader();

    private static final int MOST_ELEMENTS = 10_000;

    private final List<QueryParameter> values;
    private final SortedMap<Integer, List<Integer>> elements = new TreeMap<>();

    /** @param candidates as {@link #in} finds them. One whose value is no JSON array stays a single value. */
    public ListParameters(Set<Integer> candidates, List<QueryParameter> given) {
        values = new ArrayList<>(given);
        for (int index : candidates) {
            QueryParameter parameter = given.get(index);
            String text = parameter.text();
            if (text != null && text.stripLeading().startsWith("[")) {
                int first = values.size();
                padded(parse(text, index))
                        .forEach(element -> values.add(new QueryParameter(
                                Objects.equals(parameter.jdbcType(), JDBCType.ARRAY.getVendorTypeNumber())
                                        ? null
                                        : parameter.jdbcType(),
                                element,
                                parameter.format(),
                                index + 1)));
                elements.put(
                        index, IntStream.range(first, values.size()).boxed().toList());
            }
        }
    }

    private static List<@Nullable String> parse(String text, int index) {
        List<@Nullable String> parsed = new ArrayList<>();
        try {
            for (JsonNode element : JSON.readTree(text)) {
                if (element.isContainerNode()) {
                    throw IcebergReadException.configuration(
                            "Parameter %d is a list, whose elements cannot be arrays or objects".formatted(index + 1));
                }
                parsed.add(element.isNull() ? null : element.asText());
            }
        } catch (JsonProcessingException malformed) {
            throw IcebergReadException.configuration(
                    "Parameter %d starts like a list, but is no JSON array: %s. Write = ? to compare with such text"
                            .formatted(index + 1, malformed.getOriginalMessage()));
        }
        if (parsed.size() > MOST_ELEMENTS) {
            throw IcebergReadException.configuration(
                    "Parameter %d has more than %d elements. Send them as records, and join the table FLOWFILE"
                            .formatted(index + 1, MOST_ELEMENTS));
        }
        return parsed;
    }

    /** Repeats the last up to a power of two, so that one plan serves lists of many lengths. */
    private static List<@Nullable String> padded(List<@Nullable String> list) {
        while (Integer.bitCount(list.size()) > 1) {
            list.add(list.getLast());
        }
        return list;
    }

    /** The given values, and then the elements. */
    public List<QueryParameter> values() {
        return values;
    }

    /** All that a plan depends on. */
    public Map<Integer, List<Integer>> shape() {
        return elements;
    }

    /** The positions of the parameters that may be lists. */
    public static Set<Integer> in(SqlNode query) {
        Set<Integer> found = new TreeSet<>();
        query.accept(new SqlBasicVisitor<@Nullable Void>() {
            @Override
            public @Nullable Void visit(SqlCall call) {
                SqlDynamicParam only = listOf(call);
                if (only != null) {
                    found.add(only.getIndex());
                }
                return super.visit(call);
            }
        });
        return found;
    }

    private static @Nullable SqlOperator membership(SqlOperator operator) {
        if (operator.kind == SqlKind.IN || operator.equals(SqlStdOperatorTable.SOME_EQ)) {
            return SqlStdOperatorTable.IN;
        }
        return operator.kind == SqlKind.NOT_IN || operator.equals(SqlStdOperatorTable.ALL_NE)
                ? SqlStdOperatorTable.NOT_IN
                : null;
    }

    private static @Nullable SqlDynamicParam listOf(SqlCall call) {
        return membership(call.getOperator()) != null
                        && call.operand(1) instanceof SqlNodeList list
                        && list.size() == 1
                        && list.getFirst() instanceof SqlDynamicParam only
                ? only
                : null;
    }

    public SqlNode expand(SqlNode query) {
        return Objects.requireNonNull(query.accept(new SqlShuttle() {
            @Override
            public @Nullable SqlNode visit(SqlCall call) {
                SqlDynamicParam only = listOf(call);
                if (only == null) {
                    return super.visit(call);
                }
                SqlOperator operator = Objects.requireNonNull(membership(call.getOperator()));
                SqlParserPos position = only.getParserPosition();
                List<SqlNode> list = elements.getOrDefault(only.getIndex(), List.of(only.getIndex())).stream()
                        .<SqlNode>map(index -> new SqlDynamicParam(index, position))
                        .toList();
                return list.isEmpty()
                        ? SqlLiteral.createBoolean(operator.kind == SqlKind.NOT_IN, position)
                        : operator.createCall(
                                call.getParserPosition(),
                                call.<SqlNode>operand(0).accept(this),
                                new SqlNodeList(list, position));
            }
        }));
    }
}
