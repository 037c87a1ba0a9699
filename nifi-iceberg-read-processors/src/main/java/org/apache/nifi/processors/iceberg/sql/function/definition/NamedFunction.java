package org.apache.nifi.processors.iceberg.sql.function.definition;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Something that a query calls by name. */
public sealed interface NamedFunction permits ScalarFunction, Macro {
    /** One that starts with a dollar sign is for the analyser alone. */
    List<String> names();

    /** Null for an operator, and for what only the analyser calls. */
    @Nullable
    ManualLine manual();

    /** @param arguments as they stand between the brackets */
    record ManualLine(String arguments, String result) {}
}
