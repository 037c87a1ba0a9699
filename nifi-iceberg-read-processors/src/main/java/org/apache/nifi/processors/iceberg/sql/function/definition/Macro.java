package org.apache.nifi.processors.iceberg.sql.function.definition;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.calcite.sql.SqlNode;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A function that is short for an expression of other functions, and so has their types and kernels. The clauses that follow a call,
 * such as FILTER and OVER, go to each aggregate in the expression.
 *
 * @param count of operands, or -1 for any
 * @param expansion gives null for a call that is left to the next function of the name
 */
public record Macro(
        List<String> names,
        int count,
        boolean takesLambda,
        Function<MacroCall, @Nullable SqlNode> expansion,
        @Nullable ManualLine manual)
        implements NamedFunction {
    private static final Pattern SIGNATURE = Pattern.compile("([^(]+)\\((.*)\\)");

    /**
     * @param signature such as {@code "IF IFF(condition, a, b)"}. A parameter named lambda takes one.
     * @param template has a colon before each parameter, and an underscore before the names of its own lambdas
     */
    public static Macro macro(String signature, String template, @Nullable String result) {
        List<String> parameters = parametersOf(signature);
        Pattern references = Pattern.compile(":(\\w+)");
        int[] order = references
                .matcher(template)
                .results()
                .mapToInt(found -> parameters.indexOf(found.group(1)))
                .toArray();
        String text = references.matcher(template).replaceAll("?");
        return macro(
                signature,
                call -> call.sql(
                        text, Arrays.stream(order).mapToObj(call::operand).toArray(SqlNode[]::new)),
                result);
    }

    /** @param signature has dots or square brackets if the number of operands varies */
    public static Macro macro(
            String signature, Function<MacroCall, @Nullable SqlNode> expansion, @Nullable String result) {
        String arguments = partOf(signature, 2);
        return new Macro(
                List.of(partOf(signature, 1).split(" ")),
                arguments.matches(".*(\\[|\\.\\.\\.).*")
                        ? -1
                        : parametersOf(signature).size(),
                arguments.contains("lambda"),
                expansion,
                result == null ? null : new ManualLine(arguments, result));
    }

    /** A function on whose meaning engines disagree. */
    public static Macro refused(String signature, String advice) {
        return macro(
                signature,
                call -> {
                    throw call.refusal(advice);
                },
                null);
    }

    private static List<String> parametersOf(String signature) {
        return List.of(StringUtils.split(partOf(signature, 2), ", "));
    }

    private static String partOf(String signature, int group) {
        return SIGNATURE.matcher(signature).results().findFirst().orElseThrow().group(group);
    }
}
