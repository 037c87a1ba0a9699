package org.apache.nifi.processors.iceberg.sql.expression;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All functions and operators of this package, by name. */
final class Functions {
    private static final Map<String, ScalarFunction> BY_NAME = Stream.of(
                    ArithmeticOperators.all(),
                    MathFunctions.all(),
                    ConditionalFunctions.all(),
                    SliceFunctions.all(),
                    TextFunctions.all(),
                    EncodingFunctions.all(),
                    RegexFunctions.all(),
                    TimeFunctions.all(),
                    TimeConversionFunctions.all(),
                    NestedFunctions.all(),
                    JsonFunctions.all(),
                    CalciteFunctions.all())
            .flatMap(List::stream)
            .flatMap(function -> function.definition().names.stream().map(name -> Map.entry(name, function)))
            .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

    private Functions() {}

    static Set<String> names() {
        return BY_NAME.keySet();
    }

    static ScalarFunction named(String name) {
        return Objects.requireNonNull(BY_NAME.get(name), name);
    }
}
