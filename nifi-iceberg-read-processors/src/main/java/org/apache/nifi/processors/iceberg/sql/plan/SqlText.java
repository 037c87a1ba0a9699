package org.apache.nifi.processors.iceberg.sql.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlAbstractParserImpl;
import org.apache.calcite.sql.parser.impl.ParseException;
import org.apache.calcite.sql.parser.impl.SqlParserImpl;
import org.apache.calcite.sql.parser.impl.SqlParserImplConstants;
import org.apache.calcite.sql.parser.impl.SqlParserImplTokenManager;
import org.apache.calcite.sql.parser.impl.Token;
import org.apache.calcite.sql.parser.impl.TokenMgrError;
import org.apache.calcite.util.SourceStringReader;

/** Parses SQL with Calcite, after checking its size and settling which of its words are names. */
final class SqlText {
    /** Finds names in back-ticks, by also matching everything else that a back-tick can be inside of. */
    private static final Pattern QUOTED = Pattern.compile(
            "\\b[eE]'(?:[^'\\\\]++|\\\\.)*+'|'[^']*+'|\"[^\"]*+\"|(?:--|//)[^\\r\\n]*+|/\\*.*?(?:\\*/|\\z)|(?:`[^`]*+`)++",
            Pattern.DOTALL);

    private static final Pattern LEXICAL_ERROR = Pattern.compile("line (\\d+), column (\\d+)");
    private static final Set<String> QUERY_STARTS = Set.of("SELECT", "WITH", "VALUES", "(");
    private static final int MOST_EXPECTED = 6;
    private static final int LONGEST_NAME = 1_024;

    private final SqlParserImpl parser;
    private final List<Token> tokens = new ArrayList<>();

    /** An instance parses once. */
    SqlText(String text) {
        if (text.length() > QueryLimits.CHARACTERS) {
            throw QueryLimits.exceeded("characters", QueryLimits.CHARACTERS);
        }
        // The line break ends a comment in the last line, and gives empty text a position.
        parser = (SqlParserImpl) SqlParserImpl.FACTORY.getParser(new SourceStringReader(withDoubleQuotes(text) + "\n"));
        parser.setTabSize(1);
        parser.setQuotedCasing(Casing.UNCHANGED);
        parser.setUnquotedCasing(Casing.UNCHANGED);
        parser.setIdentifierMaxLength(LONGEST_NAME);
        parser.setConformance(new Dialect());
        parser.switchTo(SqlAbstractParserImpl.LexicalState.DQID);
        readTokens();
        checkSize();
        IntervalText.splitUnits(tokens);
        ReservedWords.quoteNames(tokens);
        Iterator<Token> replay = tokens.iterator();
        parser.token_source = new SqlParserImplTokenManager(null) {
            @Override
            public Token getNextToken() {
                if (replay.hasNext()) {
                    return replay.next();
                }
                Token end = Token.newToken(SqlParserImplConstants.EOF);
                end.image = "";
                return end;
            }
        };
    }

    private static String withDoubleQuotes(String text) {
        return QUOTED.matcher(text).replaceAll(match -> {
            String found = match.group();
            return Matcher.quoteReplacement(
                    found.startsWith("`")
                            ? '"'
                                    + found.substring(1, found.length() - 1)
                                            .replace("``", "`")
                                            .replace("\"", "\"\"")
                                    + '"'
                            : found);
        });
    }

    private void readTokens() {
        try {
            do {
                tokens.add(parser.token_source.getNextToken());
            } while (tokens.getLast().kind != SqlParserImplConstants.EOF);
        } catch (TokenMgrError unreadable) {
            Matcher position = LEXICAL_ERROR.matcher(String.valueOf(unreadable.getMessage()));
            boolean found = position.find();
            throw SqlErrors.at(
                    found ? Integer.parseInt(position.group(1)) : 1,
                    found ? Integer.parseInt(position.group(2)) : 1,
                    "a character that SQL does not use, or a quote or a comment that is not closed");
        }
        while (tokens.size() > 1 && tokens.get(tokens.size() - 2).kind == SqlParserImplConstants.SEMICOLON) {
            tokens.remove(tokens.size() - 2);
        }
    }

