package org.apache.nifi.processors.iceberg.sql.function;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.nifi.processors.iceberg.sql.function.calcite.CalciteFunctions;
import org.apache.nifi.processors.iceberg.sql.function.definition.Macro;
import org.apache.nifi.processors.iceberg.sql.function.definition.NamedFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;
import org.apache.nifi.processors.iceberg.sql.function.math.ArithmeticOperators;
import org.apache.nifi.processors.iceberg.sql.function.math.MathFunctions;
import org.apache.nifi.processors.iceberg.sql.function.nested.GeneratorFunctions;
import org.apache.nifi.processors.iceberg.sql.function.nested.JsonConversions;
import org.apache.nifi.processors.iceberg.sql.function.nested.JsonFunctions;
import org.apache.nifi.processors.iceberg.sql.function.nested.LambdaFunctions;
import org.apache.nifi.processors.iceberg.sql.function.nested.ListFunctions;
import org.apache.nifi.processors.iceberg.sql.function.nested.NestedFunctions;
import org.apache.nifi.processors.iceberg.sql.function.nested.SeriesFunctions;
import org.apache.nifi.processors.iceberg.sql.function.nested.StructAndMapFunctions;
import org.apache.nifi.processors.iceberg.sql.function.text.EncodingFunctions;
import org.apache.nifi.processors.iceberg.sql.function.text.FormatFunctions;
import org.apache.nifi.processors.iceberg.sql.function.text.RegexFunctions;
import org.apache.nifi.processors.iceberg.sql.function.text.TextFunctions;
import org.apache.nifi.processors.iceberg.sql.function.text.Utf8Functions;
import org.apache.nifi.processors.iceberg.sql.function.time.CalendarFunctions;
import org.apache.nifi.processors.iceberg.sql.function.time.TimeConversionFunctions;
import org.apache.nifi.processors.iceberg.sql.function.time.TimeFunctions;
import org.jspecify.annotations.Nullable;

/** All functions and operators of this package, by name. */
public final class Functions {
    /** Under the headings of the manual. */
    private static final Map<String, List<NamedFunction>> FAMILIES = Map.ofEntries(
            family("Conditional functions", List.of(ConditionalFunctions.all(), ViewFunctions.all())),
            family("Numbers", List.of(ArithmeticOperators.all(), MathFunctions.all())),
            family(
                    "Strings",
                    List.of(Utf8Functions.all(), TextFunctions.all(), FormatFunctions.all(), EncodingFunctions.all())),
            family("Regular expressions", List.of(RegexFunctions.all())),
            family("JSON", List.of(JsonFunctions.all(), JsonConversions.all())),
            family(
                    "Dates and times",
                    List.of(TimeFunctions.all(), CalendarFunctions.all(), TimeConversionFunctions.all())),
            family(
                    "Lists, maps and structs",
                    List.of(
                            NestedFunctions.all(),
                            ListFunctions.all(),
                            SeriesFunctions.all(),
                            StructAndMapFunctions.all(),
                            GeneratorFunctions.all())),
            family("Lambdas", List.of(LambdaFunctions.all())),
            family("Aggregates", List.of(AggregateMacros.all())),
            family("Partition transforms", List.of(TransformFunctions.all())),
            family("Functions that Calcite runs", List.of(CalciteFunctions.all())));

    private static final Map<String, ScalarFunction> SCALARS = byName(ScalarFunction.class)
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, ScalarFunction::overloaded));

    private static final Map<String, List<Macro>> MACROS = byName(Macro.class)
            .collect(Collectors.groupingBy(
                    Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));

    private Functions() {}

    private static Map.Entry<String, List<NamedFunction>> family(String heading, List<List<NamedFunction>> parts) {
        return Map.entry(heading, parts.stream().flatMap(List::stream).toList());
    }

    private static <T extends NamedFunction> Stream<Map.Entry<String, T>> byName(Class<T> kind) {
        return FAMILIES.values().stream()
                .flatMap(List::stream)
                .filter(kind::isInstance)
                .flatMap(function -> function.names().stream().map(name -> Map.entry(name, kind.cast(function))));
    }

    public static Map<String, List<NamedFunction>> families() {
        return FAMILIES;
    }

    /** Those that a query may write. */
    public static Stream<String> names() {
        return Stream.concat(SCALARS.keySet().stream(), MACROS.keySet().stream())
                .filter(name -> Character.isLetter(name.charAt(0)))
                .distinct();
    }

    public static @Nullable ScalarFunction find(String name) {
        return SCALARS.get(name);
    }

    public static ScalarFunction named(String name) {
        return Objects.requireNonNull(find(name), name);
    }

    public static List<Macro> macros(String name) {
        return MACROS.getOrDefault(name, List.of());
    }

    /** Whether it is an aggregate that is made of others. */
    public static boolean isAggregate(String name) {
        return Objects.requireNonNull(FAMILIES.get("Aggregates")).stream()
                .anyMatch(function -> function.names().contains(name));
    }

    /** @param name in any letter case */
    public static boolean takesLambda(String name) {
        String upper = name.toUpperCase(Locale.ROOT);
        ScalarFunction function = find(upper);
        return (function != null && !function.definition().lambdaParameters.isEmpty())
                || macros(upper).stream().anyMatch(Macro::takesLambda);
    }
}
