package org.apache.nifi.processors.iceberg.sql.parse;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.grammar.QueryParserTokenManager;
import org.apache.nifi.processors.iceberg.sql.grammar.Token;
import org.apache.nifi.processors.iceberg.sql.grammar.TokenMgrError;
import org.apache.nifi.processors.iceberg.sql.syntax.QueryLimits;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;

/** All the tokens of a text, which are checked before the parser gets the first. */
final class SqlTokens extends QueryParserTokenManager {
    private static final Pattern LEXICAL_ERROR = Pattern.compile("line (\\d+), column (\\d+)");
    private static final Pattern CURLY_QUOTE = Pattern.compile("Encountered: \"\\\\u201[89a-f]");
    private static final Pattern HUGE_EXPONENT = Pattern.compile("[eE][+-]?0*[1-9]\\d{3}");
    private static final Pattern WORD = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_]*");
    private static final Pattern UNIT = Pattern.compile("(?i)(year|month|week|day|hour|minute|second)s?");
    private static final Set<Integer> NUMBERS =
            Set.of(UNSIGNED_INTEGER_LITERAL, DECIMAL_NUMERIC_LITERAL, APPROX_NUMERIC_LITERAL);

    private final List<Token> tokens = new ArrayList<>();
    private int given;

    SqlTokens(QueryParserTokenManager lexer) {
        super(null);
        read(lexer);
        checkSize();
        for (int index = 1; index < tokens.size(); index++) {
            checkPair(index);
            if (tokens.get(index).kind == LPAREN && namesFunction(index - 1)) {
                tokens.get(index - 1).kind = IDENTIFIER;
            }
            // A word beside a dot is a name, even the namespace default.
            if (tokens.get(index).kind == DOT) {
                Stream.of(tokens.get(index - 1), tokens.get(index + 1))
                        .filter(SqlTokens::isWord)
                        .forEach(word -> word.kind = IDENTIFIER);
            }
        }
    }

    /** Two reserved words are also the names of functions. */
    private boolean namesFunction(int index) {
        return switch (tokens.get(index).kind) {
            case EXISTS -> !Set.of(SELECT, WITH, VALUES, FROM, LPAREN).contains(tokens.get(index + 2).kind);
            case RANGE ->
                index == 0 || Set.of(SELECT, FROM, JOIN, COMMA, LPAREN).contains(tokens.get(index - 1).kind);
            default -> false;
        };
    }

    /** Spark has strings between either kind of quotes, with backslashes as escapes. */
    static void readAsSpark(Token token) {
        if (token.kind == QUOTED_STRING || token.kind == QUOTED_IDENTIFIER) {
            String text = token.image.substring(1, token.image.length() - 1);
            if (text.replace("\\\\", "").contains("\\") || text.contains(token.image.substring(0, 1))) {
                throw refusal(token, "the string " + token.image + " has an escape, which is not supported");
            }
            token.kind = QUOTED_STRING;
            token.image = "'" + text.replace("\\\\", "\\").replace("'", "''") + "'";
        }
    }

    private void read(QueryParserTokenManager lexer) {
        try {
            int literals = 0;
            do {
                Token token = lexer.getNextToken();
                tokens.add(token);
                if (NUMBERS.contains(token.kind)) {
                    token.image = token.image.replace("_", "");
                }
                literals += token.kind == QUOTED_STRING || token.kind == HOOK || NUMBERS.contains(token.kind) ? 1 : 0;
                // Each literal may have a comma and a sign or a type with it.
                if (literals > QueryLimits.LITERALS || tokens.size() > 3 * QueryLimits.LITERALS + QueryLimits.WORDS) {
                    checkSize();
                    throw QueryLimits.exceeded("numbers, strings and parameters", QueryLimits.LITERALS);
                }
                if (NUMBERS.contains(token.kind)
                        && (token.image.length() > QueryLimits.DIGITS
                                || HUGE_EXPONENT.matcher(token.image).find())) {
                    throw refusal(token, "a number has more than " + QueryLimits.DIGITS + " digits");
                }
            } while (tokens.getLast().kind != EOF);
        } catch (TokenMgrError unreadable) {
            Matcher position = LEXICAL_ERROR.matcher(String.valueOf(unreadable.getMessage()));
            boolean found = position.find();
            throw SqlErrors.at(
                    found ? Integer.parseInt(position.group(1)) : 1,
                    found ? Integer.parseInt(position.group(2)) : 1,
                    CURLY_QUOTE.matcher(String.valueOf(unreadable.getMessage())).find()
                            ? "a curly quote, as word processors write it. Write ' around a string, and \" around a name"
                            : "a character that SQL does not use, or a quote or a comment that is not closed");
        }
        while (tokens.size() > 1 && tokens.get(tokens.size() - 2).kind == SEMICOLON) {
            tokens.remove(tokens.size() - 2);
        }
    }

    private void checkSize() {
        int words = 0;
        int depth = 0;
        int previous = EOF;
        for (Token token : tokens) {
            switch (token.kind) {
                case LPAREN, LBRACKET, LBRACE, CASE -> depth++;
                case RPAREN, RBRACKET, RBRACE, END -> depth--;
                case COMMA,
                        QUOTED_STRING,
                        HOOK,
                        UNSIGNED_INTEGER_LITERAL,
                        DECIMAL_NUMERIC_LITERAL,
                        APPROX_NUMERIC_LITERAL,
                        DATE,
                        TIMESTAMP -> {}
                default -> words += token.kind == MINUS && previous == COMMA ? 0 : 1;
            }
            if (depth > QueryLimits.BRACKET_DEPTH) {
                throw QueryLimits.exceeded("levels of brackets and CASE", QueryLimits.BRACKET_DEPTH);
            }
            previous = token.kind;
        }
        if (words > QueryLimits.WORDS) {
            throw QueryLimits.exceeded("names, keywords and operators", QueryLimits.WORDS);
        }
    }

    /** Refuses two tokens that are one thing in another engine. Here the second would mostly pass for an alias. */
    private void checkPair(int index) {
        Token first = tokens.get(index - 1);
        Token second = tokens.get(index);
        boolean joined = first.endLine == second.beginLine && first.endColumn + 1 == second.beginColumn;
        if (joined && NUMBERS.contains(first.kind) && isWord(second)) {
            throw refusal(
                    first,
                    "'" + first.image + second.image
                            + "' is not a number. Write it in plain decimal digits, and CAST it for another type");
        }
        if (joined && first.kind == SLASH && second.kind == SLASH) {
            throw refusal(
                    first,
                    "// is a comment in some engines and a division in others. Write -- for a comment, or / to divide");
        }
        if (NUMBERS.contains(first.kind) && UNIT.matcher(second.image).matches() && isAddend(index - 1)) {
            throw refusal(
                    first,
                    "write INTERVAL '%s' %s, or AS %2$s if that is an alias".formatted(first.image, second.image));
        }
    }

    private boolean isAddend(int index) {
        return index > 1
                && (tokens.get(index - 1).kind == PLUS || tokens.get(index - 1).kind == MINUS)
                && tokens.get(index - 2).kind != INTERVAL
                && !(index > 3
                        && UNIT.matcher(tokens.get(index - 2).image).matches()
                        && tokens.get(index - 4).kind == INTERVAL
                        && tokens.get(index - 1).endColumn + 1 == tokens.get(index).beginColumn);
    }

    private static boolean isWord(Token token) {
        return token.kind != EOF && WORD.matcher(token.image).matches();
    }

    static IcebergReadException refusal(Token token, String cause) {
        return SqlErrors.at(token.beginLine, token.beginColumn, cause);
    }

    List<Token> all() {
        return tokens;
    }

    @Override
    public Token getNextToken() {
        if (given < tokens.size()) {
            return tokens.get(given++);
        }
        Token end = Token.newToken(EOF);
        end.image = "";
        return end;
    }
}
