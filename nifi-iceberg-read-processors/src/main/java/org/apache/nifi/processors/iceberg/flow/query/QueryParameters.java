package org.apache.nifi.processors.iceberg.flow.query;

import java.sql.JDBCType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.context.QueryParameter;

/** The values that a FlowFile's attributes give to a query's question marks, as in ExecuteSQL. */
public final class QueryParameters {
    private static final Pattern ARGUMENT = Pattern.compile("sql\\.args\\.(\\d{1,9})\\.(?:type|value)");

    private QueryParameters() {}

    public static List<QueryParameter> of(Map<String, String> attributes) {
        int highest = attributes.keySet().stream()
                .map(ARGUMENT::matcher)
                .filter(Matcher::matches)
                .mapToInt(name -> Integer.parseInt(name.group(1)))
                .max()
                .orElse(0);
        List<QueryParameter> parameters = new ArrayList<>();
        for (int number = 1; number <= highest; number++) {
            String prefix = "sql.args." + number + ".";
            String type = attributes.get(prefix + "type");
            String value = attributes.get(prefix + "value");
            if (type == null && value == null) {
                throw IcebergReadException.configuration("The FlowFile has sql.args.%d but neither %stype nor %svalue"
                        .formatted(highest, prefix, prefix));
            }
            parameters.add(new QueryParameter(
                    type == null ? null : jdbcType(prefix, type.strip()), value, attributes.get(prefix + "format")));
        }
        return parameters;
    }

    private static int jdbcType(String prefix, String type) {
        try {
            return type.matches("-?\\d+")
                    ? Integer.parseInt(type)
                    : JDBCType.valueOf(type.toUpperCase(Locale.ROOT)).getVendorTypeNumber();
        } catch (IllegalArgumentException unknown) {
            throw IcebergReadException.configuration(
                    "%stype is '%s', which is no JDBC type's number or name".formatted(prefix, type));
        }
    }
}
