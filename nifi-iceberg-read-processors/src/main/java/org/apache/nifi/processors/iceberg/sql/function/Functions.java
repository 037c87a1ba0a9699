package org.apache.nifi.processors.iceberg.sql.function;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.nifi.processors.iceberg.sql.function.calcite.CalciteFunctions;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;
import org.apache.nifi.processors.iceberg.sql.function.math.ArithmeticOperators;
import org.apache.nifi.processors.iceberg.sql.function.math.MathFunctions;
import org.apache.nifi.processors.iceberg.sql.function.nested.JsonFunctions;
import org.apache.nifi.processors.iceberg.sql.function.nested.NestedFunctions;
import org.apache.nifi.processors.iceberg.sql.function.text.EncodingFunctions;
import org.apache.nifi.processors.iceberg.sql.function.text.RegexFunctions;
import org.apache.nifi.processors.iceberg.sql.function.text.TextFunctions;
import org.apache.nifi.processors.iceberg.sql.function.text.Utf8Functions;
import org.apache.nifi.processors.iceberg.sql.function.time.TimeConversionFunctions;
import org.apache.nifi.processors.iceberg.sql.function.time.TimeFunctions;

/** All functions and operators of this package, by name. */
public final class Functions {
    private static final Map<String, ScalarFunction> BY_NAME = Stream.of(
                    ArithmeticOperators.all(),
                    MathFunctions.all(),
                    ConditionalFunctions.all(),
                    Utf8Functions.all(),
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

    public static Set<String> names() {
        return BY_NAME.keySet();
    }

    public static ScalarFunction named(String name) {
        return Objects.requireNonNull(BY_NAME.get(name), name);
    }
}
