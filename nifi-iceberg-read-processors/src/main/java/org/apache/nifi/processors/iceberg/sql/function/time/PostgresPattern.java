package org.apache.nifi.processors.iceberg.sql.function.time;

import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.SignStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.JulianFields;
import java.time.temporal.TemporalField;
import java.time.temporal.WeekFields;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A date and time pattern in the language of PostgreSQL's to_char, which Snowflake and Trino share. Letter case matters only for names. */
record PostgresPattern(List<Part> parts) {
    /** Each token in Java's language, or a question mark for one that it has no letter for. */
    private static final Map<String, String> TOKENS = TimePatterns.table(
            "YYYY uuuu",
            "YYY ?",
            "YY uu",
            "MONTH MMMM",
            "MMMM MMMM",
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
            "SSSSS ?",
            "SSSS ?",
            "SS ss",
            "MS SSS",
            "US SSSSSS",
            "FF1 S",
            "FF2 SS",
            "FF3 SSS",
            "FF4 SSSS",
            "FF5 SSSSS",
            "FF6 SSSSSS",
            "FF9 SSSSSSSSS",
            "FF SSSSSSSSS",
            "AM a",
            "PM a",
            "AD G",
            "BC G",
            "Q Q",
            "OF xxx",
            "TZH:TZM xxx",
            "TZHTZM xx",
            "TZH x",
            "TZ zzz",
            "RM ?",
            "TH ?",
            "IYYY ?",
            "IW ?",
            "ID ?",
            "D ?",
            "WW ?",
            "W ?",
            "Y ?",
            "J ?");

    private static final Map<String, Counted> COUNTED = Map.of(
            "IYYY", new Counted(IsoFields.WEEK_BASED_YEAR, 4),
            "IW", new Counted(IsoFields.WEEK_OF_WEEK_BASED_YEAR, 2),
            "ID", new Counted(ChronoField.DAY_OF_WEEK, 1),
            "D", new Counted(WeekFields.SUNDAY_START.dayOfWeek(), 1),
            "WW", new Counted(ChronoField.ALIGNED_WEEK_OF_YEAR, 2),
            "W", new Counted(ChronoField.ALIGNED_WEEK_OF_MONTH, 1),
            "J", new Counted(JulianFields.JULIAN_DAY, 1),
            "SSSS", new Counted(ChronoField.SECOND_OF_DAY, 1),
            "SSSSS", new Counted(ChronoField.SECOND_OF_DAY, 1));

    private static final List<String> ROMAN_MONTHS =
            List.of("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII");

    private record Counted(TemporalField field, int digits) {}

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

    /** Nobody means a token twice in a row, or a month between hours and seconds. Only a day takes TH here. */
    boolean isPlausible() {
        return !CLOCK_WITH_MONTH.matcher(tokens()).find()
                && IntStream.range(1, parts.size())
                        .noneMatch(index -> parts.get(index).java() != null
                                && (parts.get(index).equals(parts.get(index - 1))
                                        || (parts.get(index).text().equalsIgnoreCase("TH")
                                                && !"dd"
                                                        .equals(parts.get(index - 1)
                                                                .java()))));
    }

    /** Whether a pattern that is also one of Java's may well be meant as this. */
    boolean isEveryday() {
        return parts.stream().noneMatch(part -> part.text().matches("MMMM|SSSSS?"));
    }

    DateTimeFormatterBuilder appendTo(DateTimeFormatterBuilder builder, boolean parsing) {
        for (Part part : parts) {
            String java = part.java();
            if (java == null) {
                builder.appendLiteral(part.text());
            } else if (java.equals("?")) {
                appendCounted(builder, part);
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

    private static void appendCounted(DateTimeFormatterBuilder builder, Part part) {
        String token = part.text().toUpperCase(Locale.ROOT);
        UnaryOperator<String> inCase = text -> token.equals(part.text()) ? text : text.toLowerCase(Locale.ROOT);
        Counted counted = COUNTED.get(token);
        if (counted != null) {
            boolean fixed = !part.unpadded()
                    && (counted.digits > 1 || counted.field.range().getMaximum() < 10);
            builder.appendValue(
                    counted.field, fixed ? counted.digits : 1, fixed ? counted.digits : 10, SignStyle.NOT_NEGATIVE);
        } else if (token.equals("RM")) {
            builder.appendText(
                    ChronoField.MONTH_OF_YEAR,
                    texts(
                            12,
                            month -> inCase.apply(
                                    StringUtils.rightPad(ROMAN_MONTHS.get(month - 1), part.unpadded() ? 0 : 4))));
        } else if (token.equals("TH")) {
            builder.appendText(
                    ChronoField.DAY_OF_MONTH,
                    texts(
                            31,
                            day -> inCase.apply(
                                    day / 10 == 1 || day % 10 > 3
                                            ? "TH"
                                            : List.of("TH", "ST", "ND", "RD").get(day % 10))));
        } else {
            builder.appendValueReduced(
                    ChronoField.YEAR, token.length(), token.length(), token.length() == 1 ? 2000 : 1520);
        }
    }

    private static Map<Long, String> texts(int last, IntFunction<String> text) {
        return IntStream.rangeClosed(1, last).boxed().collect(Collectors.toMap(Long::valueOf, text::apply));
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
                    return java.length() == 4
                                    && !part.unpadded()
                                    && !part.text().equalsIgnoreCase("MMMM")
                            ? StringUtils.rightPad(name, PADDED_NAME)
                            : name;
                }));
    }
}
