package org.apache.nifi.processors.iceberg.sql.parse;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlAbstractParserImpl;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.util.SourceStringReader;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.processors.iceberg.sql.function.Functions;
import org.apache.nifi.processors.iceberg.sql.grammar.ParseException;
import org.apache.nifi.processors.iceberg.sql.grammar.QueryParser;
import org.apache.nifi.processors.iceberg.sql.grammar.QueryParserConstants;
import org.apache.nifi.processors.iceberg.sql.grammar.Token;
import org.apache.nifi.processors.iceberg.sql.syntax.Explanation;
import org.apache.nifi.processors.iceberg.sql.syntax.QueryLimits;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;

/** Parses SQL with the grammar in src/main/grammar. */
public final class SqlText {

    private static final Set<String> QUERY_STARTS =
            Set.of("SELECT", "WITH", "VALUES", "FROM", "(", "SHOW", "DESCRIBE", "DESC", "EXPLAIN");
    private static final int MOST_EXPECTED = 6;
    private static final int LONGEST_NAME = 1_024;

    private final QueryParser parser;
    private final List<Token> tokens;
    private final TableFunctions tableFunctions = new TableFunctions();

    /** An instance parses once. */
    public SqlText(String text) {
        if (text.length() > QueryLimits.CHARACTERS) {
            throw QueryLimits.exceeded("characters", QueryLimits.CHARACTERS);
        }
        // The line break ends a comment in the last line, and gives empty text a position.
        parser = (QueryParser) QueryParser.FACTORY.getParser(new SourceStringReader(text + "\n"));
        parser.higherOrder = Functions::takesLambda;
        parser.setTabSize(1);
        parser.setQuotedCasing(Casing.UNCHANGED);
        parser.setUnquotedCasing(Casing.UNCHANGED);
        parser.setIdentifierMaxLength(LONGEST_NAME);
        parser.setConformance(new Dialect());
        parser.switchTo(SqlAbstractParserImpl.LexicalState.DQID);
        SqlTokens checked = new SqlTokens(parser.token_source);
        parser.token_source = checked;
        tokens = checked.all();
    }

    public int parameterCount() {
        return (int) tokens.stream()
                .filter(token -> token.kind == QueryParserConstants.HOOK)
                .count();
    }

    /** The names that could be those of metadata columns, in lower case. */
    public Set<String> reservedNames() {
        Stream<String> words = tokens.stream()
                .map(token -> StringUtils.strip(token.image, "\"`").toLowerCase(Locale.ROOT));
        return Stream.concat(words, parser.hasSeededSample ? Stream.of("_file", "_pos") : Stream.empty())
                .filter(word -> word.startsWith("_") || word.startsWith("$"))
                .collect(Collectors.toUnmodifiableSet());
    }

    /** Has strings read as Spark reads them, before anything is parsed. */
    public SqlText withSparksStrings() {
        tokens.forEach(SqlTokens::readAsSpark);
        return this;
    }

    /** What the statement that was parsed asks of its query. */
    public Explanation explanation() {
        return parser.explanation;
    }

    public SqlNode query() {
        Token first = tokens.getFirst();
        SqlNode query = QUERY_STARTS.contains(first.image.toUpperCase(Locale.ROOT)) ? parse(parser::Statement) : null;
        if (query == null || !query.isA(SqlKind.QUERY)) {
            throw SqlErrors.at(
                    first.beginLine,
                    first.beginColumn,
                    "only a query is allowed, such as SELECT or WITH, but found " + describe(first));
        }
        return query;
    }

    /** What stands in the parsed query's FROM clauses for a table's version, its changes or a listing. */
    public Map<String, SqlCall> tableCalls() {
        return tableFunctions.calls();
    }

    /** As it is written, with nothing written out. */
    public SqlNode expression() {
        return parsed(parser::parseSqlExpressionEof);
    }

    /** A type, or the names and types of a struct's fields. */
    public SqlDataTypeSpec schema() {
        return (SqlDataTypeSpec) parsed(parser::SchemaEof);
    }

    public SqlNode condition() {
        if (tokens.getFirst().kind == QueryParserConstants.WHERE) {
            tokens.removeFirst();
        }
        for (Token token : tokens) {
            if (token.kind == QueryParserConstants.SELECT || token.kind == QueryParserConstants.HOOK) {
                throw SqlErrors.at(token.beginLine, token.beginColumn, "a filter cannot have subqueries or parameters");
            }
        }
        return parse(parser::parseSqlExpressionEof);
    }

    private SqlNode parse(Callable<SqlNode> production) {
        return parsed(() -> {
            SqlNode node = production.call();
            for (SqlShuttle pass :
                    List.of(new TreeBalancer(), new NullsLast(), tableFunctions, new RecursiveQueries())) {
                node = Objects.requireNonNull(node.accept(pass));
            }
            return node;
        });
    }

    private SqlNode parsed(Callable<SqlNode> production) {
        try {
            return production.call();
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
        for (int step = 1; step < longest && token.next != null && token.kind != QueryParserConstants.EOF; step++) {
            token = token.next;
        }
        List<String> expected = Arrays.stream(failure.expectedTokenSequences)
                .filter(sequence -> sequence.length == longest)
                .map(sequence -> failure.tokenImage[sequence[longest - 1]])
                .distinct()
                .toList();
        String hint = "";
        if (token.kind == QueryParserConstants.SEMICOLON) {
            hint = ". Only one statement is allowed";
        } else if (expected.size() <= MOST_EXPECTED) {
            hint = ". Expected " + String.join(" or ", expected);
        } else if (expected.contains("<IDENTIFIER>") && token.image.matches("[A-Za-z_]+")) {
            hint = ". If it is a name, put it in double quotes";
        }
        return SqlErrors.at(token.beginLine, token.beginColumn, "unexpected " + describe(token) + hint);
    }

    private static String describe(Token token) {
        return token.kind == QueryParserConstants.EOF ? "end of text" : "'" + token.image + "'";
    }
}