    private void checkSize() {
        int words = 0;
        int depth = 0;
        int previous = SqlParserImplConstants.EOF;
        for (Token token : tokens) {
            switch (token.kind) {
                case SqlParserImplConstants.LPAREN, SqlParserImplConstants.LBRACKET, SqlParserImplConstants.CASE ->
                    depth++;
                case SqlParserImplConstants.RPAREN, SqlParserImplConstants.RBRACKET, SqlParserImplConstants.END ->
                    depth--;
                case SqlParserImplConstants.COMMA,
                        SqlParserImplConstants.QUOTED_STRING,
                        SqlParserImplConstants.HOOK,
                        SqlParserImplConstants.UNSIGNED_INTEGER_LITERAL,
                        SqlParserImplConstants.DECIMAL_NUMERIC_LITERAL,
                        SqlParserImplConstants.APPROX_NUMERIC_LITERAL,
                        SqlParserImplConstants.DATE,
                        SqlParserImplConstants.TIMESTAMP -> {}
                default ->
                    words += token.kind == SqlParserImplConstants.MINUS && previous == SqlParserImplConstants.COMMA
                            ? 0
                            : 1;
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

    int parameterCount() {
        return (int) tokens.stream()
                .filter(token -> token.kind == SqlParserImplConstants.HOOK)
                .count();
    }

    SqlNode query() {
        Token first = tokens.getFirst();
        SqlNode query =
                QUERY_STARTS.contains(first.image.toUpperCase(Locale.ROOT)) ? parse(parser::parseSqlStmtEof) : null;
        if (query == null || !query.isA(SqlKind.QUERY)) {
            throw SqlErrors.at(
                    first.beginLine,
                    first.beginColumn,
                    "only a query is allowed, such as SELECT or WITH, but found " + describe(first));
        }
        return query;
    }

    SqlNode condition() {
        for (Token token : tokens) {
            if (token.kind == SqlParserImplConstants.SELECT || token.kind == SqlParserImplConstants.HOOK) {
                throw SqlErrors.at(token.beginLine, token.beginColumn, "a filter cannot have subqueries or parameters");
            }
        }
        return parse(parser::parseSqlExpressionEof);
    }

    private SqlNode parse(Callable<SqlNode> production) {
        try {
            SqlNode shallow = Objects.requireNonNull(production.call().accept(new ShallowTree()));
            return Objects.requireNonNull(shallow.accept(new NullsLast()));
        } catch (ParseException failure) {
            throw unexpected(failure);
        } catch (Exception | StackOverflowError failure) {
            throw SqlErrors.explain(failure);
        }
    }

    private RuntimeException unexpected(ParseException failure) {
        Token token = failure.currentToken == null ? parser.token : failure.currentToken.next;
        if (failure.expectedTokenSequences == null) {
            return SqlErrors.at(token.beginLine, token.beginColumn, String.valueOf(failure.getMessage()));
        }
        // The parser may have looked ahead, and then the token at fault is the one after its longest partial match.
        int longest = Arrays.stream(failure.expectedTokenSequences)
                .mapToInt(sequence -> sequence.length)
                .max()
                .orElse(1);
        for (int step = 1; step < longest && token.next != null && token.kind != SqlParserImplConstants.EOF; step++) {
            token = token.next;
        }
        List<String> expected = Arrays.stream(failure.expectedTokenSequences)
                .filter(sequence -> sequence.length == longest)
                .map(sequence -> failure.tokenImage[sequence[longest - 1]])
                .distinct()
                .toList();
        String hint = "";
        if (token.kind == SqlParserImplConstants.SEMICOLON) {
            hint = ". Only one statement is allowed";
        } else if (expected.size() <= MOST_EXPECTED) {
            hint = ". Expected " + String.join(" or ", expected);
        } else if (expected.contains("<IDENTIFIER>") && token.image.matches("[A-Za-z_]+")) {
            hint = ". If it is a name, put it in double quotes";
        }
        return SqlErrors.at(token.beginLine, token.beginColumn, "unexpected " + describe(token) + hint);
    }

    private static String describe(Token token) {
        return token.kind == SqlParserImplConstants.EOF ? "end of text" : "'" + token.image + "'";
    }
}
