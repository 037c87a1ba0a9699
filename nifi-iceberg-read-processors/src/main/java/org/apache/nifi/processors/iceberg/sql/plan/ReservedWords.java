package org.apache.nifi.processors.iceberg.sql.plan;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.calcite.sql.parser.impl.SqlParserImplConstants;
import org.apache.calcite.sql.parser.impl.Token;

/**
 * Lets columns be named {@code value}, {@code date} or {@code year} without quotes. The standard reserves hundreds of
 * such words; each becomes a name wherever its neighbours show that it is not syntax.
 */
final class ReservedWords {
    private static final Pattern WORD = Pattern.compile("[A-Za-z_]\\w*");
    /** These are syntax only before a parenthesis, or in statements that are not accepted. */
    private static final Set<String> NAMES = words("""
            ABS ALLOW AVG BEGIN BIT BLOB CALL CALLED CARDINALITY CHECK CLASSIFIER CLOSE COLUMN COMMIT CONDITION CONNECT
            CONSTRAINT CORR COUNT CUBE CURSOR CYCLE DENSE_RANK DYNAMIC ELEMENT EXP EXTERNAL FILTER FLOOR FREE FUNCTION GLOBAL
            HOLD IDENTITY IMPORT INDICATOR INITIAL LAG LANGUAGE LARGE LEAD LOWER MATCH MATCHES MAX MEASURE MEASURES MEMBER
            METHOD MIN MOD MODULE NATIONAL NEW NONE OLD ONE OPEN ORDINAL OUT PARAMETER PATTERN PERCENT PERIOD PORTION POSITION
            POWER PREV PRIMARY PROCEDURE RANK READS REF REFERENCES RELEASE RESULT RETURN RETURNS ROW_NUMBER RUNNING SCOPE
            SEARCH SENSITIVE SKIP SQL START STATIC STREAM SUBSET SUM SYSTEM TRANSLATION TRIGGER UPPER USER VALUE""");

    private static final Set<String> TYPES = words("DATE DATETIME DEC TIME TIMESTAMP UUID VARIANT");
    private static final Set<String> UNITS = words("YEAR MONTH DAY HOUR MINUTE SECOND");
    private static final Set<String> CASTS = words("CAST TRY_CAST SAFE_CAST");
    private static final Set<String> UNIT_FIRST = words("EXTRACT TIMESTAMPADD TIMESTAMPDIFF");

    private final List<Token> tokens;
    private final Deque<Brackets> outer = new ArrayDeque<>();
    private Brackets current = new Brackets(-1, false);
    private int lastClosed = -1;

    /** The state inside one pair of parentheses. */
    private static final class Brackets {
        private final int opening;
        private boolean inType;
        private boolean inInterval;

        Brackets(int opening, boolean inType) {
            this.opening = opening;
            this.inType = inType;
        }
    }

    private ReservedWords(List<Token> tokens) {
        this.tokens = tokens;
    }

    static void quoteNames(List<Token> tokens) {
        ReservedWords words = new ReservedWords(tokens);
        for (int index = 0; index < tokens.size(); index++) {
            words.visit(index);
        }
    }

    private static Set<String> words(String list) {
        return Set.of(list.split("\\s+"));
    }

    private void visit(int index) {
        Token token = tokens.get(index);
        String text = text(index);
        if (text.equals("(")) {
            outer.push(current);
            current = new Brackets(index, current.inType);
        } else if (text.equals(")") && !outer.isEmpty()) {
            lastClosed = current.opening;
            current = outer.pop();
        } else if (token.kind != SqlParserImplConstants.IDENTIFIER
                && WORD.matcher(text).matches()) {
            if (isName(index)) {
                token.kind = SqlParserImplConstants.QUOTED_IDENTIFIER;
                token.image = '"' + token.image + '"';
            } else {
                current.inType |= text.equals("AS") && CASTS.contains(text(current.opening - 1));
                current.inInterval = text.equals("INTERVAL");
            }
        }
    }

    private boolean isName(int index) {
        String word = text(index);
        String before = text(index - 1);
        String after = text(index + 1);
        if (current.inType) {
            return false;
        }
        if (after.equals("(")) {
            // Two everyday functions that Calcite's grammar lacks.
            return !current.inInterval && (word.equals("DAY") || word.equals("CONTAINS"));
        }
        if (before.equals(".") || after.equals(".") || (before.equals("AS") && !word.equals("OF"))) {
            return true;
        }
        if (TYPES.contains(word)) {
            return !after.startsWith("'") && !Set.of("WITH", "WITHOUT", "ZONE").contains(after);
        }
        if (UNITS.contains(word)) {
            return !isUnit(before, after);
        }
        return NAMES.contains(word) || (word.equals("PARTITION") && !after.equals("BY"));
    }

    private boolean isUnit(String before, String after) {
        String function = text(current.opening - 1);
        return switch (before) {
            case "TO" -> true;
            case "INTERVAL", "-", "+" -> false;
            case "(" -> UNIT_FIRST.contains(function) && !after.equals(")");
            case "," ->
                after.equals(")")
                        && (function.endsWith("_TRUNC") || function.endsWith("_DIFF"))
                        && !text(current.opening + 1).startsWith("'");
            // The difference (a - b) DAY, but not the alias in MAX(a) day.
            case ")" ->
                current.inInterval
                        || !WORD.matcher(text(lastClosed - 1)).matches()
                        || text(lastClosed - 1).equals("SELECT");
            default -> current.inInterval;
        };
    }

    private String text(int index) {
        return index < 0 || index >= tokens.size()
                ? ""
                : tokens.get(index).image.toUpperCase(Locale.ROOT);
    }
}
