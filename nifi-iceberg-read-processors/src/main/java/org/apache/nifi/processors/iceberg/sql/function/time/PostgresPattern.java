package org.apache.nifi.processors.iceberg.sql.function.time;

import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A date and time pattern in the language of PostgreSQL's to_char, which Snowflake and Trino share. Letter case matters only for names. */
record PostgresPattern(List<Part> parts) {
    /** Each token in Java's language. One without a counterpart is known so that it is not taken for Java's. */
    private static final Map<String, String> TOKENS = TimePatterns.table(
            "YYYY uuuu",
            "YY uu",
            "MONTH MMMM",
            "MON MMM",
            "MM MM",
            "DDD DDD",
            "DD dd",
            "DAY EEEE",
            "DY EEE",
            "HH24 HH",
            "HH12 hh",
            "HH hh",
            "MI mm",
            "SS ss",
            "MS SSS",
            "US SSSSSS",
            "FF3 SSS",
            "FF6 SSSSSS",
            "FF9 SSSSSSSSS",
            "AM a",
            "PM a",
            "Q Q",
            "OF xxx",
            "D ?",
            "WW ?",
            "W ?",
            "Y ?");

    private static final Map<String, ChronoField> NAMES = Map.of(
            "MMMM",
            ChronoField.MONTH_OF_YEAR,
            "MMM",
            ChronoField.MONTH_OF_YEAR,
            "EEEE",
            ChronoField.DAY_OF_WEEK,
            "EEE",
            ChronoField.DAY_OF_WEEK,
            "a",
            ChronoField.AMPM_OF_DAY);
    private static final Pattern CLOCK_WITH_MONTH = Pattern.compile("(HH|hh) MM( ss| a|$)|\\bMM ss");
    private static final int PADDED_NAME = 9;
    private static final int FIRST_TWO_DIGIT_YEAR = 1970;

    /**
     * @param java the token in Java's language, or null for literal text
     * @param unpadded whether the prefix FM stands before it
     */
    record Part(String text, @Nullable String java, boolean unpadded) {}

    /** Null if it has a letter that belongs to no token. */
    static @Nullable PostgresPattern parse(String pattern) {
        List<Part> parts = new ArrayList<>();
        for (int at = 0; at < pattern.length(); ) {
            boolean unpadded = pattern.regionMatches(true, at, "FM", 0, 2);
            int start = unpadded ? at + 2 : at;
            String token = TOKENS.keySet().stream()
                    .filter(known -> pattern.regionMatches(true, start, known, 0, known.length()))
                    .findFirst()
                    .orElse(null);
            if (token != null) {
                at = start + token.length();
                parts.add(new Part(pattern.substring(start, at), TOKENS.get(token), unpadded));
            } else if (pattern.charAt(at) == '"' && pattern.indexOf('"', at + 1) > 0) {
                at = pattern.indexOf('"', at + 1) + 1;
                parts.add(new Part(pattern.substring(start + 1, at - 1), null, false));
            } else if (Character.isLetter(pattern.charAt(at))) {
                return null;
            } else {
                parts.add(new Part(pattern.substring(at, ++at), null, false));
            }
        }
        return new PostgresPattern(parts);
    }

    /** The tokens in Java's language, with nothing between them but a space. */
    String tokens() {
        return parts.stream().map(Part::java).filter(Objects::nonNull).collect(Collectors.joining(" "));
    }

    /** Nobody means a token twice in a row, or a month between hours and seconds. */
    boolean isPlausible() {
        return !CLOCK_WITH_MONTH.matcher(tokens()).find()
                && IntStream.range(1, parts.size())
                        .noneMatch(index -> parts.get(index).java() != null
                                && parts.get(index).equals(parts.get(index - 1)));
    }

    boolean isSupported() {
        return !tokens().contains("?");
    }

    DateTimeFormatterBuilder appendTo(DateTimeFormatterBuilder builder, boolean parsing) {
        for (Part part : parts) {
            String java = part.java();
            if (java == null) {
                builder.appendLiteral(part.text());
            } else if (NAMES.containsKey(java) && !parsing) {
                builder.appendText(NAMES.get(java), names(NAMES.get(java), java, part));
            } else if (java.equals("uu")) {
                builder.appendValueReduced(ChronoField.YEAR, 2, 2, FIRST_TWO_DIGIT_YEAR);
            } else {
                builder.appendPattern(
                        part.unpadded() && java.matches("MM|dd|DDD|HH|hh|mm|ss") ? java.substring(0, 1) : java);
            }
        }
        return builder;
    }

    /** A name takes the letter case of its token, and a whole one is padded. */
    private static Map<Long, String> names(ChronoField field, String java, Part part) {
        DateTimeFormatter english = DateTimeFormatter.ofPattern(java, Locale.US);
        return LongStream.rangeClosed(field.range().getMinimum(), field.range().getMaximum())
                .boxed()
                .collect(Collectors.toMap(value -> value, value -> {
                    String name = english.format(LocalDate.EPOCH.atStartOfDay().with(field, value));
                    if (Character.isLowerCase(part.text().charAt(0))) {
                        name = name.toLowerCase(Locale.ROOT);
                    } else if (Character.isUpperCase(part.text().charAt(1))) {
                        name = name.toUpperCase(Locale.ROOT);
                    }
                    return java.length() == 4 && !part.unpadded() ? StringUtils.rightPad(name, PADDED_NAME) : name;
                }));
    }
}
