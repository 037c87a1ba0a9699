package org.apache.nifi.processors.iceberg.property;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.nifi.components.PropertyValue;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.Validator;
import org.jspecify.annotations.Nullable;

/** What the Expression Language in a property depends on. NiFi itself turns a name that it cannot find into empty text. */
public final class ExpressionLanguage {
    /** For a property that is evaluated without a FlowFile. */
    public static final Validator ENVIRONMENT_RESOLVES = (subject, input, context) -> {
        Optional<String> missing =
                unresolved(input, text -> context.newPropertyValue(text).evaluateAttributeExpressions());
        return new ValidationResult.Builder()
                .subject(subject)
                .valid(missing.isEmpty())
                .explanation(missing.map(
                                "${%s} is neither an environment variable nor a system property, and FlowFile attributes cannot be used here. A parameter is written #{name}, a query takes an attribute through a question mark, and THIS_TABLE is the table in Table Name"
                                        ::formatted)
                        .orElse(null))
                .build();
    };

    /** An even number of dollar signs is an escape. A subject that a bracket follows is a function. */
    private static final Pattern START = Pattern.compile("(?<!\\$)(?:\\$\\$)*\\$\\{");

    private static final Pattern SUBJECT =
            Pattern.compile("\\$\\{\\s*(?:'([^'\\\\]+)'|\"([^'\"\\\\]+)\"|([^\\s'\"$#{}():,\\\\]+))\\s*[:}]");
    private static final Pattern EXPECTS_ABSENCE =
            Pattern.compile(":\\s*(replaceNull|replaceEmpty|isNull|notNull|isEmpty|ifElse)\\s*\\(");
    private static final Pattern VOLATILE = Pattern.compile("\\$\\{\\s*(now|random|nextInt|UUID|thread)\\s*\\(");
    private static final Pattern NOW = Pattern.compile("\\s*\\$\\{\\s*now\\s*\\(\\s*\\)\\s*}\\s*");

    private ExpressionLanguage() {}

    /** The first name that has no value, outside the expressions that say what to do without one. */
    public static Optional<String> unresolved(@Nullable String text, Function<String, PropertyValue> evaluate) {
        return expressionsIn(Objects.requireNonNullElse(text, "")).stream()
                .filter(expression -> !EXPECTS_ABSENCE.matcher(expression).find())
                .flatMap(expression -> SUBJECT.matcher(expression).results())
                .map(subject -> ObjectUtils.firstNonNull(subject.group(1), subject.group(2), subject.group(3)))
                .filter(name -> evaluate.apply("${'" + name + "':isNull()}").asBoolean())
                .findFirst();
    }

    /** Whether two evaluations may differ though nothing was edited. */
    public static boolean isVolatile(String text) {
        return expressionsIn(text).stream().anyMatch(VOLATILE.asPredicate());
    }

    public static boolean isNow(String text) {
        return NOW.matcher(text).matches();
    }

    private static List<String> expressionsIn(String text) {
        List<String> expressions = new ArrayList<>();
        Matcher start = START.matcher(text);
        for (int end = 0; start.find(end); ) {
            end = start.end();
            for (int depth = 1; depth > 0 && end < text.length(); end++) {
                depth += text.charAt(end) == '{' ? 1 : text.charAt(end) == '}' ? -1 : 0;
            }
            expressions.add(text.substring(start.start(), end));
        }
        return expressions;
    }
}
