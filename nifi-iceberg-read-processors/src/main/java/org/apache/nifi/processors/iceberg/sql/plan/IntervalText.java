package org.apache.nifi.processors.iceberg.sql.plan;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.sql.parser.impl.SqlParserImplConstants;
import org.apache.calcite.sql.parser.impl.Token;

/** Reads {@code INTERVAL '7 days'} as the standard's {@code INTERVAL '7' DAY}. */
final class IntervalText {
    private static final Pattern AMOUNT =
            Pattern.compile("'\\s*([+-]?[\\d.]+)\\s*([a-z]+?)s?\\s*'", Pattern.CASE_INSENSITIVE);
    private static final Map<String, Integer> UNITS = Map.of(
            "YEAR", SqlParserImplConstants.YEAR,
            "MONTH", SqlParserImplConstants.MONTH,
            "WEEK", SqlParserImplConstants.WEEK,
            "DAY", SqlParserImplConstants.DAY,
            "HOUR", SqlParserImplConstants.HOUR,
            "MINUTE", SqlParserImplConstants.MINUTE,
            "SECOND", SqlParserImplConstants.SECOND);

    private IntervalText() {}

    static void splitUnits(List<Token> tokens) {
        for (int index = 1; index < tokens.size(); index++) {
            Token text = tokens.get(index);
            Matcher amount = AMOUNT.matcher(text.image);
            if (tokens.get(index - 1).kind != SqlParserImplConstants.INTERVAL || !amount.matches()) {
                continue;
            }
            String name = amount.group(2).toUpperCase(Locale.ROOT);
            Integer kind = UNITS.get(name);
            if (kind != null) {
                Token unit = new Token();
                unit.kind = kind;
                unit.image = name;
                unit.beginLine = text.beginLine;
                unit.beginColumn = text.beginColumn;
                unit.endLine = text.endLine;
                unit.endColumn = text.endColumn;
                text.image = "'" + amount.group(1) + "'";
                tokens.add(index + 1, unit);
            }
        }
    }
}
