package org.apache.nifi.processors.iceberg.sql.context;

import org.jspecify.annotations.Nullable;

/**
 * A parameter as ExecuteSQL takes it.
 *
 * @param jdbcType a constant of {@link java.sql.Types}, or null to read the text as the type that the query expects
 * @param text null for NULL
 * @param format what {@code sql.args.N.format} holds: a date-time pattern, or hex, base64 or ascii
 * @param listNumber for an element of a list, the number of the list's question mark, and else 0
 */
public record QueryParameter(
        @Nullable Integer jdbcType,
        @Nullable String text,
        @Nullable String format,
        int listNumber) {
    public QueryParameter(@Nullable Integer jdbcType, @Nullable String text, @Nullable String format) {
        this(jdbcType, text, format, 0);
    }
}
