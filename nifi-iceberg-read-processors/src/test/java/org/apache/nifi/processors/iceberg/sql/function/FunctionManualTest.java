package org.apache.nifi.processors.iceberg.sql.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.nifi.processors.iceberg.sql.function.definition.NamedFunction;
import org.apache.nifi.processors.iceberg.sql.parse.SqlText;
import org.junit.jupiter.api.Test;

/** The manual's tables of functions are written from their definitions. Run it with -Dmanual.update=true to write them anew. */
class FunctionManualTest {
    private static final Path PAGE = Path.of("../docs/sql-functions.md");
    private static final Pattern TABLE = Pattern.compile("<!-- (.+) -->\n\n(?:\\|.*\n)*");

    @Test
    void theManualHasEachFunctionsOwnLine() throws IOException {
        String page = Files.readString(PAGE);
        String queries = Files.readString(PAGE.resolveSibling("sql.md"));
        String expected = TABLE.matcher(page).replaceAll(table -> Matcher.quoteReplacement(tableOf(table.group(1))));
        if (Boolean.getBoolean("manual.update")) {
            Files.writeString(PAGE, expected);
        }

        assertThat(TABLE.matcher(page).results().map(table -> table.group(1)))
                .containsExactlyInAnyOrderElementsOf(Functions.families().keySet());
        assertThat(Files.readString(PAGE)).isEqualTo(expected);
        assertThat(Functions.names()
                        .filter(name -> !Pattern.compile("[` ]" + Pattern.quote(name) + "[`( ]")
                                .matcher(expected + queries)
                                .find()))
                .isEmpty();
    }

    private static String tableOf(String family) {
        return Functions.families().get(family).stream()
                .filter(function -> function.manual() != null)
                .map(FunctionManualTest::lineOf)
                .collect(Collectors.joining("", "<!-- " + family + " -->\n\n| function | result |\n|---|---|\n", ""));
    }

    private static String lineOf(NamedFunction function) {
        String others = function.names().stream()
                .skip(1)
                .map(name -> ", `" + name + "`")
                .collect(Collectors.joining());
        return "| %s | %s |\n"
                .formatted(
                        ("`" + function.names().getFirst() + "("
                                        + function.manual().arguments() + ")`" + others)
                                .replace("|", "\\|"),
                        function.manual().result().replace("|", "\\|"));
    }

    @Test
    void noNameIsKeptFromItsFunctionByTheGrammar() {
        assertThat(Functions.names()
                        .filter(name -> Stream.of(
                                        "()",
                                        "(a)",
                                        "(a, b)",
                                        "(a, b, c)",
                                        "(DAY, a, b)",
                                        "(a IN b)",
                                        "(DAY FROM a)",
                                        "(a PLACING b FROM 1)",
                                        "")
                                .allMatch(operands ->
                                        catchThrowable(() -> new SqlText(name + operands).expression()) != null)))
                .isEmpty();
    }
}
